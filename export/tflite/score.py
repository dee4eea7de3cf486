"""Statistics against each speaker's tables -> their similarity. Divisors undo the runtime's fixed-point scales."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import CURVE_POINTS, OCTAVE, SHORTEST, TABLE_STEP_BITS
from locutor.device.slopes import Slopes
from locutor.device.twin.score import Scorer
from locutor.export.tflite.graph import Tensor
from locutor.export.tflite.statistics import Statistics

Inputs = list[tuple[Tensor, int]]  # All but the last, which is 1: in parts, each with its length.

_FAINTEST_ENERGY = 2**12  # Of a codeword's sums.


def compare(scorer: Scorer, statistics: Statistics, embedding: Tensor | None, frames: Tensor) -> tuple[Tensor, Inputs]:
    """The (1, speakers) similarities, and what the probes take."""
    model, rule = scorer.model, scorer.model.rule
    shares = (statistics.counts / statistics.counts.sum(0)).reshape(1, -1)
    added = rule.background_weight / 2**12 * 2 ** (model.tables.background / OCTAVE)
    table_step = (1 << TABLE_STEP_BITS) / OCTAVE / (1 + added.sum())
    plain = (shares + added).dot_rows(scorer.tables.astype(np.int8)) * (table_step * rule.table_weight / 2**12)
    inputs, lengths = [(shares.sqrt(), model.codebook.size)], [frames.like([[0]])] * 2
    if slopes := model.slopes:
        rows, used = _supervector(slopes, statistics), slice(slopes.nuisance + 1)
        vector = rows.reshape(1, -1)
        products = _products(vector, scorer.slopes, scorer.units, scorer.along_centre)
        along = _products(vector, slopes.directions, slopes.units[used], slopes.along_centre[used])
        squared = along[:, :1] * -2 + (1 - slopes.along_centre[0] / 2**15)
        if slopes.nuisance:
            inputs.append((nuisance := along[:, 1:], slopes.nuisance))
            products += nuisance.dot_rows(scorer.nuisance / 2**15) * (rule.channel_weight / 2**12)
            squared -= (nuisance * nuisance).sum(1)
        plain += products * (scorer.inverse_lengths / 2**11)
        common_mode = rows.sum(0)
        lengths = [((common_mode * common_mode).sum(1).sqrt() / 16).minimum(1), squared.clip(2**-6, 2).sqrt() / 2]
    if embedding:
        plain += embedding.dot_rows(scorer.embeddings.astype(np.int16)) * (rule.embedding_weight / 2**26)
    inputs += [(part, 1) for part in (*lengths, (frames.like(SHORTEST) / frames.maximum(SHORTEST)).sqrt())]

    nearness = (frames.like(1) - (frames.log2() - np.arange(CURVE_POINTS)).apply("ABS")).maximum(0)
    gain, offset = ((nearness * curve).sum(1) for curve in (rule.clip_gain / 2**6, rule.clip_offset / OCTAVE))
    normalised = plain * (scorer.enrolment_gains / 2**12) * gain + offset + scorer.enrolment_offsets / OCTAVE
    return normalised.limit(2**15 / OCTAVE), inputs


def _supervector(settings: Slopes, statistics: Statistics) -> Tensor:
    """The utterance as (codewords, features), at unit length."""
    counts, sums = statistics.counts, statistics.residual_sums()
    weights = counts / (counts + settings.relevance)
    energies = (sums * sums).sum(1) + _FAINTEST_ENERGY
    return sums * (weights / weights.sum(0) / energies).sqrt()


def _products(
    vector: Tensor, rows: NDArray[np.float64], units_q30: NDArray[np.integer], along_centre_q15: NDArray[np.integer]
) -> Tensor:
    """Of the centred vector with rows that are rounded to 8 bits, as speakers' slopes are already."""
    steps = np.maximum(np.abs(rows).max(1) / 127, 1)
    rounded = np.rint(rows / steps[:, None]).astype(np.int8)
    products: Tensor = vector.dot_rows(rounded) * (steps * units_q30 / 2**30) - along_centre_q15 / 2**15
    return products
