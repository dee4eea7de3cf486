"""The layout in which matrices and codebooks are stored: blocks of 16 rows, two columns at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import LANES


def to_blocks(matrix: NDArray[np.integer[Any]]) -> NDArray[np.int16]:
    """(rows, columns) -> (blocks, pairs, 16, 2), padded with zeros."""
    padded = np.pad(matrix, [(0, -matrix.shape[0] % LANES), (0, matrix.shape[1] % 2)])
    blocks = padded.reshape(len(padded) // LANES, LANES, padded.shape[1] // 2, 2).transpose(0, 2, 1, 3)
    return np.ascontiguousarray(blocks, np.int16)


def from_blocks(blocks: NDArray[np.int16]) -> NDArray[np.int16]:
    """The inverse of `to_blocks`, padding included."""
    return blocks.transpose(0, 2, 1, 3).reshape(len(blocks) * LANES, 2 * blocks.shape[1])
