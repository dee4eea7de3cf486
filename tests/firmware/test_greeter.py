"""What the Pico's and the ESP32's examples share, with a simulated microphone, console and flash."""

import subprocess
from importlib.resources import files

import numpy as np
from cffi import FFI
from flash import SECTOR, Device, ffi

from locutor.audio import RATE
from locutor.export.c_constants import RUNTIME_SOURCES

greeter_ffi = FFI()
greeter_ffi.cdef("""
    bool greeter_start(const void *, size_t, const void *, uint32_t, const void *);
    void greeter_feed(const int32_t *, size_t);
    void greeter_type(char);
    int fflush(void *);
""")


def test_it_greets_enrols_and_forgets_across_restarts(lib, runtime_library, home_of, speech_of, tmp_path, capfd):
    source, path = files("locutor.export") / "templates/c/examples/greeter.c", tmp_path / "greeter.so"
    command = ["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", f"-I{RUNTIME_SOURCES}", source, runtime_library]
    subprocess.run([*command, "-o", path], check=True)
    greeter, device = greeter_ffi.dlopen(str(path)), Device(lib, sector=SECTOR)
    model, cells = home_of("tiny", "alice").to_bytes(), ffi.from_buffer(device.cells)

    def start(model):
        return greeter.greeter_start(model, len(model), device.flash, SECTOR, cells)

    def after(keys="", *clips):
        for key in keys.encode():
            greeter.greeter_type(bytes([key]))
        for clip in clips:
            words = clip.astype(np.int32) << 13
            greeter.greeter_feed(greeter_ffi.from_buffer("int32_t[]", words), len(words))
        greeter.fflush(greeter_ffi.NULL)
        return capfd.readouterr().out.splitlines()

    alice, bob = (np.pad(speech_of(name)[0], (0, 2 * RATE)) for name in ("alice", "bob"))
    assert not start(model[:-4])
    assert start(model)
    assert after("", alice) == ["there is no valid model", "hello, alice"]
    assert after("enrol bob\r\n\n")[1:] == ["bob: too little speech"]
    assert after("enrol Böé\bb\r\n", *speech_of("bob"))[1] == "Böb: enrolled"
    assert start(model)
    assert after("forget alice\n", bob) == ["alice: forgotten", "hello, Böb"]
    assert "hello, alice" not in after("", alice)
    assert not device.broken_rules
