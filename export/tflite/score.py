"""Statistics against each speaker's tables -> raw scores."""

import numpy as np

from locutor.device.constants import OCTAVE, TABLE_STEP_BITS
from locutor.device.model import Model
from locutor.export.tflite.graph import Tensor
from locutor.export.tflite.statistics import Statistics


def raw_scores(model: Model, statistics: Statistics) -> Tensor:
    """(1, speakers)"""
    tables = np.array([speaker.table for speaker in model.speakers])
    frequencies = statistics.counts / statistics.counts.sum(0)
    return frequencies.dot_rows(tables) * ((1 << TABLE_STEP_BITS) / OCTAVE * model.rule.table_weight / 2**12)
