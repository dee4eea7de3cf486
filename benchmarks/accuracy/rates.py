"""Owners / guests named in homes of five, where people enrol at one sample rate and are heard at another.

The audio goes through the runtime's own resampler, as it does in a browser and on Android.
"""

from functools import partial

import numpy as np

from benchmarks.common.homes import homes_in_turn, play
from benchmarks.common.speech import add_models, at_rate, changed, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table, model_label
from locutor.audio import RATE
from locutor.device.samples import chunks

RATES = ((RATE, RATE), (44100, 44100), (48000, 48000), (RATE, 48000))


def there_and_back(rate, clip):
    return np.concatenate([*chunks(at_rate(clip, rate), rate, "c")])


def add_arguments(parser):
    add_models(parser, "robust", "phone")


def run(args):
    voices, later = (
        {rate: changed(read_voices(args.speech / part), partial(there_and_back, rate)) for rate in set(rates)}
        for part, rates in zip(("home/enrol", "home/clean"), zip(*RATES, strict=True), strict=True)
    )

    def cell(base, enrolled_at, heard_at):
        model = enroll_all(base, voices[enrolled_at])
        return play(model, labelled(later[heard_at]), homes_in_turn(len(model.speakers), 5)).naming(5).cell(decimals=1)

    rows = [[model_label(base), *(cell(base, *rates) for rates in RATES)] for base in args.models]
    yield Table("rates", ["Enrolled, heard", *(f"{a / 1000:g}, {b / 1000:g} kHz" for a, b in RATES)], rows)
