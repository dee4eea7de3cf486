"""Mistakes in real speech, on the tuning speakers. test_figures.py guards the rates."""

from contextlib import suppress
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
import soxr

from locutor.audio import RATE, find_audio, load
from locutor.audio.folders import find_paths
from locutor.device import Advice, EnrolmentError, Recognizer, Refusal

pytestmark = pytest.mark.speech


@pytest.fixture(scope="module")
def people(speech):
    """Some people's enrolments."""
    return [np.concatenate([*map(load, paths)]) for paths in [*find_paths(speech / "dev/home/enrol").values()][:8]]


def refusal_of(*recordings, model=None, name="someone"):
    home = Recognizer(model) if model else Recognizer.new()
    try:
        for recording in recordings:
            home.enroll(name, recording)
    except EnrolmentError as error:
        return error.reason
    return None


def test_another_person_is_refused_for_the_right_reason(people):
    pairs = list(pairwise(people))
    turns = [np.stack([voice[: 16 * RATE].reshape(5, -1) for voice in pair], 1).ravel() for pair in pairs]
    assert {refusal_of(*pair) for pair in pairs} - {None} == {Refusal.OTHER_VOICE}
    assert {refusal_of(recording) for recording in turns} - {None} == {Refusal.SEVERAL_VOICES}


def test_a_stranger_does_not_get_in_by_small_pieces(people):
    taken = []
    for owner, stranger in pairwise(people):
        home = Recognizer.new()
        seconds = home.enroll("someone", owner).seconds
        for piece in np.array_split(stranger, 10):
            with suppress(EnrolmentError):
                home.enroll("someone", piece)
        taken.append(home.find("someone").seconds - seconds)
    assert np.mean(taken) < 5  # Of about 27.


def test_two_days_in_one_call_are_one_person(speech):
    refusals = [
        refusal_of(np.concatenate([*map(load, [*first, *sorted((speech / "days/clean" / name).glob("2-*"))[:6]])]))
        for name, first in find_paths(speech / "days/enrol").items()
    ]
    assert sum(map(bool, refusals)) <= 1


def test_a_turn_that_got_no_name_can_be_added_as_the_page_cuts_it(speech):
    refusals, later = [], find_paths(speech / "dev/home/kitchen")
    for name, paths in [*find_paths(speech / "dev/home/kitchen-enrol").items()][:12]:
        home, stream = Recognizer.new(), np.concatenate([*map(load, later[name][:6])])
        home.enroll(name, *map(load, paths))
        home.guest_rate = 0.01
        for turn in (event for event in home.listen(stream) if event.final and event.status == "unknown"):
            refusals.append(
                refusal_of(
                    stream[max(int((turn.start - 0.3) * RATE), 0) : int(turn.end * RATE)], model=home.model, name=name
                )
            )
    assert sum(map(bool, refusals)) <= 0.1 * len(refusals) > 2


def test_a_prompt_in_another_voice_is_left_out(people):
    prompt = load(files("locutor.cli") / "demo_voices/train/alice/day-1/3.opus")[: 4 * RATE]
    left_out = [Recognizer.new().enroll("someone", np.r_[prompt, voice]).left_out_seconds for voice in people]
    assert sum(2.5 < seconds < 6 for seconds in left_out) >= 6


def test_clipping_and_a_wrong_rate_are_named(people):
    for voice in people[:4]:
        full = voice / np.abs(voice).max()
        kinds = full, (10 * full).clip(-1, 1), (10 * full).clip(-1, 1) / 3, soxr.resample(full / 2, RATE, 1.5 * RATE)
        clean, clipped, turned_down, slow = (Recognizer.new().enroll("someone", each) for each in kinds)
        assert [Advice.CLIPPED in each.flags for each in (clean, clipped, turned_down)] == [False, True, True]
        assert "gain is too high" in clipped.advice
        assert "sample rate is wrong" in slow.advice


def test_noise_is_refused_alone_and_left_out_before_speech(people, speech):
    assert all(refusal_of(load(path)) for path in find_audio(speech / "noise"))
    crying = load(speech / "noise/baby-cry.wav")
    assert refusal_of(load(speech / "noise/dog-bark.wav")) is Refusal.NOT_SPEECH
    for voice in people[:4]:
        alone, enrolment = (Recognizer.new().enroll("someone", x) for x in (voice, np.r_[crying[: 15 * RATE], voice]))
        assert Advice.LEFT_OUT_NOISE in enrolment.flags
        assert enrolment.seconds == pytest.approx(alone.seconds, abs=2.5)
