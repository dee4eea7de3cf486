"""Features -> weighted 8-bit features -> their nearest codewords."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.blocks import from_blocks
from locutor.device.constants import FEATURE_LIMIT, GAIN_BITS, INDEX_BITS
from locutor.device.twin.fixed import Ints, clamp, round_shift, saturate

_CHUNK_COSTS = 2**16  # Costs worked on at once: few enough to stay in cache.


def weigh(features: Ints, offset: Ints, gain: Ints) -> Ints:
    scaled = round_shift(saturate(features.astype(np.int32) - offset) * gain, GAIN_BITS)
    return clamp(scaled, -FEATURE_LIMIT, FEATURE_LIMIT)


class Searcher:
    def __init__(self, planes: NDArray[np.int16], bias: NDArray[np.int32]) -> None:
        self._planes = np.ascontiguousarray(from_blocks(planes).T, np.float32)  # Float32 holds the sums exactly.
        self._key_base = bias.astype(np.uint32) << INDEX_BITS | np.arange(len(bias), dtype=np.uint32)

    def search(self, features: Ints, count: int) -> NDArray[np.uint32]:
        """The `count` smallest keys for each of (frames, features), in order."""
        columns, step = features.shape[1], _CHUNK_COSTS // len(self._key_base)
        best = np.empty((len(features), count), np.uint32)
        for start in range(0, len(features), step):
            x = features[start : start + step].astype(np.float32)
            keys = (x @ self._planes[:columns]).astype(np.int32).view(np.uint32)
            keys <<= INDEX_BITS
            keys += self._key_base
            rows = np.arange(len(keys))
            for place in range(count):
                smallest = keys.argmin(1)
                best[start : start + step, place] = keys[rows, smallest]
                keys[rows, smallest] = 2**32 - 1
        return best
