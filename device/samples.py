"""Arrays as callers bring them -> the 16-bit chunks at 16 kHz that the runtimes take."""

from collections.abc import Iterable, Iterator
from numbers import Real
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import FLOAT_HEADROOM, HIGHEST_RATE, LOWEST_RATE, SAMPLE_RATE
from locutor.device.errors import AudioError
from locutor.device.runtimes import RuntimeName, make_resampler

Audio: TypeAlias = NDArray[Any] | Iterable[NDArray[Any]]


def chunks(audio: Audio, rate: float = SAMPLE_RATE, runtime: RuntimeName = "numpy") -> Iterator[NDArray[np.int16]]:
    """One array of mono samples, or any number of them in turn."""
    if isinstance(audio, str | bytes | PathLike):
        raise AudioError("expected samples: read a file with locutor.audio.load, or raw PCM with numpy.frombuffer")
    pcm = map(_pcm, [audio] if isinstance(audio, np.ndarray) or not isinstance(audio, Iterable) else audio)
    if rate == SAMPLE_RATE:
        return pcm
    if not (isinstance(rate, Real) and LOWEST_RATE <= rate <= HIGHEST_RATE):
        raise AudioError(f"a rate lies between {LOWEST_RATE} and {HIGHEST_RATE} samples a second, not at {rate!r}")
    return map(make_resampler(int(rate), runtime).push, pcm)


def _pcm(samples: object) -> NDArray[np.int16]:
    if not isinstance(samples, np.ndarray):
        raise AudioError(f"expected a NumPy array of samples, not {type(samples).__name__}")
    if samples.ndim == 2 and samples.shape[1] == 1:
        samples = samples[:, 0]
    if samples.ndim != 1:
        raise AudioError(f"expected mono samples, not an array of shape {samples.shape}")
    if samples.dtype.kind == "f":
        peak = np.abs(samples).max(initial=0)
        if not peak <= FLOAT_HEADROOM:
            raise AudioError(f"float samples must lie between -1 and 1, but these reach {peak:g}")
        return np.rint(np.multiply(samples, 32768, dtype=np.float32)).clip(-32768, 32767).astype(np.int16)
    if samples.dtype.kind != "i" or samples.itemsize != 2:
        raise AudioError(f"expected int16 or float samples, not {samples.dtype}, whose full scale is unclear")
    return np.require(samples, np.int16, ["C", "A"])
