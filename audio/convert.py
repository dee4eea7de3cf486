"""Any audio file as 16-bit mono at 16 kHz."""

import io
import math
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.audio.block import Block
from locutor.audio.decode import blocks, seekable
from locutor.audio.mix import Mix
from locutor.audio.source import Segment
from locutor.device.arrays import Floats
from locutor.device.constants import SAMPLE_RATE
from locutor.device.errors import AudioError, AudioWarning

RATE = SAMPLE_RATE
FULL_SCALE = 32768
QUIET = 1 / 16  # a lower peak is raised before rounding to 16 bits
LOUD = 1 / 2  # a higher peak is lowered, to leave room for the resampler's overshoot
HELD_BLOCKS = 16  # a longer file is decoded twice rather than held in memory


def load(path: str | os.PathLike[str]) -> NDArray[np.int16]:
    """All of a file (`-` is standard input) or a `Segment` as (samples,).

    Raises an `AudioError` that names a file with nothing usable. An `AudioWarning` says how much of one was skipped.
    """
    return np.concatenate([np.empty(0, np.int16), *stream(path)])


def stream(path: str | os.PathLike[str]) -> Iterator[NDArray[np.int16]]:
    """The samples of `load` in chunks of a few seconds, in constant memory."""
    name, part = (str(path), path) if isinstance(path, Segment) else (os.fspath(path), Segment(path, 0, math.inf))
    with errors_named(name), io.FileIO(0 if name == "-" else os.fspath(path), closefd=name != "-") as file:
        per_second = next(usable(blocks(file), name)).rate if part.in_samples else 1
        yield from convert(file, name, part.start / per_second, part.end / per_second)


def convert(source: io.RawIOBase, name: str, start: float = 0, end: float = math.inf) -> Iterator[NDArray[np.int16]]:
    with seekable(source) as file:
        rest = usable(blocks(file, start, end), name)
        held = list(islice(rest, HELD_BLOCKS))
        first, rate, _ = held[0]
        if rate == RATE and first.shape[1] == 1 and first.dtype == np.int16:
            yield from (block.samples[:, 0] for block in chain(held, rest))
            return

        weights, offset = _plan_mix(chain(held, rest))
        again = held if len(held) < HELD_BLOCKS else blocks(file, start, end)
        yield from to_pcm((np.einsum("c,cn->n", weights, channels(block)) - offset for block in again), rate)


@contextmanager
def errors_named(name: str) -> Iterator[None]:
    try:
        yield
    except AudioError as error:
        raise AudioError(f"{name}: {error}") from None
    except OSError as error:
        raise AudioError(f"{name}: {error.strerror}") from None


def usable(recording: Iterable[Block], name: str) -> Iterator[Block]:
    """The blocks that hold samples. At the end it warns of what was skipped, or raises if that is everything."""
    seconds, skipped, decoded = 0.0, 0.0, False
    for block in recording:
        length = len(block.samples) / block.rate
        seconds, skipped = seconds + max(length, block.skipped), skipped + block.skipped
        if length:
            decoded = decoded or not block.skipped or bool(block.samples.any())
            yield block
    if not decoded:
        raise AudioError("holds no audio that can be decoded" if skipped else "holds no samples")
    if skipped:
        message = f"{name}: skipped {max(skipped, 0.01):.2f} s of {seconds:.2f} s that could not be decoded"
        warnings.warn(message, AudioWarning, stacklevel=1)


def to_pcm(mono: Iterable[NDArray[Any]], rate: int) -> Iterator[NDArray[np.int16]]:
    """Chunks in steps of a 16-bit sample, at any rate -> 16-bit chunks at 16 kHz."""
    for chunk in mono if rate == RATE else _resample(mono, rate):
        yield np.rint(chunk).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def channels(block: Block) -> Floats:
    """(channels, frames), in steps of a 16-bit sample."""
    x = block.samples.T.astype(np.float64, order="C")
    if block.samples.dtype != np.int16:
        x *= FULL_SCALE
    return x


def _plan_mix(recording: Iterable[Block]) -> tuple[Floats, float]:
    """Each channel's weight in the mix, and the offset to take from that mix."""
    whole_steps = True
    for number, block in enumerate(recording):
        x = channels(block)
        if not number:
            mix, low, high = Mix(x, block.rate), x[:, 0], x[:, 0]
        whole_steps = whole_steps and block.rate == RATE and np.array_equal(x, np.rint(x))
        low, high = np.minimum(low, x.min(1)), np.maximum(high, x.max(1))
        mix.add(x)
    weights = mix.weights()
    if whole_steps and low.min() >= -FULL_SCALE and high.max() < FULL_SCALE:
        # A lossless copy of 16-bit audio gives the original back.
        return weights / max(np.abs(weights) @ np.maximum(high, -low) / FULL_SCALE, 1), 0

    # The runtime ignores offset and level, so they change only where 16 bits would not hold the speech.
    offsets = np.where(np.abs(mix.means) > mix.levels, mix.means, 0)
    peak = np.abs(weights) @ np.maximum(high - offsets, offsets - low) / FULL_SCALE
    if peak and not QUIET <= peak <= LOUD:
        weights *= 2.0 ** math.floor(math.log2(LOUD / peak))
    return weights, float(weights @ offsets)


def _resample(chunks: Iterable[NDArray[Any]], rate: int) -> Iterator[NDArray[np.float32]]:
    import soxr

    resampler = soxr.ResampleStream(rate, RATE, num_channels=1)
    for chunk in chunks:
        yield resampler.resample_chunk(chunk.astype(np.float32))
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
