"""The frequency responses of microphones, and of the converters and links behind them."""

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from locutor.audio import RATE
from locutor.trainer.channel.signals import Signal, colour

TAPS = 1024
HERTZ = fft.rfftfreq(TAPS, 1 / RATE).astype(np.float32)
_WINDOW = signal.get_window(("kaiser", 9), TAPS).astype(np.float32)


def timbre(random: Generator, most_db: float) -> Signal:
    """From a gentle tilt to ripples and sharp resonances."""
    broad = colour(len(HERTZ), random, most_db, int(random.integers(4, 10)))
    ripple = colour(len(HERTZ), random, most_db * random.random() ** 2, int(random.integers(12, 48)))
    return broad * ripple * _resonances(random, 2 * most_db)


def high_pass(edge_hertz: float, random: Generator) -> Signal:
    return _roll_off(np.log2(edge_hertz / np.maximum(HERTZ, 1)), random)


def low_pass(edge_hertz: float, random: Generator) -> Signal:
    return _roll_off(np.log2(np.maximum(HERTZ, 1) / edge_hertz), random, least_db_per_octave=40)


def as_taps(response: Signal) -> Signal:
    """A linear-phase filter, which delays by half of its length."""
    taps: Signal = fft.fftshift(fft.irfft(response)) * _WINDOW
    return taps


def _resonances(random: Generator, most_db: float) -> Signal:
    """The peaks and notches of a diaphragm and its housing, which mostly lie high."""
    count = random.poisson(2)
    centres, quality = RATE / 2 * random.uniform(0.2, 1, count) ** 2, 2 ** random.uniform(1, 4, count)
    shapes = 1 / (1 + (2 * quality * (HERTZ[:, None] / centres - 1)) ** 2)
    return np.asarray(10 ** (shapes @ random.uniform(-most_db, most_db, count) / 20), np.float32)


def _roll_off(octaves_beyond: Signal, random: Generator, least_db_per_octave: float = 8) -> Signal:
    """Anything from an acoustic slope to a brick wall, down to a floor."""
    slope_db = least_db_per_octave * 2 ** random.uniform(0, 6)
    loss_db = np.minimum(np.maximum(octaves_beyond, 0) * slope_db, random.uniform(25, 100))
    return (10 ** (-loss_db / 20)).astype(np.float32)
