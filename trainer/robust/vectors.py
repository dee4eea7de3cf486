"""The device's supervectors in floats, and the directions among them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from locutor.device import Model
from locutor.device.arrays import Float32Array
from locutor.device.constants import SHARES
from locutor.device.stages import accumulate
from locutor.trainer.scale import STEPS_PER_DEVIATION

SHARPNESS = 0.2 / STEPS_PER_DEVIATION**2  # A frame's shares are softmax(-SHARPNESS * distance²).
RELEVANCE = 12  # The frames at which a codeword has half of its full weight.
POWER_STEPS = 4


def supervectors(model: Model, utterances: Iterable[NDArray[np.int16]]) -> Float32Array:
    """(utterances, codewords * features), each of unit length, from the model's own features."""
    counts, sums = (
        np.array(part, np.float32) for part in zip(*(accumulate(model, x) for x in utterances), strict=True)
    )
    weights = np.sqrt(counts / (counts + RELEVANCE * SHARES))
    sums *= (weights / (_lengths(weights)[:, None] * _lengths(sums)))[..., None]
    return sums.reshape(len(sums), -1)


def leading_directions(rows: Float32Array, count: int) -> Float32Array:
    """The `count` orthonormal directions along which `rows` spread most, by subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], min(2 * count + 1, *rows.shape)), np.float32)
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(((rows @ basis).T @ rows).T)[0]
    directions: Float32Array = np.linalg.svd(rows @ basis, full_matrices=False)[2][:count] @ basis.T
    return directions


def without(directions: Float32Array, vectors: Float32Array) -> Float32Array:
    """What is left of the vectors across these directions, scaled so that its product with the whole is its length."""
    left = vectors - vectors @ directions.T @ directions
    lengths: Float32Array = np.sqrt(np.einsum("ij,ij->i", left, vectors))
    return left / (lengths[:, None] + np.float32(1e-6))


def _lengths(rows: Float32Array) -> Float32Array:
    lengths: Float32Array = np.sqrt(np.einsum("...i,...i", rows, rows)) + np.float32(1e-6)
    return lengths
