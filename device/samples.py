"""Arrays as callers bring them -> the 16-bit chunks at 16 kHz that the runtimes take."""

from collections.abc import Iterable, Iterator
from numbers import Real
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    FLOAT_HEADROOM,
    GLITCHES_PER_SECOND,
    HIGHEST_RATE,
    LOWEST_RATE,
    SAMPLE_RATE,
    WRONG_FLOAT_WEIGHT,
)
from locutor.device.errors import AudioError
from locutor.device.runtimes import RuntimeName, make_resampler

Audio: TypeAlias = NDArray[Any] | Iterable[NDArray[Any]]


def chunks(audio: Audio, rate: float = SAMPLE_RATE, runtime: RuntimeName = "numpy") -> Iterator[NDArray[np.int16]]:
    """One array of mono samples, or any number of them in turn."""
    if isinstance(audio, str | bytes | PathLike):
        raise AudioError("expected samples: read a file with locutor.audio.load, or raw PCM with numpy.frombuffer")
    if not (isinstance(rate, Real) and LOWEST_RATE <= rate <= HIGHEST_RATE):
        raise AudioError(f"a rate lies between {LOWEST_RATE} and {HIGHEST_RATE} samples a second, not at {rate!r}")
    pcm = _pcm([audio] if isinstance(audio, np.ndarray) or not isinstance(audio, Iterable) else audio, int(rate))
    return pcm if rate == SAMPLE_RATE else map(make_resampler(int(rate), runtime).push, pcm)


def _pcm(arrays: Iterable[object], rate: int) -> Iterator[NDArray[np.int16]]:
    """As the C's resampler.c does, it lets glitches through, and refuses floats that are wrong for long."""
    wrong, any_sound, peak = 0, False, 0.0
    for samples in map(_mono, arrays):
        if samples.dtype.kind == "f" and (wrong or not np.abs(samples).max(initial=0) <= FLOAT_HEADROOM):
            sound, peak = np.abs(samples) <= FLOAT_HEADROOM, np.abs(samples).max(initial=peak)
            sums = np.r_[wrong, np.where(sound, -1, WRONG_FLOAT_WEIGHT)].cumsum()
            sums -= np.minimum.accumulate(sums.clip(max=0))  # They never fall below 0.
            if sums.max() > WRONG_FLOAT_WEIGHT * rate // GLITCHES_PER_SECOND:
                raise _wrong_scale(peak)
            wrong, any_sound, samples = int(sums[-1]), any_sound or sound.any(), np.nan_to_num(samples).clip(-1, 1)
        else:
            any_sound = any_sound or samples.size > 0
        if samples.dtype.kind == "f":
            samples = np.rint(np.multiply(samples, 32768, dtype=np.float32)).clip(-32768, 32767).astype(np.int16)
        yield np.require(samples, np.int16, ["C", "A"])
    if wrong and not any_sound:
        raise _wrong_scale(peak)


def _wrong_scale(peak: float) -> AudioError:
    return AudioError(f"float samples must lie between -1 and 1, but these reach {peak:g}")


def _mono(samples: object) -> NDArray[Any]:
    if not isinstance(samples, np.ndarray):
        raise AudioError(f"expected a NumPy array of samples, not {type(samples).__name__}")
    if samples.ndim == 2 and samples.shape[1] == 1:
        samples = samples[:, 0]
    if samples.ndim != 1:
        raise AudioError(f"expected mono samples, not an array of shape {samples.shape}")
    if samples.dtype.kind != "f" and (samples.dtype.kind != "i" or samples.itemsize != 2):
        raise AudioError(f"expected int16 or float samples, not {samples.dtype}, whose full scale is unclear")
    return samples
