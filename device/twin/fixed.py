"""Rounding, saturation, logarithms and exact integer products."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import OCTAVE

Ints: TypeAlias = NDArray[np.integer[Any]]


def clamp(x: Ints, low: int, high: int) -> Ints:
    # `clip` is faster by the item, and slower by the call.
    return x.clip(low, high) if x.size > 1000 else np.minimum(np.maximum(x, low), high)


def saturate(x: Ints) -> Ints:
    return clamp(x, -32768, 32767)


def round_shift(x: Ints, bits: int | Ints) -> Ints:
    return (x + (1 << (bits - 1))) >> bits


def top_bit(x: Ints) -> Ints:
    """The position of the highest set bit, for 0 < x < 2**53."""
    return np.frexp(x)[1] - 1


def log2(x: Ints | int) -> Ints:
    mantissa, exponent = np.frexp(x)
    fraction = (mantissa * 512).astype(np.int32) - 256
    level: Ints = (exponent - 1) * OCTAVE + fraction + (fraction * (256 - fraction) * 89 >> 16)
    return level


def exp2(x: Ints) -> Ints:
    """2 to the power x / 256, rounded down; x < 31 * 256."""
    wide = x.astype(np.int64)
    whole, fraction = wide >> 8, wide & 255
    mantissa_q16 = 65536 + 256 * fraction - (fraction * (256 - fraction) * 88 >> 8)
    power: Ints = mantissa_q16 << 16 >> np.minimum(32 - whole, 63)
    return power


def product(left: Ints, right: Ints | NDArray[np.float64]) -> NDArray[np.int64]:
    """left @ right. Doubles hold these sums exactly, and BLAS is far faster than NumPy's integer loop."""
    return (left.astype(np.float64) @ right).astype(np.int64)


def falling_floor(levels: Ints, start: Ints, rise: int) -> Ints:
    """floor[t] = min(levels[t], floor[t - 1] + rise) along the first axis, with floor[-1] = start."""
    risen = rise * np.arange(1, len(levels) + 1, dtype=np.int32)[:, None]
    return np.minimum(np.minimum.accumulate(levels - risen), start) + risen
