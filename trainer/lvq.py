"""Unsupervised learning vector quantisation: each frame in turn pulls its nearest codeword towards it."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import LANES, MAX_CODEWORDS, MAX_FEATURES
from locutor.trainer.codebook import Codebook, Frames

STEPS_PER_EPOCH = 8  # in which alpha falls
C_IS_BUILT = find_spec("locutor.trainer._lvq") is not None  # Asked once: it fails while another thread imports that.


def lvq(codebook: Codebook, frames: Frames, epochs: int, first: float, last: float) -> Codebook:
    """`c += alpha (x - c)` over `frames` in their order, as alpha falls exponentially from `first` to `last`."""
    size, features = codebook.shape
    if size not in range(LANES, MAX_CODEWORDS + 1, LANES) or not features == frames.shape[1] <= MAX_FEATURES:
        raise ValueError(f"cannot fit {codebook.shape} codewords to {frames.shape} frames")
    whole_pairs = ((0, 0), (0, features % 2))
    codebook_q16 = np.ascontiguousarray(np.pad(codebook, whole_pairs), np.int32) << 16
    parts = np.array_split(np.ascontiguousarray(np.pad(frames, whole_pairs)), STEPS_PER_EPOCH)
    one_pass = pass_in_c if C_IS_BUILT else pass_in_numpy
    for part, alpha in zip(parts * epochs, np.geomspace(first, last, STEPS_PER_EPOCH * epochs), strict=True):
        one_pass(codebook_q16, part, max(round(alpha * 2**16), 1))
    return _rounded(codebook_q16[:, :features]).astype(np.int8)


def pass_in_c(codebook_q16: NDArray[np.int32], frames: Frames, alpha_q16: int) -> None:
    from locutor.trainer._lvq import ffi, lib

    size, features = codebook_q16.shape
    codebook, data = ffi.from_buffer("int32_t[]", codebook_q16), ffi.from_buffer("int8_t[]", frames)
    lib.lvq_pass(codebook, size, data, len(frames), features // 2, alpha_q16)


def pass_in_numpy(codebook_q16: NDArray[np.int32], frames: Frames, alpha_q16: int) -> None:
    """The same bits as in C, for an install without a compiler."""
    codebook = _rounded(codebook_q16).astype(np.float32)  # exact: every sum stays under 2**24
    half_lengths = (codebook**2).sum(axis=1) / 2
    for frame, frame_q8 in zip(frames.astype(np.float32), frames.astype(np.int32) << 8, strict=True):
        nearest = (half_lengths - codebook @ frame).argmin()
        winner = codebook_q16[nearest]
        winner += (frame_q8 - (winner >> 8)) * alpha_q16 >> 8
        codebook[nearest] = _rounded(winner)
        half_lengths[nearest] = codebook[nearest] @ codebook[nearest] / 2


def _rounded(values_q16: NDArray[np.int32]) -> NDArray[np.int32]:
    return (values_q16 + 0x8000) >> 16
