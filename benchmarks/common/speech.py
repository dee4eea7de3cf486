"""Real speech, decoded once, and the models that are enrolled from it."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import soxr

from locutor.audio import RATE, load
from locutor.audio.folders import find_paths
from locutor.device import EnrolmentError, Recognizer


@cache
def read_voices(folder):
    """Each speaker's clips."""
    return {name: [*map(load, paths)] for name, paths in find_paths(folder).items()}


def labelled(voices):
    return [(name, clip) for name, clips in voices.items() for clip in clips]


def changed(voices, change):
    return {name: [*map(change, clips)] for name, clips in voices.items()}


def at_rate(clip, rate):
    """As a browser gives it: floats."""
    return clip if rate == RATE else soxr.resample(clip.astype(np.float32) / 32768, RATE, rate, "VHQ")


def enroll_all(base, voices, force=True):
    """Without force, whoever is refused stays out. `mistakes` counts those."""
    recognizer = Recognizer.new(base)
    for name, clips in voices.items():
        with suppress(*() if force else [EnrolmentError]):
            recognizer.enroll(name, *clips, force=force)
    return recognizer.model


def crowd(model, size):
    """The model's speakers over and over, named by number."""
    speakers = [replace(model.speakers[n % len(model.speakers)], name=str(n)) for n in range(size)]
    return replace(model, speakers=tuple(speakers))


def add_models(parser, *defaults, peers=()):
    kinds = ", ".join(["built-in models", "files", *peers])
    parser.add_argument("models", nargs="*", default=defaults, help=f"{kinds}; default: {' '.join(defaults)}")


def add_dev(parser):
    add = parser.add_argument
    add("--dev", dest="home", action="store_const", const="dev/home", default="home", help="take the tuning speakers")
