"""Statistics against each speaker's tables -> raw scores."""

from collections.abc import Sequence

import numpy as np

from locutor.device.constants import CLOSENESS_SPEAKERS, OCTAVE, SHARES
from locutor.device.model import Model
from locutor.device.slopes import Slopes
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints, exp2, log2, round_shift, saturate
from locutor.device.twin.rule import follow
from locutor.device.twin.slopes import Vector, direction_matrix
from locutor.device.twin.statistics import Statistics


def closeness_q15(speakers: Sequence[Speaker]) -> int:
    """The mean cosine between two speakers' slopes, or 0 if that is less."""
    some = speakers[:CLOSENESS_SPEAKERS]
    if (count := len(some)) < 2:
        return 0
    steps_q22 = saturate(np.array([(speaker.unit >> 8) * speaker.inverse_length >> 11 for speaker in some]))
    slopes = np.array([speaker.slopes for speaker in some], np.int64)
    sums_q12 = saturate(round_shift(np.einsum("s,sd->d", steps_q22, slopes), 10))
    squares_q20 = min(int(round_shift(sums_q12 * sums_q12, 4).sum()), 2**30)
    return max((squares_q20 >> 5) - (count << 15), 0) // (count * (count - 1))


class Scorer:
    """Holds what the speakers bring to a score, each as an array with a value or a row for every speaker."""

    def __init__(self, model: Model, speakers: Sequence[Speaker]) -> None:
        def column(name: str) -> Ints:
            return np.array([getattr(speaker, name) for speaker in speakers], np.int64)

        self._model, rule, count = model, model.rule, len(speakers)
        self.tables = np.array([speaker.table for speaker in speakers], np.float32).reshape(count, model.codebook.size)
        self.enrolment_gains = follow(rule.enrolment_gain, log2(column("frames")))
        self.enrolment_offsets = follow(rule.enrolment_offset, log2(column("frames")))
        self.handicaps_q15 = column("oddness") * rule.oddness_weight >> 12
        if slopes := model.slopes:
            voices = slopes.nuisance + 1
            # The speakers' slopes, then the voice directions.
            self.matrix = np.vstack([*(speaker.slopes for speaker in speakers), direction_matrix(slopes, voices, None)])
            self.units = np.r_[column("unit"), slopes.units[voices:]]
            self.along_centre = np.r_[column("along_centre"), slopes.along_centre[voices:]]
            self.inverse_lengths, noisiness = column("inverse_length"), column("noisiness")
            log_company = log2(noisiness.sum() - noisiness + 2**15) - 15 * OCTAVE
            lone = rule.lone_margin * exp2(15 * OCTAVE - 3 * log_company) >> 15
            self.room_margins_q15 = rule.room_margin + (noisiness * lone >> 15)
            self.noisy_margins_q15 = noisiness * rule.noisy_margin >> 15
            excess = max(closeness_q15(speakers) - rule.usual_closeness, 0)
            self.stranger_share_q12 = min(2 * excess, rule.close_stranger_share)

    def raw_scores_q15(self, statistics: Statistics, doubt: int = 1) -> Ints:
        tables = self._table_scores_q12(statistics) * self._model.rule.table_weight >> 9
        if slopes := self._model.slopes:
            return self._above_baseline(slopes, statistics, tables, doubt)
        return self._likeness(tables)

    def _table_scores_q12(self, statistics: Statistics) -> Ints:
        """The mean over frames of log2 P(k | speaker) / P(k). Singles hold its sums exactly."""
        counts = statistics.counts >> max((statistics.frames * SHARES).bit_length() - 15, 0)
        scores: Ints = ((self.tables @ counts.astype(np.float32)).astype(np.int64) << 8) // counts.sum()
        return scores

    def _likeness(self, plain_q15: Ints) -> Ints:
        return (plain_q15 * self.enrolment_gains >> 12) - self.handicaps_q15

    def _above_baseline(self, slopes: Slopes, statistics: Statistics, tables: Ints, doubt: int) -> Ints:
        rule, count = self._model.rule, len(tables)
        vector = Vector(slopes, statistics.counts, statistics.sums, statistics.frames)
        products = vector.products_q15(self.matrix, self.units) - self.along_centre
        likeness = self._likeness(tables + (products[:count] * self.inverse_lengths >> 11))
        length_q12 = exp2(log2((saturate(products[count:]) ** 2 >> 6).sum() + 1) >> 1)
        stranger = (length_q12 * rule.stranger_weight >> 9) - (vector.din * rule.noise_allowance >> 15)
        others = (likeness.sum() - likeness) * (2**20 // max(count - 1, 1)) >> 20
        shared = saturate(stranger) * self.stranger_share_q12 >> 12
        room = others + self.room_margins_q15 + np.maximum(self.noisy_margins_q15, shared)
        scores: Ints = likeness - np.maximum(stranger, room) - min(vector.voicelessness * doubt, 32767)
        return scores
