"""Arrays as callers bring them -> the 16-bit chunks that the runtimes take."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from locutor.device.errors import AudioError

Audio: TypeAlias = NDArray[Any] | Iterable[NDArray[Any]]

_FLOAT_HEADROOM = 2  # Resampling and decoding overshoot 1 a little; far beyond it, the scale is another.


def chunks(audio: Audio) -> Iterator[NDArray[np.int16]]:
    """One array of 16 kHz mono samples, or any number of them in turn."""
    if isinstance(audio, str | bytes | PathLike):
        raise AudioError("expected samples: read a file with locutor.audio.load, or raw PCM with numpy.frombuffer")
    return map(_pcm, [audio] if isinstance(audio, np.ndarray) or not isinstance(audio, Iterable) else audio)


def _pcm(samples: object) -> NDArray[np.int16]:
    if not isinstance(samples, np.ndarray):
        raise AudioError(f"expected a NumPy array of 16 kHz samples, not {type(samples).__name__}")
    if samples.ndim == 2 and samples.shape[1] == 1:
        samples = samples[:, 0]
    if samples.ndim != 1:
        raise AudioError(f"expected mono samples, not an array of shape {samples.shape}")
    if samples.dtype.kind == "f":
        peak = np.abs(samples).max(initial=0)
        if not peak <= _FLOAT_HEADROOM:
            raise AudioError(f"float samples must lie between -1 and 1, but these reach {peak:g}")
        return np.rint(np.multiply(samples, 32768, dtype=np.float32)).clip(-32768, 32767).astype(np.int16)
    if samples.dtype.kind != "i" or samples.itemsize != 2:
        raise AudioError(f"expected int16 or float samples, not {samples.dtype}, whose full scale is unclear")
    return np.require(samples, np.int16, ["C", "A"])
