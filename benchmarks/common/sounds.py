"""Machines and instruments, made by other means than the word trainer's own noises."""

import numpy as np
from scipy import signal

from locutor.audio import RATE


def beep(t, random):
    return np.sin(2 * np.pi * 2 ** random.uniform(7.5, 12) * t)


def chirp(t, random):
    low, high = 2 ** random.uniform(7, 12.5, 2)
    return signal.chirp(t, low, t[-1], high, random.choice(["linear", "quadratic", "hyperbolic"]))


def buzzer(t, random):
    wave = (signal.square, signal.sawtooth)[random.integers(2)]
    return wave(2 * np.pi * 2 ** random.uniform(6.5, 11.5) * t)


def dialling(t, random):
    keys = (t / random.uniform(0.1, 0.4)).astype(int)
    rows, columns = (random.choice(hertz, keys[-1] + 1)[keys] for hertz in ([697, 770, 852, 941], [1209, 1336, 1477]))
    return np.sin(2 * np.pi * rows * t) + np.sin(2 * np.pi * columns * t)


def bell(t, random):
    hertz, decay = 2 ** random.uniform(7.5, 11), np.exp(-random.uniform(2, 8) * t)
    return decay * np.sin(2 * np.pi * hertz * t + random.uniform(1, 8) * decay * np.sin(2.8 * np.pi * hertz * t))


def pluck(t, random):
    period = int(RATE / 2 ** random.uniform(6.4, 10))
    strike = np.pad(random.normal(size=period), (0, len(t) - period))
    return signal.lfilter([1], np.r_[1, np.zeros(period - 1), -0.495, -0.495], strike)


MADE_UP = {
    "Sine beeps": beep,
    "Chirps": chirp,
    "Square and sawtooth buzzers": buzzer,
    "Dialling tones": dialling,
    "Bells": bell,
    "Plucked strings": pluck,
}


def burst(recordings):
    def cut(t, random):
        recording = recordings[random.integers(len(recordings))]
        return 1.0 * recording[random.integers(len(recording) - len(t)) :][: len(t)]

    return cut


def clips_of(make, count, random):
    """Each lasts 0.15 to 1.5 s and fades in and out. Hiss lies 25 to 60 dB down, in three of four."""
    for index in range(count):
        sound = make(np.arange(RATE * 0.15 * 10 ** random.random()) / RATE, random)
        sound *= signal.windows.tukey(len(sound), random.random() ** 4) / max(np.abs(sound).max(), 1e-9)
        hiss = sound.std() * 10 ** -random.uniform(1.25, 3) * bool(index % 4)
        yield np.int16(random.normal(np.pad(sound, RATE // 2), hiss) * 2 ** random.uniform(11, 14))
