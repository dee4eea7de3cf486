"""Labels, distortion, Lloyd's iteration and the LBG algorithm, on the device's own codeword search.

Frames are int8 (frames, features) and codebooks int8 (codewords, features), as the device has them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from locutor.device.constants import FEATURE_LIMIT, LANES
from locutor.device.stages import nearest
from locutor.trainer.run import CORES, on_all_cores

Frames = NDArray[np.int8]
Codebook = NDArray[np.int8]
Cells = tuple[NDArray[np.integer], NDArray[np.integer]]

LBG_TOLERANCE = 1e-3  # Linde, Buzo and Gray stop at this relative gain


def assign(codebook: Codebook, frames: Frames) -> Cells:
    """Each frame's nearest codeword, and its squared distance from it."""
    # Ties go to the lower index, so repeats of the last codeword fill a block and never win.
    whole_blocks = np.pad(codebook, ((0, -len(codebook) % LANES), (0, 0)), mode="edge")
    labels, distances = nearest(whole_blocks, frames, 1)
    return labels[:, 0], distances[:, 0]


def assign_on_all_cores(codebook: Codebook, frames: Frames) -> Cells:
    parts = on_all_cores(lambda part: assign(codebook, part), np.array_split(frames, CORES))
    labels, distances = zip(*parts, strict=True)
    return np.concatenate(labels), np.concatenate(distances)


def distortion(codebook: Codebook, frames: Frames) -> float:
    """The mean squared distance from a frame to its nearest codeword."""
    return int(assign(codebook, frames)[1].sum(dtype=np.int64)) / len(frames)


def unused(codebook: Codebook, frames: Frames) -> int:
    """How many codewords are nearest to no frame."""
    return len(codebook) - len(np.unique(assign(codebook, frames)[0]))


def to_int8(values: NDArray[np.floating]) -> NDArray[np.int8]:
    rounded: NDArray[np.int8] = np.rint(values).clip(-FEATURE_LIMIT, FEATURE_LIMIT).astype(np.int8)
    return rounded


def sum_rows(rows: NDArray[Any], group: NDArray[np.integer], groups: int) -> NDArray[Any]:
    """The sum of each group's rows, far sooner than `np.add.at`."""
    members = csc_array((np.ones(len(rows), rows.dtype), group, np.arange(len(rows) + 1)), (groups, len(rows)))
    return np.asarray(members @ rows)


def lloyd(codebook: Codebook, frames: Frames, passes: int) -> Codebook:
    """Move each codeword to the centroid of its frames, `passes` times."""
    for _ in range(passes):
        codebook = _centroids(frames, assign(codebook, frames), len(codebook))
    return codebook


def lbg(frames: Frames, size: int, on_split: Callable[[int], object] = lambda added: None) -> Codebook:
    """Grow a codebook from one centroid, by splitting codewords and letting them settle."""
    codebook = to_int8(frames.mean(axis=0, keepdims=True))
    step = np.maximum(frames[:: len(frames) // 4096 + 1].std(axis=0) / 16, 1)
    labels, distances = assign_on_all_cores(codebook, frames)
    while len(codebook) < size:
        worst = np.argsort(-np.bincount(labels, distances, len(codebook)), kind="stable")
        split, kept = np.split(codebook[worst], [size - len(codebook)])
        codebook = np.concatenate([kept, to_int8(split - step), to_int8(split + step)])
        previous = np.inf
        while True:
            labels, distances = assign_on_all_cores(codebook, frames)
            if distances.mean() >= previous * (1 - LBG_TOLERANCE):
                break
            previous = distances.mean()
            codebook = _centroids(frames, (labels, distances), len(codebook))
        on_split(len(split))
    return codebook


def _centroids(frames: Frames, cells: Cells, size: int) -> Codebook:
    """The mean of each cell. An empty cell takes one of the frames that are served worst."""
    labels, distances = cells
    counts = np.bincount(labels, minlength=size)
    codebook = to_int8(sum_rows(frames.astype(np.int32), labels, size) / np.maximum(counts, 1)[:, None])
    if empty := np.count_nonzero(counts == 0):
        codebook[counts == 0] = frames[np.resize(np.argsort(-distances, kind="stable"), empty)]
    return codebook
