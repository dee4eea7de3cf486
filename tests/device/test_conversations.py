"""Turns in a living room. Synthetic voices prove the mechanisms; the `listening` benchmark measures real speech."""

from itertools import pairwise

import numpy as np
import pytest

from locutor.audio import RATE
from locutor.device import Recognizer, Status
from locutor.device.constants import FOLLOW_UP, FRAMES_PER_SECOND
from locutor.device.engine import Decision
from locutor.device.twin.phrases import Span
from locutor.device.twin.recent_turns import RecentTurns

FAMILY = ("alice", "bob", "carol", "dave")
HISS = np.random.default_rng(0).normal(0, 5, RATE)  # Looped, so that whole seconds later it is the same.


@pytest.fixture(scope="module", params=["robust", "phone"])
def family(request, voices):
    recognizer = Recognizer.new(request.param)
    for name in FAMILY:
        recognizer.enroll(name, *voices[name])
    return recognizer


@pytest.fixture
def say(later_voices):
    def say(name, seconds=2.5, decibels=0, clip=0):
        speech = later_voices[name][clip].astype(float)
        speech = speech[np.argmax(abs(speech) > abs(speech).max() / 10) :][: round(seconds * RATE)]
        return speech / speech.std() * 2000 * 10 ** (decibels / 20)

    return say


def room(turns, gap, background=(0,)):
    """The stream, and each turn's start and end."""
    starts = 3 + np.cumsum([0, *(len(turn) / RATE + gap for turn in turns)])
    parts = [np.zeros(3 * RATE), *(np.pad(turn, (0, round(gap * RATE))) for turn in turns), np.zeros(RATE)]
    sound = np.concatenate(parts)
    sound += np.resize(background, len(sound)) + np.resize(HISS, len(sound))
    return sound.astype(np.int16), list(zip(starts, starts[1:] - gap, strict=False))


def answers(recognizer, stream, spans):
    """The final event that covers most of each turn."""
    events = [event for event in recognizer.listen(stream) if event.final]
    return [max(events, key=lambda event: min(event.end, end) - max(event.start, start)) for start, end in spans]


@pytest.mark.parametrize("gap", [0.3, 2])
def test_each_turn_has_its_own_event(family, say, gap):
    order = ["bob", "alice", "guest-1", "carol", "alice", "guest-2", "dave"]
    stream, spans = room([*map(say, order)], gap)
    events = answers(family, stream, spans)
    # Synthetic guests sound much like bob, so the names to expect are those of the clips.
    assert [event.speaker for event in events] == [family.identify(say(name) / 2**15).speaker for name in order]
    assert np.array([(event.start, event.end) for event in events]) == pytest.approx(np.array(spans), abs=0.5)


@pytest.mark.parametrize("gap", [0.3, 1])
def test_a_quiet_person_is_heard_between_loud_ones(family, say, gap):
    stream, spans = room([say("alice"), say("bob", decibels=-12), say("carol"), say("dave", decibels=-24)], gap)
    assert tuple(event.speaker for event in answers(family, stream, spans)) == FAMILY


@pytest.mark.parametrize("behind", ["talk", "clock"])
def test_the_background_neither_joins_turns_nor_holds_them_open(family, say, behind):
    talk = np.concatenate([say(name, 3, -22, clip) for name in ("guest-1", "guest-2") for clip in range(3)])
    clock = np.pad(np.random.default_rng(0).normal(0, 3000, 160), (0, RATE // 2))
    stream, spans = room([say("alice"), say("alice", clip=1), say("bob")], 2, talk if behind == "talk" else clock)
    events = answers(family, stream, spans)
    assert [max(event.scores, key=event.scores.get) for event in events] == ["alice", "alice", "bob"]
    assert np.array([(event.start, event.end) for event in events]) == pytest.approx(np.array(spans), abs=0.5)


def test_the_final_answer_comes_within_0_6_s(family, say):
    stream, ((_, end),) = room([say("alice")], 0)
    chunks = iter(np.split(stream, len(stream) // 160))
    next(event for event in family.listen(chunks) if event.final)
    assert len(stream) / RATE - len(list(chunks)) / 100 - end <= 0.6


def test_every_early_answer_has_its_final_one_wherever_the_stream_stops(family, say):
    stream, _ = room([say("alice", 1.5), say("bob", 1.5)], 0.3)
    for stop in range(3 * RATE, len(stream), RATE // 8):
        events = list(family.listen(stream[:stop]))
        early = [(event.start, True) for event in events if not event.final]
        after = [(later.start, later.final) for event, later in pairwise(events) if not event.final]
        assert after == early


def test_only_someone_just_named_is_named_more_readily(family, say):
    strict, follow_up = Recognizer(family.model), say("alice", 0.6, clip=1)
    follow_up += np.random.default_rng(1).normal(0, 100, len(follow_up))

    def names(first, gap):
        return [event.speaker for event in answers(strict, *room([say(first, 3), follow_up], gap))]

    strict.guest_rate = 0.5
    while names("bob", 2)[1]:
        strict.guest_rate /= 1.2
    assert names("alice", 2) == ["alice", "alice"]
    assert names("alice", FOLLOW_UP / FRAMES_PER_SECOND + 1) == ["alice", None]
    assert names("bob", 2) == ["bob", None]


def test_a_turn_that_began_before_the_last_was_answered_gets_no_allowance():
    recent, evidence = RecentTurns(), Decision(Status.MATCH, 0, 0, 200, [0], 0)
    recent.remember_name(500, 0, 0)
    recent.remember_turn(500, 0, named=True)
    assert [recent.guest_rate(800, 100, evidence, Span(start, 700, 0)) for start in (499, 500)] == [100, 150]


def test_a_stranger_who_goes_on_makes_names_harder_only_at_their_own_level(family, say):
    strict = Recognizer(family.model)

    def last_name(strangers, decibels=0):
        return answers(strict, *room([*[say("henry", 2, decibels)] * strangers, say("alice", 1)], 2))[-1].speaker

    strict.guest_rate = 0.01
    while last_name(3):
        strict.guest_rate /= 1.5
    assert last_name(2) == last_name(3, decibels=-20) == "alice"


def test_a_sound_far_below_those_just_named_makes_names_harder(family, say):
    strict = Recognizer(family.model)

    def last_name(decibels):
        return answers(strict, *room([say("bob", 2, decibels), say("alice", 1.5, -12)], 2))[-1].speaker

    strict.guest_rate = 0.01
    while last_name(8):
        strict.guest_rate /= 1.5
    assert last_name(-12) == "alice"


@pytest.mark.parametrize("runtime", ["c", "numpy"])
def test_a_scrap_just_after_a_turn_is_too_short_to_be_unknown(family, say, runtime):
    strict = Recognizer(family.model, runtime)
    strict.guest_rate = 0.001

    def statuses(seconds, gap):
        return [event.status for event in answers(strict, *room([say("alice"), say("guest-2", seconds)], gap))]

    assert statuses(0.6, gap=0.8) == ["match", "too_short"]
    assert statuses(0.6, gap=3) == statuses(2, gap=0.8) == ["match", "unknown"]


def test_the_runtimes_agree_while_people_come_and_go(family, say):
    talk = np.concatenate([say("guest-2", 3, -18, clip) for clip in range(3)])
    order = [("alice", 1, 0), ("bob", 3, -9), ("guest-1", 0.3, 3), ("alice", 2, 0), ("carol", 1, -12), ("bob", 2, 6)]
    order += [("henry", 1, 0), ("grace", 1, -3)] * 3
    stream, _ = room([say(*turn) for turn in order], 0.35, talk)
    stream[7 * RATE : 7 * RATE + 3000] = 0

    def events(runtime):
        recognizer = Recognizer(family.model, runtime)

        def arriving():
            yield from np.array_split(stream[: 9 * RATE], 7)
            recognizer.remove("alice")
            yield stream[9 * RATE : -2 * RATE]

        return list(recognizer.listen(arriving()))

    assert events("c") == events("numpy")
    assert {"alice", "bob"} <= {event.speaker for event in events("c")}
