import subprocess
from importlib.resources import files

import pytest

from locutor.audio import find_audio, load
from locutor.cli.main import main
from locutor.export.web_project import RUNTIME


@pytest.fixture(scope="session", autouse=True)
def runtime(need):
    if not RUNTIME.exists():
        need("locutor.wasm (pip install --verbose shows why)")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The export of `phone`, with nobody enrolled."""
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", "phone", "--to", "web", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def voice():
    """Gives a synthetic speaker's clips, from `train` or `test`."""
    return lambda name, part="train": [*map(load, find_audio(files("locutor.cli") / "demo_voices" / part / name))]


@pytest.fixture(scope="session")
def node(need):
    """Runs Node, and returns what it prints."""
    need("node")

    def node(*arguments, **options):
        done = subprocess.run(["node", *arguments], capture_output=True, encoding="utf-8", check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return node
