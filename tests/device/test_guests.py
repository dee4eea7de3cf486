"""The promise about guests, where they share the owners' channel. The floors on owners guard docs/accuracy.md."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soxr
from scipy import signal

from locutor.audio import RATE, load
from locutor.audio.folders import find_paths
from locutor.device import Advice, Recognizer

pytestmark = pytest.mark.speech

FORMAT_1 = Path(__file__).with_name("frozen") / "v1-robust.lct"
HIGH_PASS = signal.firwin(255, 300, pass_zero=False, fs=RATE)
CHANNELS = {
    "8 kHz": lambda x: soxr.resample(soxr.resample(x, RATE, 8000), 8000, RATE),
    "high-pass": lambda x: signal.fftconvolve(x, HIGH_PASS),
}


@cache
def voices(folder, channel=None):
    through = CHANNELS.get(channel, np.asarray)
    return {name: [through(load(path) / 2**16) for path in paths[:10]] for name, paths in find_paths(folder).items()}


def task(speech, case):
    if case in CHANNELS:
        return voices(speech / "home/enrol", case), voices(speech / "home/clean", case)
    parts = ("home/kitchen-enrol", "home/kitchen") if case == "kitchen" else (f"{case}/enrol", f"{case}/clean")
    return tuple(voices(speech / part) for part in parts)


def named(base, enrolment, clips, size):
    """The percentages of owners and of guests, in random homes."""
    everyone, random, outcomes = Recognizer.new(base), np.random.default_rng(0), {True: [], False: []}
    for name, own in enrolment.items():
        everyone.enroll(name, *own, force=True)
    speakers = everyone.model.speakers
    order = np.concatenate([random.permutation(len(speakers)) for _ in range(size)])
    for members in order.reshape(-1, size)[:16]:
        home = Recognizer(replace(everyone.model, speakers=tuple(speakers[index] for index in set(members))))
        for name, own in clips.items():
            said = [home.identify(clip).speaker for clip in own[:: 1 if name in home.speakers else 3]]
            outcomes[name in home.speakers] += [each == name if name in home.speakers else bool(each) for each in said]
    return [100 * np.mean(each) for each in outcomes.values()]


@pytest.mark.parametrize("size", [1, 2, 5])
@pytest.mark.parametrize(("case", "least_owners"), [("days", 35), ("children", 60), ("kitchen", 30), ("high-pass", 55)])
def test_robust_names_owners_and_few_guests(speech, case, least_owners, size):
    owners, guests = named("robust", *task(speech, case), size)
    assert owners >= least_owners
    assert guests <= (8 if (case, size) == ("kitchen", 1) else 7)  # A miss that docs/accuracy.md reports.


@pytest.mark.parametrize(
    ("base", "least_owners"), [("robust", 60), ("tiny", 50), (FORMAT_1, 8)], ids=["robust", "tiny", "format 1"]
)
def test_one_person_on_a_narrow_line_is_told_so_and_lets_few_guests_in(speech, base, least_owners):
    enrolment, clips = task(speech, "8 kHz")
    owners, guests = named(base, enrolment, clips, 1)
    assert owners >= least_owners
    assert guests <= 7
    advice = [Recognizer.new(base).enroll(name, *own, force=True).flags for name, own in enrolment.items()]
    assert np.mean([Advice.NARROW_BAND in flags for flags in advice]) > 0.9
    assert np.mean([Advice.NOISY_ROOM in flags for flags in advice]) < 0.2
