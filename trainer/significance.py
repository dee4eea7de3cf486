"""Whether one model does better than another by more than noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

STANDARD_ERRORS = 2


class Gain(NamedTuple):
    mean: float
    noise: float  # What chance may explain.

    @classmethod
    def of(cls, gains: ArrayLike, speakers: ArrayLike) -> "Gain":
        """From the gain on each clip, and its speaker. The error is over speakers, whose clips fail together."""
        values, (names, speaker) = np.asarray(gains, float), np.unique(speakers, return_inverse=True)
        if len(names) < 2:
            return cls(float(values.sum() / max(len(values), 1)), np.inf)
        deviations = np.bincount(speaker, values - values.mean()) / len(values)
        return cls(float(values.mean()), STANDARD_ERRORS * float(np.std(deviations, ddof=1) * len(names) ** 0.5))

    @property
    def is_real(self) -> bool:
        return self.mean > self.noise

    def __str__(self) -> str:
        return f"{100 * self.mean:+.1f} ± {100 * self.noise:.1f} points"
