"""Any audio file as 16-bit mono at 16 kHz."""

import io
import math
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.audio.decode import Block, blocks, seekable
from locutor.device.errors import AudioError

RATE = 16000
FULL_SCALE = 32768
QUIET = 1 / 16  # a lower peak is raised before rounding to 16 bits
LOUD = 1 / 2  # a higher peak is lowered, to leave room for the resampler's overshoot
HELD_BLOCKS = 16  # a longer file is decoded twice rather than held in memory


def load(path: str | os.PathLike[str]) -> NDArray[np.int16]:
    """All of a file (`-` is standard input) as (samples,). Raises an `AudioError` that names the file."""
    return np.concatenate([np.empty(0, np.int16), *stream(path)])


def stream(path: str | os.PathLike[str]) -> Iterator[NDArray[np.int16]]:
    """The samples of `load` in chunks of a few seconds, in constant memory."""
    try:
        with seekable(path) as file:
            yield from _convert(file)
    except AudioError as error:
        raise AudioError(f"{os.fspath(path)}: {error}") from None
    except OSError as error:
        raise AudioError(f"{os.fspath(path)}: {error.strerror}") from None


def _convert(file: io.FileIO) -> Iterator[NDArray[np.int16]]:
    rest = blocks(file)
    held = list(islice(rest, HELD_BLOCKS))
    if not held:
        raise AudioError("holds no samples")
    first, rate = held[0]
    if rate == RATE and first.shape[1] == 1 and first.dtype == np.int16:
        yield from (block.samples[:, 0] for block in chain(held, rest))
        return

    weights, offset = _plan_mix(chain(held, rest))
    again = held if len(held) < HELD_BLOCKS else blocks(file)
    mono = (np.einsum("c,cn->n", weights, _channels(block)) - offset for block in again)
    yield from to_pcm(mono, rate)


def to_pcm(mono: Iterable[NDArray[Any]], rate: int) -> Iterator[NDArray[np.int16]]:
    """Chunks in steps of a 16-bit sample, at any rate -> 16-bit chunks at 16 kHz."""
    for chunk in mono if rate == RATE else _resample(mono, rate):
        yield np.rint(chunk).clip(-FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def _channels(block: Block) -> NDArray[np.float64]:
    """(channels, frames), in steps of a 16-bit sample."""
    x = block.samples.T.astype(np.float64, order="C")
    if block.samples.dtype != np.int16:
        x *= FULL_SCALE
    return x


def _plan_mix(recording: Iterable[Block]) -> tuple[NDArray[np.float64], float]:
    """Each channel's weight in the mix, and the offset to take from that mix."""
    frames, whole_steps = 0, True
    for block in recording:
        x = _channels(block)
        if not frames:
            origin = x[:, :1].copy()  # sums about a sample keep their precision under a large offset
            low, high = origin[:, 0], origin[:, 0]
            sums, products = np.zeros(len(x)), np.zeros((len(x), len(x)))
        whole_steps = whole_steps and block.rate == RATE and np.array_equal(x, np.rint(x))
        low, high = np.minimum(low, x.min(1)), np.maximum(high, x.max(1))
        if not np.isfinite([low, high]).all():
            raise AudioError("holds samples that are not finite numbers")
        x -= origin
        frames += x.shape[1]
        sums += x.sum(1)
        products += np.einsum("an,bn->ab", x, x)  # `@` would wake BLAS threads, at several times the cost
    covariance = products / frames - np.outer(sums, sums) / frames**2
    means, levels = origin[:, 0] + sums / frames, np.sqrt(covariance.diagonal().clip(0))

    # A plain average would halve speech beside a silent channel, and cancel it beside an inverted one.
    with_loudest = covariance[(levels >= 0.99 * levels.max()).argmax()]
    weights = np.where(with_loudest < 0, -levels, levels) / (levels.sum() or 1)
    if whole_steps and low.min() >= -FULL_SCALE and high.max() < FULL_SCALE:
        return weights, 0  # a lossless copy of 16-bit audio gives the original back

    # The runtime ignores offset and level, so they change only where 16 bits would not hold the speech.
    offsets = np.where(np.abs(means) > levels, means, 0)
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
