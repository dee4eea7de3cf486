"""Raw scores -> log odds and thresholds, so that one guest rate holds for all lengths of clip and enrolment."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit, ndtri

from locutor.device import Model
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration, quantize_rule
from locutor.trainer.corpus import Corpus
from locutor.trainer.run import Run
from locutor.trainer.trials import Trials, trials_of_every_length

Floats = NDArray[np.float64]

RAW_GAIN = 64  # with which a model's scores are read before it has a calibration
TAIL = 0.02  # The share of guests' scores whose lower edge is held level across lengths.
MEASURABLE_PAIRS = 4  # A rate is read off the trials if this many pairs of speakers would pass at it.
MAX_SLOPE, MAX_GAIN, MAX_OFFSET = 12, 500, 64


def calibrated(model: Model, corpus: Corpus, run: Run, settings: Calibration | None = None) -> Model:
    """`model` with a rule fitted to the corpus. `settings` gives the fields that are not curves."""
    settings = replace(settings or Calibration(), clip_gain=RAW_GAIN)
    trials = trials_of_every_length(replace(model, rule=quantize_rule(settings)), corpus, run)
    raw = [replace(cell, scores=cell.scores / RAW_GAIN) for cell in trials]
    return replace(model, rule=quantize_rule(fit(raw, settings)))


def fit(trials: Sequence[Trials], settings: Calibration) -> Calibration:
    """The curves of `settings`, from raw scores at several lengths. Beyond those lengths they stay level."""
    clip = _knots([cell.clip_frames for cell in trials])
    enrolment = _knots([cell.enrolment_frames for cell in trials])

    def split(values: Floats) -> tuple[Floats, Floats]:
        """A value for each of the trials -> the two curves whose sum comes closest."""
        design = np.hstack([clip[0], enrolment[0]])
        heights = np.linalg.lstsq(design, values - values.mean(), rcond=None)[0]
        of_clip, of_enrolment = np.split(heights, [clip[0].shape[1]])
        return clip[1] @ of_clip + values.mean(), enrolment[1] @ of_enrolment

    def at(cell: Trials, curves: tuple[Floats, Floats]) -> tuple[float, float]:
        return _follow(curves[0], cell.clip_frames), _follow(curves[1], cell.enrolment_frames)

    middle, edge = np.array([np.quantile(cell.scores[~cell.own], [0.5, 1 - TAIL]) for cell in trials]).T
    log_gains = split(-np.log(np.maximum(edge - middle, 0.01)))
    gains = np.exp(log_gains[0]), np.exp(log_gains[1].clip(-2, 2))
    gain = np.array([np.prod(at(cell, gains)) for cell in trials])
    offsets = split(-edge * gain)
    levelled = [cell.scores * g + sum(at(cell, offsets)) for cell, g in zip(trials, gain, strict=True)]
    own = np.concatenate([scores[cell.own] for scores, cell in zip(levelled, trials, strict=True)])
    others = np.concatenate([scores[~cell.own] for scores, cell in zip(levelled, trials, strict=True)])
    # Trials that a threshold parts without error would ask for more than the rule's integers hold.
    steepest = min(MAX_SLOPE, MAX_GAIN / gains[0].max(), MAX_OFFSET / max(np.abs(offsets).max(), 1))
    slope, intercept = log_odds_line(own, others, steepest)
    speakers = max(cell.scores.shape[1] for cell in trials)
    return replace(
        settings,
        clip_gain=gains[0] * slope,
        clip_offset=offsets[0] * slope + intercept,
        enrolment_gain=gains[1],
        enrolment_offset=offsets[1] * slope,
        threshold=(thresholds(others, speakers) + margin_for_few(own, others, speakers)) * slope + intercept,
    )


def log_odds_line(own: Floats, others: Floats, steepest: float) -> tuple[float, float]:
    """The slope and intercept that turn scores into log2 odds at even priors, by logistic regression."""
    scores = np.r_[own, others]
    truth = np.arange(len(scores)) < len(own)
    weights = np.where(truth, 1 / len(own), 1 / len(others))

    def loss(line: Floats) -> tuple[float, Floats]:
        odds = np.log(2) * (line[0] * scores + line[1])
        slopes = np.log(2) * weights * (expit(odds) - truth)
        return weights @ np.logaddexp(0, np.where(truth, -odds, odds)), np.array([slopes @ scores, slopes.sum()])

    slope, intercept = minimize(loss, [steepest / 2, 0], jac=True, bounds=[(steepest / 16, steepest), (-32, 32)]).x
    return slope, intercept


def thresholds(others: Floats, speakers: int) -> Floats:
    """The score that one guest in 2**i passes against one speaker, for each point i of a curve.

    Rates too low to measure follow a normal tail.
    """
    rates = 1 / CURVE_ARGUMENTS
    lowest = min(MEASURABLE_PAIRS / (speakers * max(speakers - 1, 1)), 0.25)
    inner, outer = np.quantile(others, [1 - 2 * lowest, 1 - lowest / 2])
    spread = (outer - inner) / (ndtri(2 * lowest) - ndtri(lowest / 2))
    measured = np.quantile(others, 1 - np.maximum(rates, lowest))
    beyond = ndtri(lowest) - ndtri(np.minimum(rates, lowest))
    curve: Floats = measured + spread * beyond
    return curve


def margin_for_few(own: Floats, others: Floats, speakers: int) -> float:
    """Strangers score higher than the speakers whom a model learnt to part, the more so the fewer those were."""
    typical, (middle, top) = np.median(own), np.quantile(others, [0.5, 1 - TAIL])
    return float(max(min(2 * (typical - middle) / speakers, typical - top), 0))


def _knots(frames: Sequence[float]) -> tuple[Floats, Floats]:
    """How heights at these lengths' nearest octaves make the values at the lengths, and at a curve's points."""
    octaves = np.unique(np.rint(np.log2(frames)))
    if len(octaves) > 1:
        octaves[[0, -1]] = np.floor(np.log2(min(frames))), np.ceil(np.log2(max(frames)))

    def basis(lengths: ArrayLike) -> Floats:
        return np.stack([np.interp(np.log2(lengths), octaves, unit) for unit in np.eye(len(octaves))], axis=1)

    return basis(frames), basis(CURVE_ARGUMENTS)


def _follow(curve: Floats, frames: float) -> float:
    return float(np.interp(np.log2(frames), np.log2(CURVE_ARGUMENTS), curve))
