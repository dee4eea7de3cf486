"""The one calibration of a rule: the thresholds that keep the guest rate, and the scale of log odds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
from scipy.optimize import minimize

from locutor.device.arrays import Floats
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration
from locutor.trainer.rule.households import ALL, Households, Trials, households
from locutor.trainer.rule.learning import ONE_UNIT
from locutor.trainer.rule.measuring import Measured
from locutor.trainer.run import Run

OCTAVES = np.log2(CURVE_ARGUMENTS)
# By the number of speakers. The more there are, the better the runner-up stands for a guest in that home.
RIVAL_WEIGHTS = {1: 0, 2: 0.6, 4: 0.6, 8: 0.6, 16: 0.7, 32: 0.8}
WORST_KIND = 1.4  # Times the guest rate, in homes of several people.
MEASURABLE_TRIALS = 200


def calibrate(learnt: Calibration, homes: Sequence[Measured], run: Run) -> Calibration:
    """On the homes of people whom `learnt` has never heard."""
    rate, sizes = learnt.guest_rate, list(households(learnt, homes))
    limits, excesses = [], []
    for each in sizes:
        guests = _scores(each.guests, each.size)
        limits.append(limit := _limit(guests, each, rate))
        excesses.append(guests[each.kinds[ALL]] - limit)
        most, worst = max((np.mean(guests[rows] > limit), kind) for kind, rows in each.kinds.items())
        run.say(f"Simulated homes of {each.size} name {np.mean(excesses[-1] > 0):.1%} of guests ({worst}: {most:.1%}).")
    margins, (slope, intercept) = _rate_margins(np.concatenate(excesses), rate), _log_odds_line(sizes[:3])
    measured = OCTAVES[: len(sizes)]
    rival, threshold = (np.interp(OCTAVES, measured, x) for x in ([RIVAL_WEIGHTS[each.size] for each in sizes], limits))
    # Each doubling of the speakers doubles the chances of a guest, except as far as their rival rises with them.
    threshold += (OCTAVES - measured[-1]).clip(0) * np.diff(margins)[-1] * (1 - rival[-1])

    outputs = learnt.network.outputs.copy()
    outputs[1, ONE_UNIT] -= np.log2(slope)  # So that a spread is a bit.
    return replace(
        learnt,
        network=learnt.network._replace(outputs=outputs),
        rival_weight=rival,
        non_speech_weight=slope,
        odds_offset=intercept,
        phrase_margin=slope * max(map(_phrase_margin, sizes, limits, repeat(rate))),
        threshold=slope * threshold + intercept,
        rate_margin=slope * margins,
    )


def _scores(trials: Trials, size: int) -> Floats:
    """In spreads, not yet in bits."""
    return np.asarray(trials.lead - RIVAL_WEIGHTS[size] * trials.rival_lead.clip(0), float)


def _limit(guests: Floats, homes: Households, rate: float) -> float:
    """The threshold for free speech.

    One person has no rival to reveal a channel that the network missed. Simulated channels are harsher than most real
    ones, so to hold that person to the worst kind would cost many owners for few guests.
    """
    kinds = homes.kinds if homes.size > 1 else {}
    rates = dict.fromkeys(kinds, WORST_KIND * rate) | {ALL: rate}
    return max(_passed_by(share, guests[homes.kinds[kind]]) for kind, share in rates.items())


def _phrase_margin(homes: Households, limit: float, rate: float) -> float:
    """How far a guest's mean must rise, for the worst kind of home with a phrase to keep the rate."""
    excess = _scores(homes.guests, homes.size) - limit
    # While the mean is below the rival, raising it also lessens what the rival costs.
    needed = np.minimum(homes.guests.lead - limit, excess / (1 - RIVAL_WEIGHTS[homes.size]))
    return max([0, *(_passed_by(rate, needed[rows]) for rows in homes.phrases.values())])


def _passed_by(share: float, scores: Floats) -> float:
    return float(np.quantile(scores, 1 - share))


def _rate_margins(excesses: Floats, guest_rate: float) -> Floats:
    """What to add to the threshold so that all guests' share falls, or rises, as the guest rate does.

    `excesses` are guests' scores above their threshold. Shares too low to measure follow an exponential tail.
    """
    lowest = min(MEASURABLE_TRIALS / len(excesses), 0.02)
    passing, rates = max(float(np.mean(excesses > 0)), 1 / len(excesses)), 1 / CURVE_ARGUMENTS
    odds = passing / (1 - passing) * (1 - guest_rate) / guest_rate  # Their ratio stays, so a rate of 1 lets all in.
    shares = odds * rates / (odds * rates + (1 - rates))
    inner, outer = np.quantile(excesses, [1 - 8 * lowest, 1 - lowest])
    tail = (outer - inner) / 3 * np.log2(lowest / shares).clip(0)
    margins = np.quantile(excesses, 1 - np.maximum(shares, lowest)) + tail
    return np.asarray(margins - np.interp(-np.log2(guest_rate), OCTAVES, margins))


def _log_odds_line(sizes: Sequence[Households]) -> tuple[float, float]:
    """The slope and intercept that make a score log2 odds against a guest, by logistic regression."""
    parts = [
        (_scores(each.owners, each.size), _scores(each.guests, each.size)[each.kinds[ALL]], np.log2(each.size))
        for each in sizes
    ]

    def loss(line: Floats) -> float:
        total = 1e-3 * float(line @ line)  # Which keeps it finite, even if no owner is ever missed.
        for owners, guests, prior in parts:
            for scores, sign in ((owners, -1), (guests, 1)):
                odds = np.log(2) * (np.exp(line[0]) * scores + line[1] - prior)
                total += np.logaddexp(0, sign * odds).sum() / max(len(odds), 1)
        return total

    log_slope, intercept = minimize(loss, np.zeros(2)).x
    return float(np.exp(log_slope)), intercept
