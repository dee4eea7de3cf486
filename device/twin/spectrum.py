"""PCM in chunks of any size -> the spectrum of each frame."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from locutor.device.constants import BLOCK, ENERGY_BITS, FRAME, HOP
from locutor.device.twin.fft import transform
from locutor.device.twin.fixed import Ints, saturate, top_bit


class Framer:
    def __init__(self) -> None:
        self._held = np.empty(0, np.int16)  # The next frame's samples so far, after the one before them.

    def push(self, pcm: NDArray[np.int16]) -> tuple[Ints, Ints]:
        """The (400, frames) frames that these samples complete, and each one's energy: zero if it is blank."""
        samples = np.concatenate([self._held if len(self._held) else pcm[:1], pcm])
        count = max((len(samples) - 1 - FRAME) // HOP + 1, 0)
        self._held = samples[count * HOP :]
        if not count:
            return np.empty((FRAME, 0), np.int32), np.empty(0, np.int64)
        used = samples[: (count - 1) * HOP + FRAME + 1].astype(np.int32)
        differences = saturate(used[1:] - used[:-1])
        blocks = differences.reshape(-1, BLOCK).astype(np.float64)
        block_energy = np.einsum("ij,ij->i", blocks, blocks).astype(np.int64)
        energies = _overlapping(block_energy, FRAME // BLOCK, HOP // BLOCK, count)
        return _overlapping(differences, FRAME, HOP, count), energies.sum(0) * energies.all(0)


def _overlapping(values: Ints, length: int, hop: int, count: int) -> Ints:
    return as_strided(values, (length, count), (values.itemsize, hop * values.itemsize), writeable=False)


def spectrum(frames: Ints, energy: Ints) -> tuple[Ints, Ints]:
    """The (2, 256, frames) bins of frames that are not blank, and the shift that brought each to full scale."""
    shift = 16 + ((top_bit(energy) + 2 - ENERGY_BITS) >> 1)
    return transform(frames, shift), shift
