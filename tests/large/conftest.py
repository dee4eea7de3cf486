import pytest
from toy_encoders import large_model
from toy_models import load_voices

from locutor.device import Recognizer


@pytest.fixture(scope="session")
def voices():
    return load_voices("train")


@pytest.fixture(scope="session")
def later_voices():
    return load_voices("test")


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return large_model(tmp_path_factory.mktemp("encoder") / "toy.onnx")


@pytest.fixture(scope="session")
def family(base, voices):
    recognizer = Recognizer(base)
    for name in ("alice", "bob", "carol"):
        recognizer.enroll(name, *voices[name])
    return recognizer.model
