import pytest
from toy_models import load_voices

from locutor.device import Recognizer


@pytest.fixture(scope="session")
def recordings():
    return load_voices("train")


@pytest.fixture(scope="session")
def two_people(recordings):
    home = Recognizer.new("robust")
    home.guest_rate = 1  # Synthetic voices say nothing of the threshold.
    for name in ("alice", "bob"):
        home.enroll(name, *recordings[name][:6], force=True)
    return home.model.to_bytes()


@pytest.fixture
def model(two_people, tmp_path):
    (tmp_path / "home.lct").write_bytes(two_people)
    return tmp_path / "home.lct"
