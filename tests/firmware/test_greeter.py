"""What the Pico's and the ESP32's examples share, with a simulated microphone, console and flash."""

import subprocess
from importlib.resources import files

import numpy as np
import pytest
from cffi import FFI
from flash import SECTOR, Device, ffi

from locutor.audio import RATE, find_audio, load
from locutor.device import Model, Recognizer
from locutor.device.speakers import Speaker
from locutor.export.runtime_sources import RUNTIME_SOURCES

greeter_ffi = FFI()
greeter_ffi.cdef("""
    bool greeter_start(const void *, size_t, const void *, uint32_t, const void *);
    void greeter_feed(const int32_t *, size_t);
    void greeter_type(char);
    int fflush(void *);
""")


@pytest.fixture
def device(lib):
    return Device(lib, sector=SECTOR)


@pytest.fixture
def start(greeter, device):
    images = []  # A model must outlive its use.

    def start(model):
        images.append(model if isinstance(model, bytes) else model.to_bytes())
        return greeter.greeter_start(images[-1], len(images[-1]), device.flash, SECTOR, ffi.from_buffer(device.cells))

    return start


@pytest.fixture
def greeter(runtime_library, tmp_path):
    source, path = files("locutor.export") / "templates/c/examples/greeter.c", tmp_path / "greeter.so"
    command = [
        "cc",
        "-shared",
        "-fPIC",
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-I{RUNTIME_SOURCES}/include",
        source,
        runtime_library,
    ]
    subprocess.run([*command, "-o", path], check=True)
    return greeter_ffi.dlopen(str(path))


@pytest.fixture
def after(greeter, capfd):
    """Types, plays clips, and gives the lines printed, less any that hold a word of `without`."""

    def after(keys="", *clips, without=("level:", "say your", ": take")):
        for key in keys.encode():
            greeter.greeter_type(bytes([key]))
        for clip in clips:
            words = clip.astype(np.int32) << 13
            greeter.greeter_feed(greeter_ffi.from_buffer("int32_t[]", words), len(words))
        greeter.fflush(greeter_ffi.NULL)
        return [line for line in capfd.readouterr().out.splitlines() if not any(word in line for word in without)]

    return after


def stored(device):
    device.boot()
    [record] = device.contents()
    return Speaker.read(record)


def test_it_greets_enrols_and_forgets_across_restarts(start, after, device, home_of, speech_of):
    model = home_of("tiny", "alice").to_bytes()
    alice, bob = (np.pad(speech_of(name)[0], (0, 2 * RATE)) for name in ("alice", "bob"))
    assert not start(model[:-4])
    assert start(model)
    assert after("", alice) == ["there is no valid model", "hello, alice"]
    assert after("enrol bob\r\n\n") == ["bob: too little speech"]
    assert after("enrol Böé\bb\r\n", *speech_of("bob"))[0] == "Böb: enrolled"
    assert start(model)
    assert after("forget Alice\n", bob) == ["alice: forgotten", "hello, Böb"]
    assert "hello, alice" not in after("", alice)
    assert not device.broken_rules


@pytest.mark.parametrize("base", ["tiny", "phone"])
def test_enrolling_again_adds_to_the_voice_unless_it_is_another(start, after, device, speech_of, base):
    start(Model.built_in(base))
    first, second = np.concatenate(speech_of("bob")[:4]), np.concatenate(speech_of("bob")[4:7])
    assert after("enrol bob\n", first) + after("\n") == ["bob: enrolled"]
    before = stored(device)
    assert after("enrol bob\n", *speech_of("alice")[:6], np.zeros(5 * RATE))[0] == "bob: that was another voice"
    assert stored(device) == before
    assert after("enrol BOB\n", second) + after("\n") == ["bob: added to their voice"]

    on_the_pc = Recognizer.new(base)
    for speech in (first, second):
        on_the_pc.enroll("bob", speech, force=True)
    ours, theirs = stored(device), on_the_pc.find("bob")
    assert ours.frames == pytest.approx(theirs.frames, rel=0.02)
    for part in ["slopes", "embedding"][: 1 + (base == "phone")]:
        assert np.corrcoef(getattr(ours, part), getattr(theirs, part))[0, 1] > 0.95


def test_it_shows_the_level_and_gives_up_on_silence(start, after):
    start(Model.built_in("tiny"))
    quiet, loud = np.zeros(RATE), np.resize([1200, -3000], RATE)
    assert after("level\n", loud, quiet, without=()) == ["level: 3000 of 32768", "level: 0 of 32768"]
    assert after("\n", loud, without=()) == []
    assert after("enrol bob\n", *[quiet] * 16) == ["bob: too little speech"]


@pytest.mark.speech
@pytest.mark.parametrize("base", ["tiny", "robust"])
def test_five_takes_of_a_short_word_are_an_enrolment(start, after, device, speech, base):
    model, random = Model.built_in(base), np.random.default_rng(0)
    start(model)

    def take(path):
        """Its loudest 0.4 s, in a quiet room."""
        word, size = load(path).astype(float), 4 * RATE // 10
        at = np.convolve(word[::16] ** 2, np.ones(size // 16), "valid").argmax() * 16
        return np.pad(word[at : at + size], RATE // 2) + random.normal(0, 3, size + RATE)

    *takes, sixth = map(take, sorted((speech / "words/train/close").glob("ar01-*.wav")))
    printed = after("enrol al\n", *takes, random.normal(0, 3, 4 * RATE), without=("level:", "say your"))
    assert printed == [*(f"al: take {number}" for number in range(1, 6)), "al: enrolled"]
    assert after("", sixth, np.zeros(RATE)) == ["hello, al"]


@pytest.mark.speech
def test_music_is_refused(start, after, speech):
    start(Model.built_in("robust"))
    for music in map(load, find_audio(speech / "music")):
        for at in range(0, len(music) - 20 * RATE, 10 * RATE):
            assert (after("enrol band\n", music[at : at + 20 * RATE]) + after("\n"))[0] == "band: not speech"
