"""Mistakes in real speech, on the tuning speakers. test_figures.py guards the rates."""

from itertools import pairwise

import numpy as np
import pytest

from locutor.audio import RATE, find_audio, load
from locutor.audio.folders import find_paths
from locutor.device import Advice, EnrolmentError, Recognizer, Refusal

pytestmark = pytest.mark.speech


@pytest.fixture(scope="module")
def people(speech):
    """Some people's enrolments."""
    return [np.concatenate([*map(load, paths)]) for paths in [*find_paths(speech / "dev/home/enrol").values()][:8]]


def refusal_of(*recordings):
    home = Recognizer.new()
    try:
        for recording in recordings:
            home.enroll("someone", recording)
    except EnrolmentError as error:
        return error.reason
    return None


def test_another_person_is_refused_for_the_right_reason(people):
    pairs = list(pairwise(people))
    turns = [np.stack([voice[: 16 * RATE].reshape(5, -1) for voice in pair], 1).ravel() for pair in pairs]
    assert {refusal_of(*pair) for pair in pairs} - {None} == {Refusal.OTHER_VOICE}
    assert {refusal_of(recording) for recording in turns} - {None} == {Refusal.SEVERAL_VOICES}


def test_noise_is_refused_alone_and_left_out_before_speech(people, speech):
    assert all(refusal_of(load(path)) for path in find_audio(speech / "noise"))
    crying = load(speech / "noise/baby-cry.wav")
    assert refusal_of(load(speech / "noise/dog-bark.wav")) is Refusal.NOT_SPEECH
    for voice in people[:4]:
        alone, enrolment = (Recognizer.new().enroll("someone", x) for x in (voice, np.r_[crying[: 15 * RATE], voice]))
        assert Advice.LEFT_OUT_NOISE in enrolment.flags
        assert enrolment.seconds == pytest.approx(alone.seconds, abs=2.5)
