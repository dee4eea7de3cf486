"""What devices and links do to speech: noise suppression, lossy coding, compression and cheap resampling.

Each imitates a whole family by the damage that it does, so that no one product's quirks are learnt.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from locutor.audio import RATE
from locutor.trainer.channel.signals import Signal, gain, level

Process = Callable[[Signal], Signal]
Spectra = NDArray[np.complex64]

FAINTEST = np.float32(1e-6)  # A power, in 16-bit steps.


def suppressor(random: Generator) -> Process:
    """Spectral subtraction, from a light touch to a gate that leaves only the loudest parts."""
    over, residue, smoothing = 2 ** random.uniform(0, 4), gain(-random.uniform(6, 40)), int(random.integers(1, 6))

    def suppress(spectra: Spectra) -> Spectra:
        power = uniform_filter1d(np.abs(spectra) ** 2, smoothing, axis=0).clip(FAINTEST)
        noise = uniform_filter1d(np.sort(power[::4], axis=0)[len(power) // 24], 5)
        kept: Spectra = spectra * np.maximum(1 - over * noise / power, residue)
        return kept

    return partial(_in_frames, suppress, 256)


def codec(random: Generator) -> Process:
    """Quantises each frame under its own envelope, as speech codecs do, or flatly, which leaves holes as MP3 does."""
    width, shaping, post_filter = int(random.integers(6, 32)), random.uniform(0.5, 1), max(random.uniform(-0.1, 0.1), 0)
    coarseness = gain(random.uniform(-8, 6) - 24 * (1 - shaping))

    def code(spectra: Spectra) -> Spectra:
        envelope = uniform_filter1d(np.abs(spectra) ** 2, width, axis=1).clip(FAINTEST)
        whole = envelope.mean(1, keepdims=True)
        tilt = np.log(envelope / whole)
        step = coarseness * np.sqrt(whole) * np.exp(shaping / 2 * tilt)
        levels = np.rint((spectra / step).view(np.float32)).view(np.complex64)
        coded: Spectra = levels * (step * np.exp(post_filter * tilt))
        return coded

    return partial(_in_frames, code, int(random.choice([128, 256, 512])))


def compressor(random: Generator) -> Process:
    """Automatic gain, and an amplifier that may then be overdriven."""
    power, window = random.uniform(0, 0.6), int(RATE * random.uniform(0.02, 0.4))
    headroom = gain(random.uniform(3, 24))

    def compress(heard: Signal) -> Signal:
        loudness = uniform_filter1d(heard * heard, window).clip(level(heard) ** 2 / 1000)
        even = heard * loudness ** (-power / 2)
        bent: Signal = np.tanh(even / (headroom * level(even)))
        return bent * (level(heard) / level(bent))

    return compress


def imaging(edge_hertz: float, random: Generator) -> Process:
    """A resampler's leak: the band below the edge comes back mirrored above it."""
    depth = gain(-random.uniform(10, 60))

    def leak(heard: Signal) -> Signal:
        carrier: Signal = np.cos(4 * np.pi * edge_hertz / RATE * np.arange(len(heard))).astype(np.float32)
        return heard + depth * heard * carrier

    return leak


def _in_frames(change: Callable[[Spectra], Spectra], hop: int, heard: Signal) -> Signal:
    window = np.sin(np.pi * (np.arange(2 * hop, dtype=np.float32) + 0.5) / (2 * hop))
    padded = np.pad(heard, (hop, hop + -len(heard) % hop))
    frames = fft.irfft(change(fft.rfft(sliding_window_view(padded, 2 * hop)[::hop] * window))) * window
    joined: Signal = (frames[:-1, hop:] + frames[1:, :hop]).ravel()[: len(heard)]
    return joined
