"""The one calibration of a rule: thresholds at which the worst kinds of home keep the guest rate, and log odds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from locutor.device.arrays import Floats
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration
from locutor.trainer.rule.households import Households, Trials, households
from locutor.trainer.rule.learning import ONE_UNIT, PHRASE_UNIT
from locutor.trainer.rule.measuring import Measured
from locutor.trainer.run import Run

OCTAVES = np.log2(CURVE_ARGUMENTS)
# The guest's weight and the rival's. More of either is surer in a shared channel, and blurs the score elsewhere.
WEIGHTS = np.array([*product(np.linspace(0.8, 1.6, 9), np.linspace(0, 1.2, 7))])
MEASURABLE_TRIALS = 200


def calibrate(learnt: Calibration, homes: Sequence[Measured], run: Run) -> Calibration:
    """On the homes of people whom `learnt` has never heard."""
    rate, sizes = learnt.guest_rate, list(households(learnt, homes))
    weights = np.array([_best_weights(each, rate) for each in sizes])
    limits, excesses, caution = [], [], 1.0
    for each, chosen in zip(sizes, weights, strict=True):
        guests = _scores(each.guests, *chosen)
        limits.append(limit := _limit(guests, each.kinds, rate))
        excesses.append(guests[each.kinds["all"]] - limit)
        if each.phrases and limit > 0:
            caution = max(caution, _limit(guests, each.phrases, rate) / limit)
        _, worst = max((np.mean(guests[rows] > limit), kind) for kind, rows in each.kinds.items())
        run.say(f"Simulated homes of {each.size} name {np.mean(excesses[-1] > 0):.1%} of guests, most of all: {worst}.")
    margins, (slope, intercept) = _rate_margins(np.concatenate(excesses), rate), _log_odds_line(sizes, weights)
    guest, rival, threshold = (np.interp(OCTAVES, OCTAVES[: len(sizes)], curve) for curve in (*weights.T, limits))
    # Each doubling of the speakers doubles the chances of a guest, except as far as their rival rises with them.
    threshold += (OCTAVES + 1 - len(sizes)).clip(0) * np.diff(margins)[-1] * max(1 - rival[-1], 0)

    outputs = learnt.network.outputs.copy()
    outputs[1, [ONE_UNIT, PHRASE_UNIT]] += np.log2([1 / slope, caution])  # These widen the guests' spread.
    return replace(
        learnt,
        network=learnt.network._replace(outputs=outputs),
        guest_weight=guest,
        rival_weight=rival,
        non_speech_weight=slope,
        odds_offset=intercept,
        threshold=slope * threshold + intercept,
        rate_margin=slope * margins,
    )


def _scores(trials: Trials, guest_weight: float, rival_weight: float) -> Floats:
    """In spreads, not yet in bits."""
    lead = trials.similarity - guest_weight * trials.mean - rival_weight * (trials.rival - trials.mean).clip(0)
    return np.asarray(lead * np.exp2(-trials.log_spread))


def _limit(guests: Floats, kinds: dict[str, NDArray[np.intp]], rate: float) -> float:
    """The threshold that the worst kind of home needs."""
    return max(float(np.quantile(guests[rows], 1 - rate)) for rows in kinds.values())


def _best_weights(homes: Households, rate: float) -> Floats:
    """Those that name the most owners. The worst kind makes that share jagged, so a quadratic is fitted to it."""

    def named(weights: Floats) -> int:
        limit = _limit(_scores(homes.guests, *weights), homes.kinds, rate)
        return int(np.sum(_scores(homes.owners, *weights) > limit))

    powers = np.polynomial.polynomial.polyvander2d(WEIGHTS[:, 0], WEIGHTS[:, 1], [2, 2])
    smooth = powers @ np.linalg.lstsq(powers, [*map(named, WEIGHTS)], rcond=None)[0]
    return np.asarray(WEIGHTS[smooth.round(3).argmax()])


def _rate_margins(excesses: Floats, guest_rate: float) -> Floats:
    """What to add to the threshold so that all guests' share falls, or rises, as the guest rate does.

    `excesses` are guests' scores above their threshold. Shares too low to measure follow an exponential tail.
    """
    lowest = min(MEASURABLE_TRIALS / len(excesses), 0.02)
    shares = np.minimum(max(float(np.mean(excesses > 0)), 1 / len(excesses)) / guest_rate / CURVE_ARGUMENTS, 1)
    inner, outer = np.quantile(excesses, [1 - 8 * lowest, 1 - lowest])
    tail = (outer - inner) / 3 * np.log2(lowest / shares).clip(0)
    margins = np.quantile(excesses, 1 - np.maximum(shares, lowest)) + tail
    return np.asarray(margins - np.interp(-np.log2(guest_rate), OCTAVES, margins))


def _log_odds_line(sizes: Sequence[Households], weights: Floats) -> tuple[float, float]:
    """The slope and intercept that make a score log2 odds against a guest, by logistic regression."""
    parts = [
        (_scores(each.owners, *chosen), _scores(each.guests, *chosen)[each.kinds["all"]], np.log2(each.size))
        for each, chosen in zip(sizes[:3], weights, strict=False)
    ]

    def loss(line: Floats) -> float:
        total = 1e-3 * float(line @ line)  # Which keeps it finite, even if no owner is ever missed.
        for owners, guests, prior in parts:
            for scores, sign in ((owners, -1), (guests, 1)):
                odds = np.log(2) * (np.exp(line[0]) * scores.astype(float) + line[1] - prior)
                total += np.logaddexp(0, sign * odds).sum() / max(len(odds), 1)
        return total

    log_slope, intercept = minimize(loss, np.zeros(2)).x
    return float(np.exp(log_slope)), intercept
