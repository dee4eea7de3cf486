"""The weights that name the most owners while the worst kind of home keeps the guest rate, and their thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from locutor.device.arrays import Float32Array, Floats
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration
from locutor.trainer.feature_search import SearchPlan, tune
from locutor.trainer.rule.guests import CLIP_SHORTNESS_UNIT, ENROLMENT_SHORTNESS_UNIT, ONE_UNIT
from locutor.trainer.rule.households import Households, Trials
from locutor.trainer.run import Run

OCTAVES = np.log2(CURVE_ARGUMENTS)
KNOTS = (0, 1, 2, 5)  # The octaves of the number of speakers at which weights are searched for.
# Where the search looks: the guest's weight, the rival's and its margin at each knot, and then the rest of `Weights`.
# It starts in the middle, where the two weights are equal and the mean cancels. That ridge is hard to find by chance.
BOUNDS = np.repeat(
    [(0.2, 1.8), (0, 2), (-0.5, 1.5), (0.2, 1.2), (0, 2), (-2, 1), (-4, 2)], [len(KNOTS)] * 3 + [1] * 4, 0
)
NOISES_PER_OWNER = 10  # A room makes far more noises than its people make requests.
MEASURABLE_TRIALS = 200
ENOUGH_OTHER_RECORDINGS = 500  # Trials, for the odds to rest on them alone.
STEEPEST = 16  # Bits for a spread.


@dataclass(frozen=True)
class Weights:
    guest: Floats  # These three are curves.
    rival: Floats
    rival_margin: Floats
    spread_power: float  # How far to trust the predicted spread.
    non_speech: float
    clip_shortness: float  # These two add to log2 of the spread. Owners can afford more caution after much speech.
    enrolment_shortness: float

    @classmethod
    def of(cls, values: Floats, sizes: int) -> "Weights":
        """The curves stay level after the last of so many sizes."""
        octaves = np.minimum(OCTAVES, sizes - 1)
        guest, rival, margin = (np.interp(octaves, KNOTS, knots) for knots in values[:-4].reshape(3, -1))
        return cls(guest, rival, margin, *values[-4:].tolist())

    def scores(self, trials: Trials, size: int) -> Float32Array:
        """In spreads, not yet in bits."""
        guest, rival, margin = (
            float(curve[size.bit_length() - 1]) for curve in (self.guest, self.rival, self.rival_margin)
        )
        caution = self.clip_shortness * trials.clip_shortness + self.enrolment_shortness * trials.enrolment_shortness
        gain = np.exp2(trials.log_spread * -self.spread_power - caution)
        excess = ((trials.rival - trials.mean) * gain - margin).clip(0)
        costs = rival * excess + self.non_speech * trials.non_speech.clip(0)
        return np.asarray((trials.similarity - guest * trials.mean) * gain - costs)


def fit_thresholds(settings: Calibration, sizes: Sequence[Households], plan: SearchPlan, run: Run) -> Calibration:
    """`settings` has its network. Its spread comes back scaled, so that scores are log odds."""
    rate = settings.guest_rate
    weights = Weights.of(tune("decision", partial(_owners_named, sizes, rate), BOUNDS, plan, run), len(sizes))
    guests = [weights.scores(households.guests, households.size) for households in sizes]
    limits = np.array([_reported_limit(weights, *each, rate, run) for each in zip(guests, sizes, strict=True)])
    margins = _rate_margins(
        np.concatenate([scores - limit for scores, limit in zip(guests, limits, strict=True)]), rate
    )
    # Each doubling of the speakers doubles the chances of a guest, except as far as their rival rises with them.
    largest, per_octave = len(sizes) - 1, np.diff(margins)[-1]
    beyond = (OCTAVES - largest).clip(0) * per_octave * max(1 - weights.rival[largest], 0)
    slope, intercept = _log_odds_line(weights, sizes)

    outputs = settings.network.outputs * [[1], [weights.spread_power]]
    units = [ONE_UNIT, CLIP_SHORTNESS_UNIT, ENROLMENT_SHORTNESS_UNIT]
    outputs[1, units] += -np.log2(slope), weights.clip_shortness, weights.enrolment_shortness
    return replace(
        settings,
        network=settings.network._replace(outputs=outputs),
        guest_weight=weights.guest,
        rival_weight=weights.rival,
        rival_margin=slope * weights.rival_margin,
        non_speech_weight=slope * weights.non_speech,
        odds_offset=intercept,
        threshold=slope * (np.interp(OCTAVES, OCTAVES[: len(sizes)], limits) + beyond) + intercept,
        rate_margin=slope * margins,
    )


def _limits(guests: Float32Array, households: Households, guest_rate: float) -> dict[str, float]:
    """The threshold that each kind of home needs."""
    return {kind: _passed_by(guest_rate, guests[chosen]) for kind, chosen in households.kinds.items()}


def _passed_by(share: float, scores: Float32Array) -> float:
    place = len(scores) - 1 - int(share * len(scores))
    return float(np.partition(scores, place)[place])


def _share(named: NDArray[np.bool_], households: Households) -> float:
    """Of owners. Those from another recording count as much as all the rest, who have it too easy."""
    counts = np.array(households.owner_counts)
    return float(np.mean(np.bincount(households.owners_apart, named, 2)[counts > 0] / counts[counts > 0]))


def _owners_named(sizes: Sequence[Households], guest_rate: float, values: Floats) -> float:
    """Their share, less those of the guests and the noises named."""
    weights, shares = Weights.of(values, len(sizes)), []
    for households in sizes:
        guests = weights.scores(households.guests, households.size)
        limit = max(_limits(guests, households, guest_rate).values())
        owners, noises = (
            weights.scores(each, households.size) > limit for each in (households.owners, households.noises)
        )
        false_accepts = np.mean(guests > limit) + NOISES_PER_OWNER * noises.sum() / max(len(noises), 1)
        shares.append(_share(owners, households) - false_accepts)
    return float(np.average(shares, weights=np.sqrt([len(households.guests.mean) for households in sizes])))


def _reported_limit(
    weights: Weights, guests: Float32Array, households: Households, guest_rate: float, run: Run
) -> float:
    """The threshold that the worst kind of home needs."""
    owners = weights.scores(households.owners, households.size)
    worst, limit = max(_limits(guests, households, guest_rate).items(), key=lambda kind: kind[1])
    run.say(
        f"Simulated homes of {households.size}: {_share(owners > limit, households):.0%} of owners named, and"
        f" {np.mean(guests > limit):.1%} of guests. The worst kind is {worst}."
    )
    return limit


def _rate_margins(excesses: Float32Array, guest_rate: float) -> Floats:
    """What to add to the threshold so that all guests' share falls, or rises, as the guest rate does.

    `excesses` are guests' scores above their threshold. Shares too low to measure follow an exponential tail.
    """
    lowest = min(MEASURABLE_TRIALS / len(excesses), 0.02)
    shares = np.minimum(max(float(np.mean(excesses > 0)), 1 / len(excesses)) / guest_rate / CURVE_ARGUMENTS, 1)
    inner, outer = np.quantile(excesses, [1 - 8 * lowest, 1 - lowest])
    margins = np.quantile(excesses, 1 - np.maximum(shares, lowest)) + (outer - inner) / 3 * np.log2(
        lowest / shares
    ).clip(0)
    return np.asarray(margins - np.interp(-np.log2(guest_rate), OCTAVES, margins))


def _log_odds_line(weights: Weights, sizes: Sequence[Households]) -> tuple[float, float]:
    """The slope and intercept that make a score log2 odds against a guest, by logistic regression."""
    parts = []
    for households in sizes:
        owners, guests = (weights.scores(each, households.size) for each in (households.owners, households.guests))
        if households.owners_apart.sum() >= ENOUGH_OTHER_RECORDINGS:
            owners = owners[households.owners_apart]
        for scores, truth in ((owners, 1), (guests, 0)):
            share = len(guests) / max(len(scores), 1)
            parts.append(np.broadcast_arrays(scores, truth, share, np.log2(households.size)))
    scores, truth, shares, prior = np.concatenate(parts, 1)
    shares /= shares.sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        odds = np.log(2) * (line[0] * scores + line[1] - prior)
        gradients = np.log(2) * shares * (expit(odds) - truth)
        return shares @ np.logaddexp(0, np.where(truth, -odds, odds)), np.array([gradients @ scores, gradients.sum()])

    slope, intercept = minimize(loss, [1, 0], jac=True, bounds=[(1 / STEEPEST, STEEPEST), (-32, 32)]).x
    return slope, intercept
