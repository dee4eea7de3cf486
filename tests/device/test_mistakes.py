"""Mistakes in real speech, on the tuning speakers. benchmarks/mistakes.py has the full figures."""

import numpy as np
import pytest

from locutor.audio import RATE, find_audio, load
from locutor.audio.folders import find_paths
from locutor.device import Advice, EnrolmentError, Recognizer, Refusal

pytestmark = pytest.mark.speech


@pytest.fixture(scope="module")
def people(speech):
    """Each one's enrolment, and their clips from other recordings."""
    enrol, later = (find_paths(speech / "dev/home" / part) for part in ("enrol", "clean"))
    return [(np.concatenate([*map(load, enrol[name])]), [*map(load, later[name][:5])]) for name in enrol]


def refusal_of(*recordings):
    home = Recognizer.new()
    try:
        for recording in recordings:
            home.enroll("someone", recording)
    except EnrolmentError as error:
        return error.reason
    return None


def test_owners_get_in_again_even_with_one_clip(people):
    assert sum(bool(refusal_of(first, np.concatenate(later))) for first, later in people) <= 1
    assert sum(bool(refusal_of(first, later[0])) for first, later in people) <= 2


def test_another_person_is_refused_whether_added_or_taking_turns(people):
    pairs = [(one, other) for (one, _), (other, _) in zip(people, people[1:] + people[:1], strict=True)]
    turns = [np.stack([voice[: 16 * RATE].reshape(5, -1) for voice in pair], 1).ravel() for pair in pairs]
    assert sum(refusal_of(*pair) is not Refusal.OTHER_VOICE for pair in pairs) <= 3
    assert sum(refusal_of(recording) is not Refusal.SEVERAL_VOICES for recording in turns) <= 3


def test_noise_is_refused_alone_and_left_out_before_speech(people, speech):
    assert all(refusal_of(load(path)) for path in find_audio(speech / "noise"))
    crying = load(speech / "noise/baby-cry.wav")
    assert refusal_of(load(speech / "noise/dog-bark.wav")) is Refusal.NOT_SPEECH
    for voice, _ in people[:4]:
        alone, enrolment = (Recognizer.new().enroll("someone", x) for x in (voice, np.r_[crying[: 15 * RATE], voice]))
        assert Advice.LEFT_OUT_NOISE in enrolment.flags
        assert enrolment.seconds == pytest.approx(alone.seconds, abs=2.5)
