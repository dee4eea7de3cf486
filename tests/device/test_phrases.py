"""Enrolling from a few takes of one phrase, in real speech."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from locutor.audio import load
from locutor.device import Advice, EnrolmentError, Model, Recognizer
from locutor.device.native.roster import NativeRoster
from locutor.device.twin.roster import TwinRoster

pytestmark = pytest.mark.speech

PEOPLE = [f"ar{number:02}" for number in range(1, 7)]


@pytest.fixture(scope="module", params=["robust", "tiny"])
def model(request):
    return Model.built_in(request.param)


@pytest.fixture(scope="module")
def words(speech):
    """Five takes, by word and person."""
    folders = sorted((speech / "words/train").iterdir())
    return {
        (folder.name, person): [*map(load, sorted(folder.glob(f"{person}-*"))[:5])]
        for folder in folders
        for person in PEOPLE
        if any(folder.glob(f"{person}-*"))
    }


def outcome(home, *utterances):
    try:
        enrolment = home.enroll("someone", *utterances)
    except EnrolmentError:
        return "refused"
    return "trimmed" if enrolment.left_out_seconds else "wants more" if enrolment.wanted_seconds else "full"


def test_five_takes_of_a_word_are_a_full_enrolment(model, words):
    outcomes = Counter(outcome(Recognizer(model), *takes) for takes in words.values())
    assert outcomes["refused"] <= 0.05 * len(words)
    assert outcomes["full"] >= 0.85 * len(words)


def test_one_person_repeating_a_sentence_is_one_person(model, speech):
    for folder in sorted((speech / "sentence").iterdir())[:10]:
        takes = [*map(load, sorted(folder.iterdir()))]
        for utterances in takes, [np.concatenate(takes)]:
            assert outcome(Recognizer(model), *utterances) in ("full", "wants more")


def test_a_phrase_is_asked_for_takes_and_free_speech_for_seconds(model, speech):
    takes = [*map(load, sorted((speech / "sentence/s00").iterdir()))]
    utterances = [[take] for take in takes[:3]]
    assert NativeRoster(model).enroll("someone", utterances, False) == TwinRoster(model).enroll(
        "someone", utterances, False
    )
    phrase = Recognizer(model).enroll("someone", *takes[:3])
    assert (phrase.wanted_takes, phrase.flags & (Advice.WANTS_TAKES | Advice.WANTS_SPEECH)) == (2, Advice.WANTS_TAKES)
    assert "enrol 2 more" in phrase.advice
    assert phrase.wanted_seconds == pytest.approx(phrase.seconds * 2 / 3, abs=0.01)
    for folder in sorted((speech / "dev/home/enrol").iterdir())[:6]:
        free = Recognizer(model).enroll("someone", *map(load, sorted(folder.iterdir())[:5]))
        assert (free.wanted_takes, Advice.WANTS_SPEECH in free.flags) == (0, True)


def test_a_phrase_may_get_other_speech_later(model, words):
    outcomes = Counter()
    for (word, person), takes in [*words.items()][::5]:
        home = Recognizer(model)
        if outcome(home, *takes) != "full":
            continue
        others = [said[0] for key, said in words.items() if key[1] == person and key[0] != word]
        outcomes[outcome(home, np.concatenate(others))] += 1
    assert outcomes["refused"] <= (0.3 if model.notes.recipe == "tiny" else 0.1) * outcomes.total()


def test_takes_add_up_over_several_enrolments(model, speech):
    home, takes = Recognizer(model), [*map(load, sorted((speech / "sentence/s00").iterdir()))]
    wanted = [home.enroll("someone", *some).wanted_takes for some in (takes[:3], takes[3:4])]
    assert (wanted, outcome(home, takes[4])) == ([2, 1], "full")


def test_force_needs_only_enough_for_an_answer(model, words):
    strict = replace(model, rule=replace(model.rule, least_enrolment=300))
    takes = next(iter(words.values()))
    assert outcome(Recognizer(strict), *takes[:2]) == "refused"
    assert Recognizer(strict).enroll("someone", *takes[:2], force=True).seconds < 2


@pytest.mark.parametrize("runtime", ["c", "numpy"])
def test_a_record_is_marked_for_as_long_as_it_is_all_one_phrase(model, speech, runtime):
    takes = [*map(load, sorted((speech / "sentence/s00").iterdir()))]
    free, home, marks = [*map(load, sorted((speech / "dev/home/enrol/ls84").iterdir()))], Recognizer(model, runtime), []
    for name, utterances in (
        ("one", takes[:3]),
        ("one", takes[3:4]),
        ("one", free),
        ("two", free[:3]),
        ("two", takes[4:]),
    ):
        home.enroll(name, *utterances, force=name in home.speakers)
        marks.append(home.model.speakers[-1].phrase)
    assert marks == [1, 1, 0, 0, 0]


def test_force_marks_a_phrase_too_and_leaves_nothing_out(model, speech):
    takes = [*map(load, sorted((speech / "sentence/s00").iterdir()))]
    free = [*map(load, sorted((speech / "dev/home/enrol/ls84").iterdir()))]
    endless = [*map(load, sorted((speech / "dev/home/clean/ls84").iterdir())), *free]
    for utterances, is_phrase in (takes[:4], True), (free[:3], False), (free[:2] * 2, False), (endless, False):
        homes = Recognizer(model, "c"), Recognizer(model, "numpy")
        for home in homes:
            assert home.enroll("someone", *utterances, force=True).left_out_seconds == 0
            assert home.model.speakers[0].phrase == is_phrase
        assert homes[0].model.to_bytes() == homes[1].model.to_bytes()


def test_the_mark_is_what_keeps_out_guests_who_say_the_word(model, words):
    named = Counter()
    for (word, person), takes in [*words.items()][::3]:
        home = Recognizer(model)
        if outcome(home, *takes) == "full":
            unmarked = replace(home.model, speakers=(replace(home.model.speakers[0], phrase=0),))
            for guest in (said[0] for key, said in words.items() if key[0] == word and key[1] != person):
                named.update(guests=1, marked=bool(home.identify(guest).speaker))
                named.update(unmarked=bool(Recognizer(unmarked).identify(guest).speaker))
    assert named["marked"] <= 0.1 * named["guests"]
    assert 2 * named["marked"] < named["unmarked"]
