"""Random rooms, noises and microphones, to train against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from locutor.audio import RATE

Samples = NDArray[np.int16]
Signal = NDArray[np.float32]

ECHO_SAMPLES = RATE // 2
LOWEST_HERTZ = 200  # Gains are drawn evenly on the logarithm of the frequency plus this.


@dataclass(frozen=True)
class Channels:
    """How often, and how badly, speech is degraded. Recordings, where given, replace half of the made-up ones."""

    noises: Sequence[Samples] = ()
    rooms: Sequence[Samples] = ()  # impulse responses
    room_odds: float = 0.5
    reverberation_seconds: tuple[float, float] = (0.1, 0.9)
    echo_to_direct_db: tuple[float, float] = (-12, 6)
    colour_db: float = 7
    hiss_snr_db: tuple[float, float] = (10, 55)
    clatter_odds: float = 0.5
    clatter_snr_db: tuple[float, float] = (8, 30)

    def degrade(self, samples: Samples | Signal, random: Generator) -> Samples:
        """The same length of audio through a random room and microphone, with noise."""
        count = len(samples)
        size = 2048 * -(-(count + ECHO_SAMPLES) // 2048)  # few sizes, so that the FFT's plans are reused
        spectrum = fft.rfft(samples.astype(np.float32), size) * _colour(size, random, self.colour_db)
        if random.random() < self.room_odds:
            spectrum *= fft.rfft(self._room(random), size)
        heard = fft.irfft(spectrum)[:count]
        level = _level(heard)
        heard += _hiss(size, random)[:count] * (level / _gain(random.uniform(*self.hiss_snr_db)))
        if random.random() < self.clatter_odds:
            clatter = self.clatter(size, random)[:count]
            heard += clatter * (level / _level(clatter) / _gain(random.uniform(*self.clatter_snr_db)))
        fitted: Samples = np.rint(heard * (32000 / max(np.abs(heard).max(), 32000))).astype(np.int16)
        return fitted

    def _room(self, random: Generator) -> Signal:
        if self.rooms and random.random() < 0.5:
            response = self.rooms[random.choice(len(self.rooms))][:ECHO_SAMPLES].astype(np.float32)
        else:
            decay_db = 60 * ECHO_SAMPLES / RATE / random.uniform(*self.reverberation_seconds)
            response = random.standard_normal(ECHO_SAMPLES, np.float32) * _curve([0, -decay_db], ECHO_SAMPLES)
            response[0] = np.linalg.norm(response) / _gain(random.uniform(*self.echo_to_direct_db))
        return response / max(float(np.linalg.norm(response)), 1e-9)

    def clatter(self, size: int, random: Generator) -> Signal:
        """Noise that comes and goes."""
        if self.noises and random.random() < 0.5:
            noise = self.noises[random.choice(len(self.noises))]
            return noise[(random.integers(len(noise)) + np.arange(size)) % len(noise)].astype(np.float32)
        changes = 1 + round(size / RATE * random.uniform(2, 30))
        return _hiss(size, random, bumps=30) * _curve(random.normal(0, 9, changes), size)


def _hiss(size: int, random: Generator, bumps: int = 7) -> Signal:
    """Steady noise of a random colour, at a level of 1."""
    white = random.standard_normal(size + 2, np.float32).view(np.complex64)
    white[: 20 * size // RATE] = 0
    noise: Signal = fft.irfft(white * _colour(size, random, 10, bumps, tilt_db=random.uniform(-40, 0)))
    return noise / _level(noise)


def _colour(size: int, random: Generator, most_db: float, bumps: int = 7, tilt_db: float = 0) -> Signal:
    """A smooth random gain for each bin of a spectrum."""
    hertz = np.geomspace(LOWEST_HERTZ, LOWEST_HERTZ + RATE / 2, bumps) - LOWEST_HERTZ
    gains_db = random.uniform(-most_db, most_db, bumps) + np.linspace(0, tilt_db, bumps)
    return _curve(gains_db, size // 2 + 1, hertz / hertz[-1])


def _curve(
    gains_db: Sequence[float] | NDArray[np.float64], count: int, places: NDArray[np.float64] | None = None
) -> Signal:
    """`count` gains through these, which stand at `places` from 0 to 1, or evenly."""
    places = np.linspace(0, 1, len(gains_db)) if places is None else places
    line_db = np.interp(np.arange(count), places * count, gains_db).astype(np.float32)
    gains: Signal = np.exp(line_db * np.float32(np.log(10) / 20))
    return gains


def _gain(decibels: float) -> float:
    return 10 ** (decibels / 20)


def _level(signal: Signal) -> float:
    return max(float(np.sqrt(np.mean(signal * signal))), 1e-9)
