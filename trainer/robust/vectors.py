"""The device's statistics and utterance vectors for many clips at once, in floats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from locutor.device.arrays import Float32Array
from locutor.device.constants import NEIGHBOURS, SHARES
from locutor.device.stages import nearest
from locutor.trainer.codebook import Codebook, Frames
from locutor.trainer.scale import STEPS_PER_DEVIATION

SHARPNESS = 0.2 / STEPS_PER_DEVIATION**2  # A frame's shares are softmax(-SHARPNESS * distance²).
RELEVANCE = 12  # The frames at which a codeword has half of its full weight.
POWER_STEPS = 4


class Statistics(NamedTuple):
    counts: Float32Array  # (clips, codewords), in frames
    sums: Float32Array  # (clips, codewords, features)

    def vectors(self) -> Float32Array:
        """(clips, codewords * features), each of unit length."""
        weights = np.sqrt(self.counts / (self.counts + RELEVANCE))
        weights /= _lengths(weights)[:, None] * _lengths(self.sums)
        vectors: Float32Array = self.sums * weights[..., None]
        return vectors.reshape(len(weights), -1)


def accumulate(codebook: Codebook, frames: Frames, lengths: NDArray[np.intp]) -> Statistics:
    """`frames` are those of clips of these lengths, end to end."""
    codewords, distances = nearest(codebook, frames, NEIGHBOURS)
    shares = np.exp((distances[:, :1] - distances).astype(np.float32) * np.float32(SHARPNESS))
    shares = np.rint(shares * (SHARES / (shares @ np.ones(NEIGHBOURS, np.float32)))[:, None]) / SHARES
    cells = codewords + len(codebook) * np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[:, None]
    starts = np.arange(0, cells.size + 1, NEIGHBOURS, dtype=np.int32)
    members = csc_array((shares.ravel(), cells.ravel(), starts), (len(lengths) * len(codebook), len(frames)))
    counts = (members @ np.ones(len(frames), np.float32)).reshape(len(lengths), -1)
    sums = (members @ frames.astype(np.float32)).reshape(*counts.shape, -1)
    sums -= counts[..., None] * codebook
    return Statistics(counts, sums)


def leading_directions(rows: Float32Array, count: int) -> Float32Array:
    """The `count` orthonormal directions along which `rows` spread most, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(2 * count + 1, *rows.shape)), np.float32)
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(((rows @ basis).T @ rows).T)[0]
    directions: Float32Array = np.linalg.svd(rows @ basis, full_matrices=False)[2][:count] @ basis.T
    return directions


def without(directions: Float32Array, vectors: Float32Array) -> Float32Array:
    """What is left of the vectors across these directions, at unit length."""
    left = vectors - vectors @ directions.T @ directions
    return left / _lengths(left)[:, None]


def _lengths(rows: Float32Array) -> Float32Array:
    lengths: Float32Array = np.sqrt(np.einsum("...i,...i", rows, rows)) + np.float32(1e-6)
    return lengths
