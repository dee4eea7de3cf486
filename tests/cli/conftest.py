import shutil
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import pytest
import soundfile
from toy_models import label_model, load_voices

from locutor.audio import RATE, find_audio, load
from locutor.cli.main import main


class Outcome(NamedTuple):
    code: int
    lines: list[str]
    errors: list[str]


@pytest.fixture
def locutor(capsys):
    """Runs a command in this process."""

    def locutor(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *(text.splitlines() for text in capsys.readouterr()))

    return locutor


@pytest.fixture(scope="session")
def demo_wavs(tmp_path_factory):
    """The demo's voices as WAV: alice, bob and carol in train/, and they and dave in test/."""
    source, folder = files("locutor.cli") / "demo_voices", tmp_path_factory.mktemp("voices")
    for path in find_audio(source):
        name = path.relative_to(source)
        if name.parts[1] in ("alice", "bob", "carol") or name.parts[:2] == ("test", "dave"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            soundfile.write((folder / name).with_suffix(".wav"), load(path), RATE)
    return folder


@pytest.fixture(scope="session")
def first_home(demo_wavs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "base.lct").write_bytes(label_model(load_voices("test")).to_bytes())
    assert main(["enroll", f"{folder}/home.lct", "--from", f"{demo_wavs}/train", "--base", f"{folder}/base.lct"]) == 0
    return folder / "home.lct"


@pytest.fixture
def household(first_home, demo_wavs, tmp_path, monkeypatch):
    """A working folder with train/, test/, and home.lct in which the three are enrolled."""
    monkeypatch.chdir(tmp_path)
    for part in ("train", "test"):
        Path(part).symlink_to(demo_wavs / part)
    return Path(shutil.copy(first_home, "home.lct"))
