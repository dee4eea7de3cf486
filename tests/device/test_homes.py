"""The built-in models on real speakers whom they never heard. The limits guard what docs/accuracy.md reports."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from locutor.audio import find_clips, load
from locutor.device import Model, Recognizer
from locutor.trainer.evaluation import evaluate


@cache
def everyone(base, folder):
    recognizer, clips = Recognizer.new(base), find_clips(folder)
    for name in dict.fromkeys(clip.label for clip in clips):
        recognizer.enroll(name, *(load(clip.path) for clip in clips if clip.label == name), force=True)
    return recognizer.model


def homes(model, size):
    return [Recognizer(replace(model, speakers=model.speakers[start : start + size])) for start in range(0, 25, 5)]


@pytest.mark.speech
@pytest.mark.parametrize(
    ("base", "condition", "error", "eer", "owners", "guests"),
    [
        ("robust", "clean", 10, 3, 78, 5),
        ("robust", "short", 21.5, 7.7, 57, 5),
        ("robust", "far", 33, 9.5, 25, 5),
        ("robust", "mic", 9.5, 3, 76, 5),
        ("robust", "padded", 10, 3.1, 78, 5),
        ("robust", "kitchen", 20, 7.5, 39, 5),
        ("tiny", "clean", 12, 4, 68, 5),
    ],
)
def test_accuracy(speech, base, condition, error, eer, owners, guests):
    model = everyone(base, speech / "home" / ("kitchen-enrol" if condition == "kitchen" else "enrol"))
    clips = find_clips(speech / "home" / condition)
    among_all = evaluate(Recognizer(model), clips).figures()
    in_homes = [evaluate(home, clips).figures() for home in homes(model, 5)]
    assert among_all["error"] <= error
    assert among_all["eer"] <= eer
    assert np.mean([figures["owners_named"] for figures in in_homes]) >= owners
    assert np.mean([figures["guests_named"] for figures in in_homes]) <= guests


@pytest.mark.speech
@pytest.mark.parametrize(
    ("enrolment", "visitors", "size", "most"),
    [
        *(("enrol", "nonspeech", size, 1) for size in (1, 2, 5)),
        *(("kitchen-enrol", "kitchen", size, 8) for size in (1, 2)),  # A miss that docs/accuracy.md reports.
        ("kitchen-enrol", "kitchen", 5, 7),
    ],
)
def test_noises_and_guests_in_the_kitchen_get_no_name(speech, size, enrolment, visitors, most):
    model, clips = everyone("robust", speech / "home" / enrolment), find_clips(speech / "home" / visitors)
    assert np.mean([evaluate(home, clips).figures()["guests_named"] for home in homes(model, size)]) <= most


@pytest.mark.parametrize(("name", "base", "each"), [("robust", 115_000, 7000), ("tiny", 23_000, 1250)])
def test_sizes(voices, name, base, each):
    home = Recognizer.new(name)
    home.enroll("a name of some length", *voices["alice"])
    assert len(Model.built_in(name).to_bytes()) <= base
    assert len(home.model.speakers[0].section) <= each
