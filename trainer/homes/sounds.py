"""Sounds that are no speech, and must get no name."""

import numpy as np
from numpy.random import Generator

from locutor.audio import RATE
from locutor.trainer.channel import Channels
from locutor.trainer.channel.signals import Signal, level

LEVEL = 2000


def non_speech(channels: Channels, random: Generator) -> Signal:
    """One to four seconds, between two silences."""
    size = 2 * round(RATE / 2 * random.uniform(1, 4))
    sound = _notes(size, random) if random.random() < 0.25 else channels.clatter(size, random)
    return np.pad(sound * (LEVEL / level(sound)), RATE // 2)


def _notes(size: int, random: Generator) -> Signal:
    """From a beep to chords, struck or held."""
    sound, partials = np.zeros(size, np.float32), np.arange(1, random.integers(2, 12), dtype=np.float32)[:, None]
    loudness, decay = random.random(partials.shape) * partials ** -random.uniform(0, 2), 8 * random.random() ** 2
    for _ in range(random.integers(1, 16)):
        start, hertz = int(random.integers(size - RATE // 10)), 2 ** random.uniform(6, 11.5)
        seconds = np.arange(min(size - start, round(RATE * random.uniform(0.1, 1))), dtype=np.float32) / RATE
        audible = (loudness * (partials * hertz < RATE / 2)).astype(np.float32)
        note = (audible * np.sin(np.float32(2 * np.pi * hertz) * partials * seconds)).sum(0)
        sound[start : start + len(seconds)] += note * np.exp(-decay * seconds)
    return sound
