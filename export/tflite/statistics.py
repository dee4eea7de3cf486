"""Features -> how much of them fell to each codeword."""

from typing import NamedTuple

from locutor.device.blocks import from_blocks
from locutor.device.constants import FEATURE_LIMIT, GAIN_BITS, OCTAVE, SHARES
from locutor.device.model import Model
from locutor.export.tflite.graph import Tensor


class Statistics(NamedTuple):
    counts: Tensor  # (codewords,), in eighths of a frame.


def gather(model: Model, features: Tensor) -> Statistics:
    codebook = model.codebook
    weighted = ((features - codebook.offset) * (codebook.gain / 2**GAIN_BITS)).limit(FEATURE_LIMIT).round()
    planes = from_blocks(codebook.planes)[:, : len(codebook.gain)]
    nearness, codewords = weighted.dot_rows(-planes, -codebook.bias).top(model.tables.neighbours)
    shares = _share_out(nearness, model.tables.neighbours, model.tables.sharpness)
    return Statistics(shares.apply("UNSORTED_SEGMENT_SUM", codewords, features.graph.ints([codebook.size])))


def _share_out(nearness: Tensor, neighbours: int, sharpness: int) -> Tensor:
    """A softmax in eighths. The nearest codeword takes what rounding leaves."""
    weights = ((nearness - nearness[:, :1]) * (sharpness / 256)).exp2(OCTAVE)
    shares = (weights / weights.sum(1) * SHARES).round()
    return shares - (shares.sum(1) - SHARES) * ([1] + [0] * (neighbours - 1))
