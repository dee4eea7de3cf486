"""Standardise and weight the front end's candidates into the int8 frames that codebooks are made of."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.constants import GAIN_BITS
from locutor.device.stages import weigh
from locutor.trainer.codebook import Frames

STEPS_PER_DEVIATION = 16
MEASURED_FRAMES = 100_000


@dataclass(frozen=True)
class Scale:
    """The mean and standard deviation of each candidate over a corpus, in the device's units."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]

    @classmethod
    def of(cls, candidates: NDArray[np.int16]) -> "Scale":
        sample = candidates[:: len(candidates) // MEASURED_FRAMES + 1]
        return cls(sample.mean(axis=0), np.maximum(sample.std(axis=0), 1))

    def offset_and_gain(
        self, columns: NDArray[np.intp], weights: ArrayLike = 1
    ) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """As the model's codebook section stores them."""
        gain = np.asarray(weights) * STEPS_PER_DEVIATION * 2**GAIN_BITS / self.deviation[columns]
        return np.rint(self.mean[columns]).astype(np.int16), np.rint(gain).clip(0, 32767).astype(np.int16)

    def frames(self, candidates: NDArray[np.int16], columns: NDArray[np.intp], weights: ArrayLike = 1) -> Frames:
        """What the device makes of (frames, candidates) with this selection and these weights."""
        return weigh(candidates, columns, *self.offset_and_gain(columns, weights))
