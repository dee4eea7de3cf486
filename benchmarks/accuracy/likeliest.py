"""How often the likeliest name is right, beside the probability that comes with it, on `days` in homes of four."""

from dataclasses import replace

import numpy as np

from benchmarks.common.homes import random_homes
from benchmarks.common.speech import add_models, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table, model_label
from locutor.device import Recognizer

BANDS = ((0, 20), (20, 40), (40, 60), (60, 80), (80, 100))


def answers(base, days):
    """Yields whether an owner spoke, whether the name is right, and its probability."""
    model, clips = enroll_all(base, read_voices(days / "enrol")), labelled(read_voices(days / "clean"))
    for places in random_homes(len(model.speakers), 4)[:20]:
        home = Recognizer(replace(model, speakers=tuple(model.speakers[place] for place in places)))
        for name, clip in clips:
            result = home.identify(clip)
            yield name in home.speakers, result.likeliest == name, result.likeliest_probability


def row(base, days):
    owner, right, probability = map(np.array, zip(*answers(base, days), strict=True))
    weights = np.where(owner, 1 / owner.mean(), 1 / (~owner).mean())  # As many guests as owners.
    yield f"{100 * right[owner].mean():.0f}"
    for low, high in BANDS:
        band = (low <= 100 * probability) & (100 * probability <= high)
        yield " / ".join(f"{100 * np.average(x[band], weights=weights[band]):.0f}" for x in (probability, right))


def add_arguments(parser):
    add_models(parser, "robust", "phone")


def run(args):
    rows = [[model_label(base), *row(base, args.speech / "days")] for base in args.models]
    yield Table("likeliest", ["Model", "Right for owners", *(f"{low} to {high}" for low, high in BANDS)], rows)
