import tracemalloc
from itertools import islice, repeat

import numpy as np
import pytest

from locutor.audio import RATE
from locutor.device import EnrolmentError, Recognizer
from locutor.device.constants import FRAMES_PER_SECOND, LONGEST_TURN

GAP = np.zeros(2 * RATE, np.int16)


@pytest.fixture(params=["c", "numpy"])
def recognizer(request, home):
    return Recognizer(home, request.param)


def finals(events):
    return [event for event in events if event.final]


def hiss(samples, rms):
    return np.rint(np.random.default_rng(0).normal(0, 1, samples) * rms).astype(np.int16)


def test_each_utterance_is_found_and_judged_alone(recognizer, later_voices):
    clips = [later_voices[name][1] for name in ("alice", "guest-1", "bob")]
    stream = np.concatenate([part for clip in clips for part in (GAP, clip)])
    events = finals(recognizer.listen(stream + hiss(len(stream), 3)))
    ends = np.cumsum([len(GAP) + len(clip) for clip in clips]) / RATE
    assert [event.speaker for event in events] == [recognizer.identify(clip).speaker for clip in clips]
    assert [event.end for event in events] == pytest.approx(ends, abs=0.5)
    assert [event.start for event in events] == pytest.approx([2, *ends[:2] + 2], abs=0.3)


def test_one_early_answer_comes_before_the_speech_is_over(recognizer, later_voices):
    clip = later_voices["alice"][0]
    early, final, *_ = recognizer.listen(clip)
    assert (early.final, early.speaker, final.final, final.speaker) == (False, "alice", True, "alice")
    assert early.start == final.start
    assert early.end < final.end - 1


def test_a_pause_within_a_sentence_does_not_end_it(recognizer, later_voices):
    clip = later_voices["alice"][0]
    assert len(finals(recognizer.listen([clip[:RATE], GAP[: RATE // 2], clip[RATE:]]))) == 1


def test_a_restless_room_does_not_join_two_people(recognizer, later_voices):
    stream = np.concatenate([later_voices["alice"][0], GAP, later_voices["bob"][0]])
    clinks = hiss(len(stream), np.where(np.arange(len(stream)) % 8000 < 1600, 20, 3))
    events = finals(recognizer.listen(stream + clinks))
    assert [event.speaker for event in events if event.end - event.start > 2] == ["alice", "bob"]


def test_a_click_and_a_slowly_changing_room_make_no_event(recognizer):
    room = hiss(20 * RATE, np.geomspace(10, 1000, 20 * RATE))
    room[5 * RATE] = 30000
    assert list(recognizer.listen(room)) == []


def test_unbroken_speech_is_still_answered(recognizer, later_voices):
    events = finals(recognizer.listen(repeat(later_voices["bob"][0][: 3 * RATE], 12)))
    assert [event.speaker for event in events] == ["bob"] * 3
    assert max(event.end - event.start for event in events) < LONGEST_TURN / FRAMES_PER_SECOND + 0.1


def test_memory_does_not_grow(recognizer, later_voices):
    events = recognizer.listen(repeat(np.concatenate([later_voices["alice"][0], GAP])))
    tracemalloc.start()
    try:
        held = [(sum(1 for _ in islice(events, count)), tracemalloc.get_traced_memory()[0]) for count in (10, 60)]
    finally:
        tracemalloc.stop()
    assert held[1][1] < held[0][1] + 50_000


def bursts(seconds):
    """Like a machine that starts and stops."""
    running = 0.02 + np.arange(seconds * RATE) // RATE % 2
    return (np.convolve(hiss(seconds * RATE, 300), np.hanning(8), "same") * running).astype(np.int16)


@pytest.mark.parametrize("runtime", ["c", "numpy"])
def test_noise_cannot_be_enrolled(runtime, voices):
    """On the default model: `tiny` has too few codewords to be sure of this noise."""
    recognizer = Recognizer.new("robust", runtime)
    recognizer.enroll("alice", *voices["alice"])
    for name in ("alice", "fridge"):
        with pytest.raises(EnrolmentError, match="more like noise"):
            recognizer.enroll(name, bursts(20))


@pytest.mark.parametrize("recipe", ["robust", "tiny"])
def test_noise_gets_no_name(recipe, voices):
    recognizer = Recognizer.new(recipe)
    recognizer.enroll("alice", *voices["alice"])
    events = list(recognizer.listen(bursts(60)))
    assert len(events) > 20
    assert max(event.scores["alice"] for event in events) < 0


def test_a_stream_gives_the_scores_of_a_clip(voices):
    recognizer = Recognizer.new()
    recognizer.enroll("alice", *voices["alice"])
    for phrase in (bursts(2), voices["bob"][0][: 3 * RATE // 2]):
        assert finals(recognizer.listen(phrase))[0].scores == recognizer.identify(phrase).scores
    phrases = voices["bob"][0]  # The features' mean starts afresh with each.
    assert finals(recognizer.listen(phrases))[0].scores == pytest.approx(recognizer.identify(phrases).scores, abs=1)
