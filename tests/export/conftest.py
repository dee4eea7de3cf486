from importlib.resources import files

import pytest

from locutor.audio import find_audio, load
from locutor.cli.main import main
from locutor.device import Recognizer

NAMES = {"alice": 'Zoë */ "%s" \\', "bob": "李??/", "carol": "carol"}


@pytest.fixture(scope="session")
def model_file(tmp_path_factory):
    """A home of three, with names that would break careless source code."""
    home = Recognizer.new("tiny")
    for folder, name in NAMES.items():
        home.enroll(name, *map(load, find_audio(files("locutor.cli") / "demo_voices/train" / folder)[:3]))
    path = tmp_path_factory.mktemp("model") / "home.lct"
    path.write_bytes(home.model.without_histories().to_bytes())
    return path


@pytest.fixture(scope="session")
def export(model_file):
    """Runs `locutor export`, and returns its exit code."""
    return lambda form, path, *options: main(["export", str(model_file), "--to", form, "-o", str(path), *options])
