from importlib.resources import files

import pytest

from locutor.audio import find_clips, load


@pytest.fixture(scope="session")
def voice():
    """Four seconds of one synthetic voice."""
    return load(find_clips(files("locutor.cli") / "demo_voices" / "train")[0].path)
