"""The device's own stages over whole arrays, so that training sees exactly what the device will."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.codebook import euclidean_planes
from locutor.device.constants import (
    COST_OFFSET,
    INDEX_BITS,
    LANES,
    MAX_CANDIDATES,
    MAX_CODEWORDS,
    MAX_FEATURES,
    NEIGHBOURS,
)
from locutor.device.encoder import Encoder
from locutor.device.front_end import FrontEnd
from locutor.device.model import Model
from locutor.device.runtimes import C_IS_BUILT

if C_IS_BUILT and not TYPE_CHECKING:
    from locutor.device.native import batch
else:
    from locutor.device.twin import batch


def extract(front_end: FrontEnd, samples: NDArray[np.int16]) -> NDArray[np.int16]:
    """The (frames, features) of one utterance's frames that pass the gate, less their mean."""
    return batch.extract(front_end, np.ascontiguousarray(samples, np.int16))


def extract_and_embed(
    front_end: FrontEnd, encoder: Encoder, samples: NDArray[np.int16]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """The same, and the utterance's embedding in Q14."""
    FrontEnd(front_end.bands, encoder.features)  # Checks that they fit.
    return batch.extract_and_embed(front_end, encoder, np.ascontiguousarray(samples, np.int16))


def accumulate(model: Model, features: NDArray[np.int16]) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """The counts and the residual sums of one utterance's (frames, features)."""
    if features.shape[1] != model.front_end.features.count:
        raise ValueError("these are not the model's features")
    return batch.accumulate(model, np.ascontiguousarray(features, np.int16))


def weigh(features: NDArray[np.int16], columns: ArrayLike, offset: ArrayLike, gain: ArrayLike) -> NDArray[np.int8]:
    """(features[:, columns] - offset) * gain in Q14, as the codeword search takes them."""
    chosen = np.arange(features.shape[1], dtype=np.int32)[np.asarray(columns)]
    offset, gain = np.ascontiguousarray(offset, np.int16), np.ascontiguousarray(gain, np.int16)
    if not len(chosen) == len(offset) == len(gain) <= MAX_CANDIDATES:
        raise ValueError("each column needs one offset and one gain")
    return batch.weigh(np.ascontiguousarray(features, np.int16), chosen, offset, gain)


def _search(codewords: NDArray[np.int8], frames: NDArray[np.int8], count: int) -> NDArray[np.uint32]:
    size, columns = codewords.shape
    if size not in range(LANES, MAX_CODEWORDS + 1, LANES) or not columns == frames.shape[1] <= MAX_FEATURES:
        raise ValueError(f"cannot search {codewords.shape} codewords for {frames.shape} frames")
    if count not in (1, NEIGHBOURS):
        raise ValueError(f"a search finds 1 or {NEIGHBOURS} codewords")
    return batch.search(*euclidean_planes(codewords), np.ascontiguousarray(frames, np.int8), count)


def label(codewords: NDArray[np.int8], frames: NDArray[np.int8]) -> NDArray[np.uint32]:
    """Each frame's nearest codeword. A tie goes to the lower index."""
    return _search(codewords, frames, 1)[:, 0] & np.uint32(MAX_CODEWORDS - 1)


def nearest(
    codewords: NDArray[np.int8], frames: NDArray[np.int8], count: int = 1
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The (frames, count) nearest codewords, nearest first, and their squared distances."""
    keys = _search(codewords, frames, count)
    lengths = np.einsum("ij,ij->i", frames, frames, dtype=np.int32)[:, None]
    return (keys & (MAX_CODEWORDS - 1)).view(np.int32), (keys >> INDEX_BITS).view(np.int32) + (lengths - COST_OFFSET)
