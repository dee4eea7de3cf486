"""The learnt numbers that turn similarities into log odds, a threshold and a confidence."""

import numpy as np

from locutor.device.constants import CURVE_POINTS, OCTAVE
from locutor.device.rule import MILLION, Rule
from locutor.device.twin.fixed import Ints, clamp, exp2, log2


def _interpolate_log(curve: Ints, log_argument: Ints) -> Ints:
    at = clamp(log_argument, 0, (CURVE_POINTS - 1) * OCTAVE - 1)
    below, above = curve[at >> 8].astype(np.int64), curve[(at >> 8) + 1]
    value: Ints = below + ((above - below) * (at & 255) >> 8)
    return value


def interpolate(curve: Ints, argument: Ints | int) -> Ints:
    return _interpolate_log(curve, log2(argument))


def threshold(rule: Rule, guests_per_million: int, speakers: int) -> int:
    if guests_per_million == MILLION:
        return -(2**31)
    rarity = log2(MILLION) - log2(guests_per_million)
    return int(interpolate(rule.threshold, speakers) + _interpolate_log(rule.rate_margin, rarity))


def odds(scores: Ints) -> Ints:
    limited = clamp(scores, -16 * OCTAVE, 31 * OCTAVE)
    whole = limited >> 8
    odds_q16: Ints = exp2(16 * OCTAVE + (limited & 255)) << np.maximum(whole, 0) >> np.maximum(-whole, 0)
    return odds_q16


def share_q15(part: int, whole: int) -> int:
    excess = max(whole.bit_length() - 16, 0)
    return min((part >> excess << 15) // (whole >> excess), 32767)
