"""Statistics against each speaker's tables -> their similarity."""

from collections.abc import Sequence

import numpy as np

from locutor.device.constants import MOST_BACKGROUND, SHARES
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints, exp2, log2, saturate
from locutor.device.twin.pool import cosines_q15, to_unit_length
from locutor.device.twin.rule import interpolate
from locutor.device.twin.slopes import Supervector
from locutor.device.twin.statistics import Statistics


class Scorer:
    """Holds what the speakers bring to a similarity, each as an array with a value or a row for every speaker."""

    def __init__(self, model: Model, speakers: Sequence[Speaker]) -> None:
        def column(name: str) -> Ints:
            return np.array([getattr(speaker, name) for speaker in speakers], np.int64)

        self.model, self.speakers, rule, count = model, speakers, model.rule, len(speakers)
        self.tables = np.array([speaker.table for speaker in speakers], np.float32).reshape(count, model.codebook.size)
        self.enrolment_gains = interpolate(rule.enrolment_gain, column("frames"))
        self.enrolment_offsets = interpolate(rule.enrolment_offset, column("frames"))
        self.slopes = np.array([speaker.slopes for speaker in speakers], np.float64)
        self.nuisance, self.units = column("nuisance"), column("unit")
        own = model.encoder.dimensions if model.encoder else 0
        self.embeddings = np.array([speaker.embedding[:own] for speaker in speakers], np.int64)
        self.large = np.array([speaker.embedding[own:] for speaker in speakers if model.large], np.int64)
        self.along_centre, self.inverse_lengths = column("along_centre"), column("inverse_length")

    def similarities(self, statistics: Statistics, vector: Supervector | None) -> Ints:
        """Normalised for both durations, in Q8. Needs at least one speaker."""
        rule = self.model.rule
        plain_q15 = self._table_scores_q12(statistics) * rule.table_weight >> 9
        if vector:
            product = self.products_q15(vector) + (self.nuisance_products_q15(vector) * rule.channel_weight >> 12)
            plain_q15 += saturate(product) * self.inverse_lengths >> 11
        if statistics.pool:
            plain_q15 += cosines_q15(self.embeddings, statistics.pool.embedding()) * rule.embedding_weight >> 12
        if self.model.large:
            plain_q15 += cosines_q15(self.large, to_unit_length(statistics.large)) * self.model.large.weight >> 12
        scaled = (plain_q15 * self.enrolment_gains >> 12) * interpolate(rule.clip_gain, statistics.frames) >> 13
        return saturate(scaled + interpolate(rule.clip_offset, statistics.frames) + self.enrolment_offsets)

    def products_q15(self, vector: Supervector) -> Ints:
        """Of the centred vector with each speaker's slopes."""
        return vector.products_q15(self.slopes, self.units) - self.along_centre

    def nuisance_products_q15(self, vector: Supervector) -> Ints:
        return saturate((self.nuisance * vector.coordinates_q15[1:] >> 15).sum(1))

    def _table_scores_q12(self, statistics: Statistics) -> Ints:
        """The mean over frames, and some of the background, of log2 P(k | speaker) / P(k). Float32 holds its sums."""
        heard = statistics.frames * SHARES
        added = heard * self.model.rule.background_weight >> 12
        excess = max((heard + added).bit_length() - 15, 0)
        usual = np.minimum(exp2(log2((added >> excess) + 1) + self.model.tables.background), MOST_BACKGROUND)
        counts = saturate((statistics.counts >> excess) + usual * bool(added))
        scores: Ints = ((self.tables @ counts.astype(np.float32)).astype(np.int64) << 8) // counts.sum()
        return scores
