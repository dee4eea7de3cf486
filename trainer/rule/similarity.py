"""The weights of a similarity's terms, and the curves that give it one scale for all lengths of speech."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from locutor.device.arrays import Float32Array, Floats
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration
from locutor.trainer.feature_search import SearchPlan, tune
from locutor.trainer.homes.simulation import CHANGES
from locutor.trainer.rule.measuring import NOISE, Measured, Term
from locutor.trainer.run import Run

CANDIDATES = 6  # Among whom a clip's speaker is to be found.
ENOUGH_HARD_CLIPS = 200
# Where the search looks: for the weights of the table, the background, the channel and the embedding, and for a
# softmax's sharpness. An encoder knows the simulated channels, which would raise its weight at a cost on real speech.
BOUNDS = np.array([(0, 0.08), (0, 4), (0, 0.8), (0, 0.5), (0, 8)])


def weigh(settings: Calibration, terms: Float32Array) -> Float32Array:
    table = settings.table_weight / (1 + settings.background_weight)
    weights = {
        Term.COSINE: 1,
        Term.CHANNEL: settings.channel_weight,
        Term.EMBEDDING: settings.embedding_weight,
        Term.TABLE: table,
        Term.BACKGROUND: table * settings.background_weight,
    }
    return terms @ np.array([weights[term] for term in Term], np.float32)


def similarities(settings: Calibration, home: Measured) -> Float32Array:
    """(clips, speakers), as `lct_similarity` gives them."""
    clip, enrolment = home.clips.frames[:, None], home.speakers.frames
    gains = _interpolate(settings.clip_gain, clip) * _interpolate(settings.enrolment_gain, enrolment)
    offsets = _interpolate(settings.clip_offset, clip) + _interpolate(settings.enrolment_offset, enrolment)
    return (weigh(settings, home.terms) * gains + offsets).astype(np.float32)


def fit_similarity(homes: Sequence[Measured], has_slopes: bool, plan: SearchPlan, run: Run) -> Calibration:
    """The weights that best tell a home's people apart, and curves that level its guests."""
    start = _duration_normalised(Calibration(table_weight=0 if has_slopes else 1), homes)
    found = tune("similarity", partial(_fitness, _closed_set_trials(start, homes)), BOUNDS, plan, run)
    settings = _with_weights(found)
    return _duration_normalised(settings if has_slopes else replace(settings, table_weight=1), homes)


def _with_weights(values: Floats) -> Calibration:
    table, background, channel, embedding, _ = values
    return Calibration(table, background, channel, embedding)


def _fitness(trials: Float32Array, values: Floats) -> float:
    """The mean log probability of the right name."""
    scores = weigh(_with_weights(values), trials)
    spread = (scores[:, 1:] - scores[:, :1]).std() + 1e-9
    return float(log_softmax(scores * (2 * values[-1] / spread), 1)[:, 0].mean())


def _closed_set_trials(settings: Calibration, homes: Sequence[Measured]) -> Float32Array:
    """(clips, candidates, terms), with the right one first.

    Within one recording the channel alone gives a speaker away, so such clips serve only where there are no others.
    """
    count = min(CANDIDATES, round(np.median([len(home.speakers.frames) for home in homes])))
    trials, hard = [], []
    for home in homes:
        if (size := len(home.speakers.frames)) >= count:
            spoken = np.flatnonzero((home.speaker != NOISE) & ~home.is_enrolment)
            places = (home.speaker[spoken, None] + np.arange(count)) % size
            gains = _interpolate(settings.enrolment_gain, home.speakers.frames)[places, None]
            trials.append((home.terms[spoken[:, None], places] * gains).astype(np.float32))
            hard.append(home.recorded_apart[spoken] | (home.kind in CHANGES))
    every, is_hard = np.concatenate(trials), np.concatenate(hard)
    return every[is_hard] if is_hard.sum() >= ENOUGH_HARD_CLIPS else every


def _duration_normalised(settings: Calibration, homes: Sequence[Measured]) -> Calibration:
    """Curves under which guests have a mean of 0 and a spread of 1 at any length, by maximum likelihood.

    Each is a power, or a multiple, of the logarithm of 1 + usual frames / frames, and so levels off for long speech.
    """
    parts = []
    for home in homes:
        clip, speaker = np.nonzero(home.guests[:, :CANDIDATES])
        plain = weigh(settings, home.terms[clip, speaker])
        parts.append(np.c_[plain, home.clips.frames[clip], home.speakers.frames[speaker]])
    guests = np.concatenate(parts)
    plain, usual = guests[:, 0], np.median(guests[:, 1:], 0)
    spread = plain.std() + 1e-6

    def shortness(frames: Floats) -> Floats:
        return np.column_stack([np.log1p(usual / frames) - np.log(2), np.ones(len(frames))])

    design = shortness(guests[:, 1:])

    def loss(values: Floats) -> tuple[float, Floats]:
        log_gains = design @ values[:3]
        scaled = plain / spread * np.exp(log_gains)
        normalised = scaled + design @ values[3:]
        gradients = np.r_[(normalised * scaled - 1) @ design, normalised @ design] / len(plain)
        return float(np.mean(normalised**2 / 2 - log_gains)), gradients

    values = minimize(loss, np.zeros(6), jac=True, bounds=[(-0.6, 0.6)] * 3 + [(-8, 8)] * 3).x
    least = np.array([settings.least_seconds, settings.least_enrolment_seconds]) * 100
    clip, enrolment, _ = shortness(np.maximum(CURVE_ARGUMENTS[:, None], least)).T
    return replace(
        settings,
        clip_gain=np.minimum(np.exp(values[0] * clip + values[2]) / spread, 511),
        enrolment_gain=np.exp(values[1] * enrolment),
        clip_offset=values[3] * clip + values[5],
        enrolment_offset=values[4] * enrolment,
    )


def _interpolate(curve: ArrayLike, frames: NDArray[np.intp]) -> Floats:
    points = np.broadcast_to(np.asarray(curve, float), CURVE_ARGUMENTS.shape)
    return np.asarray(np.interp(np.log2(frames), np.log2(CURVE_ARGUMENTS), points))
