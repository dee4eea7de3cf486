"""Single stages of the twin over whole arrays."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import HOP
from locutor.device.encoder import Encoder
from locutor.device.front_end import FrontEnd
from locutor.device.model import Model
from locutor.device.twin import codebook
from locutor.device.twin.bands import Levels
from locutor.device.twin.chain import Chain
from locutor.device.twin.encoder import Network
from locutor.device.twin.fixed import Ints
from locutor.device.twin.pool import Pool
from locutor.device.twin.statistics import Statistics

PIECE = 400 * HOP  # Long enough to hide NumPy's cost per call, short enough to stay in cache.

# Once it has freed a block this large, glibc reuses the memory of smaller ones (see mallopt(3)). Until then it maps
# fresh pages for each temporary array, which doubles the twin's time.
np.empty(2**23, np.uint8)


def pieces(samples: NDArray[np.int16]) -> Iterator[NDArray[np.int16]]:
    return (samples[start : start + PIECE] for start in range(0, len(samples), PIECE))


def extract(
    front_end: FrontEnd, samples: NDArray[np.int16], *branches: Callable[[Levels, bool], None]
) -> NDArray[np.int16]:
    parts: list[Ints] = []
    chain = Chain(front_end, parts.append, *branches)
    for piece in pieces(samples):
        chain.feed(piece)
    chain.feed(samples[:0], last=True)
    return np.concatenate(parts).astype(np.int16)


def extract_and_embed(
    front_end: FrontEnd, encoder: Encoder, samples: NDArray[np.int16]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    network, pool = Network(encoder), Pool.empty(encoder)

    def encode(levels: Levels, last: bool) -> None:
        nonlocal pool
        pool = pool.with_frames(network.push(levels, last))

    return extract(front_end, samples, encode), pool.embedding().astype(np.int16)


def accumulate(model: Model, features: NDArray[np.int16]) -> tuple[Ints, Ints]:
    statistics = Statistics(model)
    statistics.add(features)
    return statistics.counts, statistics.sums


def weigh(
    features: NDArray[np.int16], columns: NDArray[np.int32], offset: NDArray[np.int16], gain: NDArray[np.int16]
) -> NDArray[np.int8]:
    return codebook.weigh(features.take(columns, 1), offset, gain).astype(np.int8)


def search(
    planes: NDArray[np.int16], bias: NDArray[np.int32], features: NDArray[np.int8], count: int
) -> NDArray[np.uint32]:
    return codebook.Searcher(planes, bias).search(features, count)
