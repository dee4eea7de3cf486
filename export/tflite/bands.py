"""PCM -> the level of each band, with steady noise and echo taken out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    BINS,
    BLOCK,
    ENERGY_BITS,
    FRAME,
    HOP,
    NOISE_BLOCK,
    NOISE_ORIGIN,
    NOISE_STEP_BITS,
    NOISE_STEPS,
    OCTAVE,
    WINDOW,
)
from locutor.device.front_end import Bands
from locutor.export.tflite.frames import chosen, falling_floor
from locutor.export.tflite.graph import Tensor

_WEIGHT_ONE = 2**14
_FFT_GAIN = 1 / 8  # The 16-bit FFT halves at three of its stages...
_FFT_NOISE = 2.7  # ...and its rounding leaves about this power in each bin.
_AMPLITUDE_GAIN = 128  # The scale of the runtime's estimate of |z|.


class Levels(NamedTuple):
    bands: Tensor  # (frames of sound, bands)
    loudness: Tensor  # (frames of sound, 2): the whole frame and its voice bands, noise included.
    any_sound: Tensor  # (1, 1): 0 if every frame is blank, and the others hold blank frames instead.


def measure(settings: Bands, pcm: Tensor) -> Levels:
    frames, energy, any_sound = _frames_of_sound(pcm)
    shift = ((energy.maximum(1).log2().floor() + (2 - ENERGY_BITS)) / 2).floor()
    window = pcm.like(WINDOW) * (_FFT_GAIN / 2**16)
    bins = (frames * window).reshape(-1, 1, FRAME).apply("RFFT2D", pcm.graph.ints([1, 2 * BINS]), dtype=np.complex64)
    re, im = (bins.apply(part, dtype=np.float32) for part in ("REAL", "IMAG"))
    power = (re * re + im * im).reshape(-1, BINS + 1) + (shift * 2).exp2() * _FFT_NOISE
    strength, gain = (power.sqrt(), _AMPLITUDE_GAIN) if settings.magnitude else (power, 1)
    sums = strength.dot_rows(_weights(settings)) * (gain / _WEIGHT_ONE / 2)
    levels = sums.maximum(2.0**-30).log2(OCTAVE * (1 + settings.magnitude))
    bands = levels[:, : settings.count]
    return Levels(_subtract_noise(settings, bands), levels[:, settings.count :], any_sound)


def _frames_of_sound(pcm: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The (frames, 400) differences of samples, each frame's energy, and whether any frame is sound."""
    blocks_a_frame, blocks_a_hop = FRAME // BLOCK, HOP // BLOCK
    lead = -(-FRAME // HOP) * HOP  # Blank frames, so that the shortest audio has some.
    samples = (pcm * 32768).round()
    differences = (samples[1:] - samples[:-1]).limit(32768).pad((lead + 1, 0))
    block_count = differences.length() // BLOCK
    blocks = differences.apply("SLICE", pcm.graph.ints([0]), block_count * BLOCK).reshape(-1, BLOCK)
    starts = ((block_count - blocks_a_frame) // blocks_a_hop + 1).arange() * blocks_a_hop
    spans = starts.reshape(-1, 1) + np.arange(blocks_a_frame)
    energies = (blocks * blocks).sum(1).reshape(-1).take(spans)
    sound = energies.min(1).minimum(1)
    kept = chosen(sound)
    return blocks.take(spans.take(kept)).reshape(-1, FRAME), energies.sum(1).take(kept), sound.max(0)


def _weights(settings: Bands) -> NDArray[np.int16]:
    """A row of weights on the bins for each band, then for all bands, then for the voice bands."""
    bins, ramp = np.arange(BINS), settings.ramp / 32768
    segments = (bins >= settings.edges[:-1, None]) & (bins < settings.edges[1:, None]) & (bins > 0)
    bands = segments[:-1] * ramp + segments[1:] * (1 - ramp)
    rows = np.vstack([bands, bands.sum(0), bands[settings.voice_start : settings.voice_stop].sum(0)])
    return np.array(np.rint(np.pad(rows, [(0, 0), (0, 1)]) * _WEIGHT_ONE), np.int16)


def _subtract_noise(settings: Bands, bands: Tensor) -> Tensor:
    if not settings.noise_table.any():
        return bands
    count, frames = settings.count, bands.length()
    spans = (frames // NOISE_BLOCK + 1).arange().reshape(-1, 1) * NOISE_BLOCK + np.arange(NOISE_BLOCK)
    means = bands.take(spans.minimum(frames - 1)).sum(1).reshape(-1, count) / NOISE_BLOCK
    echoes = means.pad((1, 0), (0, 0), value=-32768)[:-1, :] - settings.echo_drop
    maskers = falling_floor(means, settings.noise_rise).maximum(echoes).pad((1, 0), (0, 0), value=32767)
    masker = maskers.take((frames.arange() + 1) // NOISE_BLOCK)
    steps = ((bands - masker) * 2.0**-NOISE_STEP_BITS + NOISE_ORIGIN).clip(0, NOISE_STEPS - 1)
    return bands + bands.like(settings.noise_table).take(steps)
