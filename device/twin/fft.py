"""The 16-bit FFT. Frames lie along the last axis, and real and imaginary parts along the first."""

import numpy as np

from locutor.device.constants import BINS, FRAME, SPLIT_TWIDDLES, STAGE_TWIDDLES, WINDOW
from locutor.device.twin.fixed import Ints

_WINDOW = WINDOW.astype(np.int32)[:, None]
_SPLIT = SPLIT_TWIDDLES.T.astype(np.int32)[..., None]
_STAGES = {n: table.transpose(2, 0, 1).astype(np.int32)[..., None, None] for n, table in STAGE_TWIDDLES.items()}


def _rotate(out: Ints, z: Ints, twiddle: Ints) -> None:
    """Half of z, turned clockwise."""
    turned = z.astype(np.int32)
    crossed = turned * twiddle[1]
    turned *= twiddle[0]
    turned[0] += crossed[1]
    turned[1] -= crossed[0]
    turned += 0x8000
    turned >>= 16
    out[...] = turned


def _butterfly(z: Ints) -> Ints:
    """A 4-point transform along the second axis."""
    (total, odd_total), (gap, odd_gap) = ((z[:, :2] + z[:, 2:]).swapaxes(0, 1), (z[:, :2] - z[:, 2:]).swapaxes(0, 1))
    odd_gap[0] *= -1
    out = np.empty(z.shape, np.int16)
    np.add(total, odd_total, out=out[:, 0])
    np.add(gap, odd_gap[::-1], out=out[:, 1])
    np.subtract(total, odd_total, out=out[:, 2])
    np.subtract(gap, odd_gap[::-1], out=out[:, 3])
    return out


def _join(z: Ints, length: int) -> Ints:
    """Transforms of `length` bins -> a quarter as many, four times as long."""
    branches = z.reshape(2, length, 4, -1, z.shape[-1]).swapaxes(1, 2)
    turned = np.empty(branches.shape, np.int16)
    np.right_shift(branches[:, 0], 1, out=turned[:, 0])
    _rotate(turned[:, 1:], branches[:, 1:], _STAGES[length])
    return _butterfly(turned)


def _split(z: Ints) -> Ints:
    half = BINS // 2
    low, high = z[:, 1 : half + 1], z[:, : half - 1 : -1] * np.array([1, -1], np.int16)[:, None, None]
    even, odd = (low + high) >> 1, np.empty(low.shape, np.int16)
    _rotate(odd, low - high, _SPLIT)
    odd[0] *= -1
    bins = np.zeros(z.shape, np.int16)
    np.subtract(even, odd[::-1], out=bins[:, : half - 1 : -1])
    np.add(even, odd[::-1], out=bins[:, 1 : half + 1])
    return bins


def transform(frames: Ints, shift: Ints) -> Ints:
    """(400, frames) samples and each frame's shift -> (2, 256, frames) bins."""
    count = frames.shape[1]
    z = np.zeros((2, BINS, count), np.int16)
    windowed = frames.copy()
    windowed *= _WINDOW
    windowed += 1 << (shift - 1)
    windowed >>= shift
    z[:, : FRAME // 2] = windowed.reshape(-1, 2, count).swapaxes(0, 1)
    bins = _butterfly(z.reshape(2, 4, -1, count))
    for length in _STAGES:
        bins = _join(bins, length)
    return _split(bins.reshape(2, BINS, count))
