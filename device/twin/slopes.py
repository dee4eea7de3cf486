"""An utterance as one unit vector, and where it lies along the model's directions."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import OCTAVE
from locutor.device.slopes import Slopes
from locutor.device.twin.fixed import Ints, clamp, exp2, log2, saturate


def log_energy(rows: Ints) -> Ints:
    """log2 of each row's squared length, no less than that of one faint frame."""
    return log2((np.einsum("ij,ij->i", rows, rows) >> 6) + 64) + 6 * OCTAVE


class Supervector:
    def __init__(self, settings: Slopes, counts: Ints, sums: Ints) -> None:
        log_weight = log2(np.maximum(counts, 1)) - log2(counts + settings.relevance)
        logs = [29 * OCTAVE + ((log_weight - log_energy(sums)) >> 1), 16 * OCTAVE + log_weight]
        self.gains, weights_q16 = exp2(np.array(logs)) * (counts > 0)
        self.inverse_norm_q15 = int(exp2(15 * OCTAVE - ((log2(weights_q16.sum()) - 16 * OCTAVE) >> 1)))
        self.rows_q29 = sums * self.gains[:, None]
        self._values = self.rows_q29.astype(np.float64).ravel()
        used = slice(settings.nuisance + 1)
        # The vector less the centre, times the centre and each nuisance direction.
        self.coordinates_q15 = saturate(
            self.products_q15(settings.directions, settings.units[used]) - settings.along_centre[used]
        )
        along_centre, nuisance = self.coordinates_q15[0], self.coordinates_q15[1:]
        squared_q15 = 2**15 - 2 * along_centre - settings.along_centre[0] - (nuisance * nuisance >> 15).sum()
        # Of the length of what the centre and the nuisance directions leave.
        self.log_remainder = (log2(clamp(squared_q15, 2**9, 2**16)) - 15 * OCTAVE) >> 1

    def products_q15(self, matrix: NDArray[np.float64], units_q30: Ints) -> Ints:
        """The vector times rows of integers, each with its unit. Doubles hold the sums exactly."""
        sums = (matrix @ self._values).astype(np.int64)
        return saturate(((sums >> 14) * self.inverse_norm_q15 >> 15) * units_q30 >> 30)
