"""The two lengths by which the rule notices a channel that the nuisance directions miss."""

import numpy as np
import pytest
from scipy import signal

from locutor.audio import RATE
from locutor.device import Model
from locutor.device.rule import Input
from locutor.device.stages import accumulate, extract
from locutor.device.twin.enroll import write_speaker
from locutor.device.twin.probes import clip_inputs, clip_supervector, speaker_inputs
from locutor.device.twin.statistics import Statistics

MODEL = Model.built_in("robust")
LENGTHS = [Input.COMMON_MODE, Input.REMAINDER]


def statistics_of(samples):
    features, statistics = extract(MODEL.front_end, samples), Statistics(MODEL)
    statistics.counts, statistics.sums = (values.astype(np.int64) for values in accumulate(MODEL, features))
    statistics.frames = len(features)
    return statistics


def lengths(statistics):
    """As a clip, and as a speaker."""
    clip = clip_inputs(statistics, clip_supervector(MODEL, statistics))
    return [
        inputs[LENGTHS] * [16, 2] / 2**15
        for inputs in (clip, speaker_inputs(MODEL, write_speaker(MODEL, statistics, "")))
    ]


def test_they_are_the_lengths_that_floats_give(voices):
    statistics, slopes = statistics_of(np.concatenate(voices["alice"])), MODEL.slopes
    weights = statistics.counts / (statistics.counts + slopes.relevance)
    rows = statistics.sums * np.sqrt(weights / weights.sum() / ((statistics.sums**2).sum(1) + 2**12))[:, None]
    centre, *nuisance = slopes.directions * slopes.units[:, None] / 2**30
    centred = rows.ravel() - centre
    left = (centred - nuisance @ centred @ nuisance).reshape(rows.shape)
    remainder = np.sqrt(centred @ centred - ((nuisance @ centred) ** 2).sum())
    expected = [[np.linalg.norm(side.sum(0)), remainder] for side in (rows, left)]
    assert np.array(lengths(statistics)) == pytest.approx(np.array(expected), rel=0.03)


def test_a_resonant_microphone_raises_everyones_common_mode(voices):
    peaks = np.array([np.r_[signal.iirpeak(hertz, 12, RATE)] for hertz in (700, 1900, 4300)])
    for clips in voices.values():
        plain = np.concatenate(clips)
        ringing = plain / 16 + sum(signal.sosfilt(peak[None], plain) for peak in peaks)
        before, after = (np.array(lengths(statistics_of(audio.astype(np.int16)))) for audio in (plain, ringing))
        assert (after[:, 0] > before[:, 0]).all()
