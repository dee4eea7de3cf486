"""Learns to foresee a guest's similarity, its mean and its spread, from what a clip and an enrolment show.

Only guests teach it. A corpus's owners have a microphone each, and would teach it that a matching one proves identity.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from locutor.device.rule import Probe
from locutor.trainer.rule.measuring import Measured, Singles

SPEAKERS, CLIPS = 6, 16  # Of each home. Its channel says no more through more of them.
MEAN_PENALTY, SPREAD_PENALTY = 0.03, 0.3  # On the squared weights, against the loss of one home.
TAIL, TAIL_SOFTNESS = 0.04, 0.04  # The spread is the distance to where this share of guests lies beyond.
STEPS = 150


@dataclass(frozen=True)
class Examples:
    """Homes in arrays of one shape. The inputs are centred, but for the last, which is 1."""

    speakers: Singles  # (homes, SPEAKERS, inputs)
    clips: Singles  # (homes, CLIPS, inputs)
    similarities: Singles  # (homes, CLIPS, SPEAKERS), as is the next.
    guests: Singles
    centre: Singles

    @classmethod
    def of(cls, homes: Sequence[Measured], similarities: Sequence[Singles]) -> "Examples":
        def stacked(arrays: Sequence[NDArray[np.generic]], *shape: int) -> Singles:
            whole = np.zeros((len(arrays), *shape), np.float32)
            for block, array in zip(whole, arrays, strict=True):
                block[: len(array), : array.shape[1]] = array[: shape[0], : shape[1]]
            return whole

        centre = np.mean([home.speakers.inputs.mean(0) for home in homes], 0)
        centre[-1] = 0
        return cls(
            stacked([home.speakers.inputs - centre for home in homes], SPEAKERS, len(centre)),
            stacked([home.clips.inputs - centre for home in homes], CLIPS, len(centre)),
            stacked(similarities, CLIPS, SPEAKERS),
            stacked([home.guests for home in homes], CLIPS, SPEAKERS),
            centre,
        )

    def part(self, chosen: NDArray[np.bool_]) -> "Examples":
        arrays = self.speakers, self.clips, self.similarities, self.guests
        speakers, clips, similarities, guests = (array[chosen] for array in arrays)
        return Examples(speakers, clips, similarities, guests, self.centre)


def foresee(probes: Singles, clips: Singles, speakers: Singles) -> tuple[Singles, Singles]:
    """The (..., clips, speakers) mean of a guest's similarity and log2 of its spread, as decision.c has them."""
    clip, speaker = clips @ probes.T, (speakers @ probes.T).swapaxes(-1, -2)
    shared = clip[..., Probe.FIRST_TRAIT :].clip(0) @ speaker[..., Probe.FIRST_TRAIT :, :].clip(0)
    mean = shared + clip[..., Probe.CLIP_MEAN, None] + speaker[..., None, Probe.SPEAKER_MEAN, :]
    return mean, clip[..., Probe.CLIP_SPREAD, None] + speaker[..., None, Probe.SPEAKER_SPREAD, :]


def fit_guests(examples: Examples, rows: int, random: Generator) -> Singles:
    """(rows, inputs): the probes of the mean, the spread and the traits. The others are 0."""
    probes = np.zeros((rows, len(examples.centre)), np.float32)
    means = [Probe.CLIP_MEAN, Probe.SPEAKER_MEAN, *range(Probe.FIRST_TRAIT, rows)]
    probes[means] = _fit_mean(examples, len(means), random)
    residuals = examples.similarities - foresee(probes, examples.clips, examples.speakers)[0]
    probes[[Probe.CLIP_SPREAD, Probe.SPEAKER_SPREAD]] = _fit_spread(examples, residuals)
    probes[:, -1] -= probes @ examples.centre
    return probes


def _fit_mean(examples: Examples, rows: int, random: Generator) -> Singles:
    """Each pair is to predict the home's other pairs. Its own similarity would teach voices along with the channel."""
    guests, known = examples.guests, examples.similarities * examples.guests
    totals, counts = (np.array([part.sum(axis, keepdims=True) - part for axis in (1, 2)]) for part in (known, guests))
    targets = (totals / counts.clip(1)).sum(0) / np.sign(counts).sum(0).clip(1)
    shares = guests / guests.sum()

    def loss(clip: Singles, speaker: Singles) -> tuple[float, Singles, Singles]:
        clip_traits, speaker_traits = clip[..., 2:].clip(0), speaker[..., 2:].clip(0)
        errors = clip_traits @ speaker_traits.swapaxes(1, 2) + clip[..., :1] + speaker[:, None, :, 1] - targets
        slopes, by_clip, by_speaker = 2 * shares * errors, np.zeros_like(clip), np.zeros_like(speaker)
        by_clip[..., 0], by_clip[..., 2:] = slopes.sum(2), slopes @ speaker_traits * (clip_traits > 0)
        by_speaker[..., 1], by_speaker[..., 2:] = (
            slopes.sum(1),
            slopes.swapaxes(1, 2) @ clip_traits * (speaker_traits > 0),
        )
        return float(np.sum(shares * errors**2, dtype=float)), by_clip, by_speaker

    return _descend(loss, random.normal(0, 0.2, (rows, len(examples.centre))), examples, MEAN_PENALTY)


def _fit_spread(examples: Examples, residuals: Singles) -> Singles:
    """Quantile regression, since the tail is what lets guests in."""
    shares = examples.guests / examples.guests.sum() / TAIL

    def loss(clip: Singles, speaker: Singles) -> tuple[float, Singles, Singles]:
        spread = np.exp2((clip[..., :1] + speaker[:, None, :, 1]).clip(-6, 6))
        beyond = (residuals - spread) / TAIL_SOFTNESS
        slopes = shares * (TAIL - expit(beyond)) * spread * np.float32(np.log(2))
        by_clip, by_speaker = np.zeros_like(clip), np.zeros_like(speaker)
        by_clip[..., 0], by_speaker[..., 1] = slopes.sum(2), slopes.sum(1)
        pinball = shares * (np.logaddexp(0, beyond) - TAIL * beyond) * TAIL_SOFTNESS
        return float(np.sum(pinball, dtype=float)), by_clip, by_speaker

    return _descend(loss, np.zeros((2, len(examples.centre))), examples, SPREAD_PENALTY)


def _descend(
    loss: Callable[[Singles, Singles], tuple[float, Singles, Singles]],
    start: NDArray[np.float64],
    examples: Examples,
    penalty: float,
) -> Singles:
    """The probes that minimise `loss`, which takes their values on both sides and gives its slopes by those."""
    sides = [side.reshape(-1, side.shape[2]) for side in (examples.clips, examples.speakers)]
    # The optimiser sees the inputs at about one size. The bias is all but free.
    scale = np.r_[np.full(start.shape[1] - 1, 8), 0.5].astype(np.float32)
    penalties = np.r_[np.ones(start.shape[1] - 1), 0.01] * penalty / len(examples.guests)

    def whole_loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        probes = flat.reshape(start.shape).astype(np.float32) * scale
        clip, speaker = ((side @ probes.T).reshape(len(examples.guests), -1, len(probes)) for side in sides)
        value, *slopes = loss(clip, speaker)
        by_probes = sum(slope.reshape(len(side), -1).T @ side for slope, side in zip(slopes, sides, strict=True))
        return value + float(np.sum(penalties * probes**2)), ((by_probes + 2 * penalties * probes) * scale).ravel()

    found = minimize(whole_loss, (start / scale).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    probes: Singles = found.reshape(start.shape).astype(np.float32) * scale
    return probes
