"""The same C on each instruction set, under QEMU or Node."""

from pathlib import Path

import numpy as np
import pytest
from costs import DEMO_VOICES, write_home
from emulation import FIRMWARE, TOOLS
from traces import count
from vectors import Action, Step, write_vectors

from locutor.audio import find_audio, load
from locutor.device import Model
from locutor.device.native.batch import kernel_sets

SIMD_KERNELS = [
    ("m0", "", ["thumb"]),
    ("m4", "", ["dsp"]),
    ("armv6", "", ["dsp"]),
    ("armv6", "-cpu cortex-a7", ["neon", "dsp"]),  # A newer Raspberry Pi, with the same program.
    ("armv7", "", ["neon"]),
    ("aarch64", "", ["neon"]),
    ("wasm", "", ["wasm"]),
]


@pytest.mark.parametrize(("target", "flags", "sets"), SIMD_KERNELS)
def test_simd_kernels_equal_the_portable_ones(build, target, flags, sets):
    printed = build(target).run(Path(__file__).with_name("kernels"), FIRMWARE / "Makefile", f"QEMU_FLAGS={flags}")
    assert printed == "".join(f"{name}: 0 failures\n" for name in sets)


def test_each_of_this_processors_sets_equals_the_portable_one(build):
    printed = build("host").run(Path(__file__).with_name("kernels"), FIRMWARE / "Makefile")
    assert printed.endswith("".join(f"{name}: 0 failures\n" for name in kernel_sets()[:-1]))


def test_a_raspberry_pi_finds_its_neon_and_saves_a_fifth_of_the_instructions(build, tmp_path):
    home = write_home(Model.built_in("tiny"), tmp_path, DEMO_VOICES, seconds=0.6)
    without, with_neon = (count(build("armv6"), *home, f"-cpu {cpu}") for cpu in ("arm1176", "cortex-a7"))
    assert 0 < with_neon["frame"] < 0.8 * without["frame"]


@pytest.mark.speech
@pytest.mark.parametrize("target", [target for target in TOOLS if target not in ("host", "rp2040")])
def test_real_speech_gives_the_hosts_bits(build, speech, target, tmp_path):
    home = speech / "dev/home"

    def heard(folder, clips=1):
        return np.concatenate([load(path) for path in find_audio(home / folder)[:clips]])

    people = sorted(path.name for path in (home / "enrol").iterdir())[:4]
    clips = [(Action.ENROL, heard(f"enrol/{name}", 3)) for name in people[:3]]
    for action, kind in [(Action.LISTEN, "padded"), (Action.ADD_TO_LAST, "clean"), (Action.IDENTIFY, "far")]:
        clips += [(action, heard(f"{kind}/{name}")) for name in people[2:]]
    stops = np.cumsum([len(clip) for _, clip in clips]).tolist()
    steps = [Step(action, stop - len(clip), stop) for (action, clip), stop in zip(clips, stops, strict=True)]
    every = ["tiny", "robust", "phone"]
    names = {"m0": ["tiny"], "armv7": every, "aarch64": every, "wasm": ["phone"]}.get(target, ["tiny", "robust"])
    models = [*map(Model.built_in, names)]
    (tmp_path / "real.bin").write_bytes(write_vectors(np.concatenate([clip for _, clip in clips]), models, steps))

    # The micro:bit keeps its 16 KB of RAM, but needs more flash for this much audio.
    memory = models[-1].ram_bytes(pointer_size=8) + 16384
    more = "QEMU_FLAGS=-global nrf51-soc.flash-size=0x400000" if target == "m0" else f"EXTRA=-DSELFTEST_MEMORY={memory}"
    printed = build(target).run("selftest", tmp_path / "real.bin", more, f"ELF={tmp_path}/selftest.elf")
    assert printed == f"passed {len(models) * len(steps)} steps\n"
