"""A model of each format version, which every later release must open whole. Never change these files."""

import json
from pathlib import Path

import pytest

from locutor.audio import load
from locutor.device import Recognizer
from locutor.device.constants import FORMAT_VERSION

FROZEN = Path(__file__).with_name("frozen")
ANSWERS = json.loads((FROZEN / "answers.json").read_text("utf-8"))


def test_every_earlier_version_has_a_frozen_model():
    assert {name.split("-")[0] for name in ANSWERS} == {f"v{number}" for number in range(1, FORMAT_VERSION)}


@pytest.mark.parametrize("runtime", ["c", "numpy"])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_frozen_model_gives_its_answer_and_survives_saving(name, runtime, tmp_path):
    Recognizer.open(FROZEN / name).save(tmp_path / name)
    for path in (FROZEN / name, tmp_path / name):
        assert vars(Recognizer.open(path, runtime).identify(load(FROZEN / "clip.flac"))) == ANSWERS[name]
