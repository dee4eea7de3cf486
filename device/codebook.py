"""The section of a model that weights features and finds their nearest codewords."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.blocks import to_blocks
from locutor.device.constants import COST_OFFSET, FEATURE_LIMIT, LANES, MAX_CODEWORDS, MAX_FEATURES
from locutor.device.schema import Record, array, require

_PER_FEATURE = range(1, MAX_FEATURES + 1)


@dataclass(frozen=True, eq=False)
class Codebook(Record):
    """A codeword's cost is `bias + planes @ x`: its squared distance from x, plus a term that all share."""

    TAG = b"BOOK"

    offset: NDArray[np.int16] = array(np.int16, _PER_FEATURE)
    gain: NDArray[np.int16] = array(np.int16, _PER_FEATURE)  # Q14.
    bias: NDArray[np.int32] = array(np.int32, range(LANES, MAX_CODEWORDS + 1, LANES))
    planes: NDArray[np.int16] = array(
        np.int16, range(1, MAX_CODEWORDS), _PER_FEATURE, LANES, 2, within=(-2 * FEATURE_LIMIT, 2 * FEATURE_LIMIT)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.offset) == len(self.gain), "the codebook's weights differ in length")
        require(self.planes.shape[:2] == (self.size // LANES, (len(self.gain) + 1) // 2), "the codebook is misshapen")

    @property
    def size(self) -> int:
        return len(self.bias)


def euclidean_planes(codewords: NDArray[np.int8]) -> tuple[NDArray[np.int16], NDArray[np.int32]]:
    """The planes and bias that rank (codewords, features) by plain distance."""
    wide = codewords.astype(np.int32)
    return to_blocks(-2 * wide), (wide * wide).sum(1, dtype=np.int32) + COST_OFFSET
