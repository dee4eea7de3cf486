"""Owners / guests named where everyone says the same words, in random homes of 1, 2 and 5."""

from collections import defaultdict

import numpy as np

from benchmarks.common.homes import Naming, play, random_homes
from benchmarks.common.speech import add_models, enroll_all, labelled
from benchmarks.common.tables import Table, model_label
from locutor.audio import find_audio, load

SIZES = (1, 2, 5)
SENTENCE, WORD = "Two takes of a sentence, then another day", "Five takes of a word, then a sixth"


def cases(speech):
    """Yields (name, the takes that enrol, the later ones) for each session of the sentence, and for each word."""
    sessions = defaultdict(lambda: defaultdict(list))
    for path in find_audio(speech / "sentence"):
        sessions[path.name[0]][path.parent.name].append(load(path))
    for first, voices in sessions.items():
        later = [take for session, others in sessions.items() if session != first for take in labelled(others)]
        yield SENTENCE, {name: takes for name, takes in voices.items() if len(takes) > 1}, later
    for word in sorted((speech / "words/test").iterdir()):
        voices = defaultdict(list)
        for path in find_audio(word):
            voices[path.stem.split("-")[0]].append(load(path))
        yield WORD, {name: x[:5] for name, x in voices.items()}, labelled({name: x[5:] for name, x in voices.items()})


def measure(base, speech):
    """By case, a `Naming` for each size of home."""
    found = defaultdict(list)
    for case, voices, later in cases(speech):
        model = enroll_all(base, voices, force=False)
        trials = play(model, later, [home for size in SIZES for home in random_homes(len(model.speakers), size)])
        found[case].append([trials.naming(size) for size in SIZES])
    return {case: [*map(Naming._make, np.mean(each, 0))] for case, each in found.items()}


def add_arguments(parser):
    add_models(parser, "robust", "phone", "tiny")


def run(args):
    rows = [
        [case, model_label(base), *(naming.cell() for naming in namings)]
        for base in args.models
        for case, namings in measure(base, args.speech).items()
    ]
    yield Table(
        "phrases",
        ["Enrolled with", "Model", "Homes of 1", "Of 2", "Of 5"],
        sorted(rows, key=lambda row: row[0]),
        labels=2,
    )
