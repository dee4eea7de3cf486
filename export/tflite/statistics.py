"""Features -> how much of them fell to each codeword, and on which side."""

from locutor.device.blocks import from_blocks
from locutor.device.constants import FEATURE_LIMIT, GAIN_BITS, OCTAVE, SHARES
from locutor.device.model import Model
from locutor.device.speakers import Tables
from locutor.export.tflite.graph import Tensor


class Statistics:
    def __init__(self, model: Model, features: Tensor) -> None:
        codebook = model.codebook
        weighted = (features - codebook.offset) * (codebook.gain / 2**GAIN_BITS)
        self._planes = from_blocks(codebook.planes)  # -2 times each codeword, padded to an even width.
        padding = self._planes.shape[1] - len(codebook.gain)
        self._frames = weighted.limit(FEATURE_LIMIT).round().pad((0, 0), (0, padding))
        nearness = (self._frames * -1).dot_rows(self._planes, -codebook.bias)
        nearest, self._codewords = nearness.top(model.tables.neighbours)
        self._shares = _soft_assign(model.tables, nearest).reshape(-1, model.tables.neighbours, 1)
        self.counts = self._by_codeword(self._shares)  # (codewords, 1), in eighths of a frame.

    def residual_sums(self) -> Tensor:
        """(codewords, features). Floats do not overflow, so unlike the runtime's they are never halved."""
        frames = self._frames.reshape(-1, 1, self._planes.shape[1])
        return self._by_codeword(self._shares * frames) + self.counts / 2 * self._planes

    def _by_codeword(self, values: Tensor) -> Tensor:
        return values.apply("UNSORTED_SEGMENT_SUM", self._codewords, values.graph.ints([len(self._planes)]))


def _soft_assign(settings: Tables, nearness: Tensor) -> Tensor:
    """A softmax in eighths. The nearest codeword takes what rounding leaves."""
    weights = ((nearness - nearness[:, :1]) * (settings.sharpness / 256)).exp2(OCTAVE)
    shares = (weights / weights.sum(1) * SHARES).round()
    return shares - (shares.sum(1) - SHARES) * ([1] + [0] * (settings.neighbours - 1))
