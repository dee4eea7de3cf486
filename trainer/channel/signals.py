"""Levels, gain curves and noise: what the parts of a channel are made of."""

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from locutor.audio import RATE
from locutor.device.arrays import Samples

Signal = NDArray[np.float32]

LOWEST_HERTZ = 200  # Gains are drawn evenly on the logarithm of the frequency plus this.


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def log_uniform(span: tuple[float, float], random: Generator) -> float:
    return float(np.exp(random.uniform(*np.log(span))))


def level(signal: Signal) -> float:
    return max(float(np.sqrt(np.einsum("i,i", signal, signal) / max(len(signal), 1))), 1e-9)


def gain_curve(gains_db: ArrayLike, count: int, places: NDArray[np.float64] | None = None) -> Signal:
    """`count` gains through these, which stand at `places` from 0 to 1, or evenly."""
    places = np.linspace(0, 1, np.size(gains_db)) if places is None else places
    line_db = np.interp(np.arange(count), places * count, np.asarray(gains_db, float)).astype(np.float32)
    gains: Signal = np.exp(line_db * np.float32(np.log(10) / 20))
    return gains


def colour(bins: int, random: Generator, most_db: float, bumps: int = 7, tilt_db: float = 0) -> Signal:
    """A smooth random gain for each bin of a spectrum."""
    hertz = np.geomspace(LOWEST_HERTZ, LOWEST_HERTZ + RATE / 2, bumps) - LOWEST_HERTZ
    gains_db = random.uniform(-most_db, most_db, bumps) + np.linspace(0, tilt_db, bumps)
    return gain_curve(gains_db, bins, hertz / hertz[-1])


def hiss(size: int, random: Generator, bumps: int = 7, steepest_db: float = 40) -> Signal:
    """Steady noise of a random colour, at a level of 1. It loops without a seam."""
    white = random.standard_normal(size + 2, np.float32).view(np.complex64)
    white[: 20 * size // RATE] = 0
    noise: Signal = fft.irfft(white * colour(len(white), random, 10, bumps, random.uniform(-steepest_db, 0)))
    return noise / level(noise)


def hum(size: int, random: Generator) -> Signal:
    """The harmonics of a motor or of the mains, at a level of 1."""
    lines, spacing = np.zeros(size // 2 + 1, np.complex64), round(random.uniform(45, 400) * size / RATE)
    lines[spacing::spacing] = random.standard_normal(2 * len(lines[spacing::spacing]), np.float32).view(np.complex64)
    noise: Signal = fft.irfft(lines * colour(len(lines), random, 10, tilt_db=random.uniform(-60, -10)))
    return noise / level(noise)


def excerpt(noise: NDArray[np.number], count: int, random: Generator) -> Signal:
    """From a random place, round and round."""
    start = random.integers(len(noise))
    return np.resize(np.concatenate([noise[start:][:count], noise[: min(start, count)]]), count).astype(np.float32)


def at_pace(samples: Samples | Signal, pace: float) -> Samples:
    """Sped up or slowed down, which moves pitch and formants together."""
    paced = samples if pace == 1 else soxr.resample(samples.astype(np.float32), RATE * pace, RATE, "MQ")
    return np.rint(paced).clip(-32767, 32767).astype(np.int16)
