import subprocess
from functools import cache

import pytest
from costs import DEMO_VOICES
from emulation import RP2040JS, TOOLS, Build
from flash import Device, ffi

from locutor.audio import find_audio, load
from locutor.device import Recognizer
from locutor.export.runtime_sources import RUNTIME_SOURCES


@pytest.fixture(scope="session")
def build(need, tmp_path_factory):
    """Gives the build for a target, which the tests share."""

    @cache
    def build(target, *settings):
        need("make", *TOOLS[target])
        if target == "rp2040" and not RP2040JS.exists():
            need("rp2040js (npm install --prefix firmware)")
        return Build(target, tmp_path_factory.mktemp(target), settings)

    return build


@pytest.fixture(scope="session")
def speech_of():
    """Gives a synthetic speaker's nine clips."""
    return cache(lambda name: [load(path) for path in find_audio(DEMO_VOICES / name)])


@pytest.fixture(scope="session")
def home_of(speech_of):
    """Gives a built-in model with these people enrolled, from their first six clips."""

    @cache
    def home_of(base, *names):
        home = Recognizer.new(base)
        for name in names:
            home.enroll(name, *speech_of(name)[:6])
        return home.model

    return home_of


@pytest.fixture(scope="session")
def runtime_library(need, tmp_path_factory):
    need("cc")
    path = tmp_path_factory.mktemp("store") / "runtime.so"
    sources = [f"-I{RUNTIME_SOURCES}", *RUNTIME_SOURCES.glob("*/*.c")]
    subprocess.run(["cc", "-shared", "-fPIC", "-DLOCUTOR_PORTABLE", *sources, "-o", path], check=True)
    return path


@pytest.fixture(scope="session")
def lib(runtime_library):
    """The runtime with its store, for flash.Device."""
    return ffi.dlopen(str(runtime_library))


@pytest.fixture(scope="session")
def home(home_of):
    return home_of("tiny", "alice", "bob", "carol")


@pytest.fixture
def device(lib, home):
    """With bob and carol in its store."""
    device = Device(lib)
    assert [device.change(speaker) for speaker in home.speakers[1:]] == [lib.LOCUTOR_STORE_OK] * 2
    return device
