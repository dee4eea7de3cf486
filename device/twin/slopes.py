"""An utterance as one unit vector, and where it lies along the model's directions."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import OCTAVE, SHARES
from locutor.device.slopes import Slopes
from locutor.device.twin.fixed import Ints, exp2, log2, saturate


def log_energy(rows: Ints) -> Ints:
    """log2 of each row's squared length, no less than that of one faint frame."""
    return log2((np.einsum("ij,ij->i", rows, rows) >> 6) + 64) + 6 * OCTAVE


def direction_matrix(settings: Slopes, start: int, stop: int | None) -> NDArray[np.float64]:
    """Some of the directions, each in its own unit: (directions, codewords * features)."""
    scaled = settings.entries[start:stop].astype(np.float64)
    scaled *= settings.scales[start:stop, :, None]
    return scaled.reshape(len(scaled), settings.entries[0].size)


class Vector:
    def __init__(self, settings: Slopes, counts: Ints, sums: Ints, frames: int) -> None:
        heard, log_count = counts > 0, log2(np.maximum(counts, 1))
        log_weight = log_count - log2(counts + settings.relevance)
        log_share = np.minimum(log_count - log2(frames * SHARES), 0)
        logs = [
            29 * OCTAVE + ((log_weight - log_energy(sums)) >> 1),
            16 * OCTAVE + log_weight,
            14 * OCTAVE + (log_share >> 1),
        ]
        self.gains, weights_q16, roots_q14 = exp2(np.array(logs)) * heard
        self.inverse_norm_q15 = int(exp2(15 * OCTAVE - ((log2(weights_q16.sum()) - 16 * OCTAVE) >> 1)))
        probes = saturate(((roots_q14 * settings.probes >> 6).sum(1) >> 4) + settings.probe_bias)
        self.noisiness, _, self.voicelessness, self.din = np.maximum(probes, 0).tolist()
        self.oddness = int(probes[1])
        self._values = (sums * self.gains[:, None]).astype(np.float64).ravel()

    def products_q15(self, matrix: NDArray[np.float64], units_q30: Ints) -> Ints:
        """The vector times rows of integers, each with its unit. Doubles hold the sums exactly."""
        sums = (matrix @ self._values).astype(np.int64)
        return saturate(((sums >> 14) * self.inverse_norm_q15 >> 15) * units_q30 >> 30)
