"""Statistics against each speaker's tables -> raw scores."""

from collections.abc import Sequence

import numpy as np

from locutor.device.constants import SHARES
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints
from locutor.device.twin.statistics import Statistics


class Scorer:
    def __init__(self, model: Model, speakers: Sequence[Speaker]) -> None:
        self._model = model
        self.enrolled_frames = np.array([speaker.frames for speaker in speakers], np.int64)
        self._tables = np.array([speaker.table for speaker in speakers], np.float32).reshape(
            -1, model.codebook.size
        )

    def raw_scores_q15(self, statistics: Statistics) -> Ints:
        return self._table_scores_q12(statistics) * self._model.rule.table_weight >> 9

    def _table_scores_q12(self, statistics: Statistics) -> Ints:
        """The mean over frames of log2 P(k | speaker) / P(k). Singles hold its sums exactly."""
        counts = statistics.counts >> max((statistics.frames * SHARES).bit_length() - 15, 0)
        scores: Ints = ((self._tables @ counts.astype(np.float32)).astype(np.int64) << 8) // counts.sum()
        return scores
