"""Statistics against each speaker's tables -> raw scores. Divisors undo the runtime's fixed-point scales."""

import numpy as np

from locutor.device.constants import OCTAVE, TABLE_STEP_BITS
from locutor.device.model import Model
from locutor.device.slopes import Slopes
from locutor.device.twin.score import Scorer
from locutor.export.tflite.graph import Tensor
from locutor.export.tflite.statistics import Statistics

_FAINTEST_ENERGY = 2**12  # Of a codeword's sums.


def raw_scores(model: Model, scorer: Scorer, statistics: Statistics) -> Tensor:
    """(1, speakers)"""
    rule, count = model.rule, len(model.speakers)
    frequencies = (statistics.counts / statistics.counts.sum(0)).reshape(1, -1)
    table_step = (1 << TABLE_STEP_BITS) / OCTAVE
    tables = frequencies.dot_rows(scorer.tables.astype(np.int8)) * (table_step * rule.table_weight / 2**12)
    if not model.slopes:
        return _likeness(scorer, tables)

    products = _products(scorer, _vector(model.slopes, statistics))
    likeness = _likeness(scorer, tables + products[:, :count] * (scorer.inverse_lengths / 2**11))
    probes = frequencies.sqrt().dot_rows(model.slopes.probes / 2**11, model.slopes.probe_bias / 2**15).clip(0, 1)
    voicelessness, din = probes[:, 2:3], probes[:, 3:]
    along_voices = (products * products * (np.arange(len(scorer.matrix)) >= count)).sum(1).sqrt()
    stranger = along_voices * (rule.stranger_weight / 2**12) - din * (rule.noise_allowance / 2**15)
    others = (likeness.sum(1) - likeness) / max(count - 1, 1)
    shared = stranger * (scorer.stranger_share_q12 / 2**12)
    room = others + scorer.room_margins_q15 / 2**15 + shared.maximum(scorer.noisy_margins_q15 / 2**15)
    return likeness - stranger.maximum(room) - voicelessness


def _likeness(scorer: Scorer, plain: Tensor) -> Tensor:
    return plain * (scorer.enrolment_gains / 2**12) - scorer.handicaps_q15 / 2**15


def _vector(settings: Slopes, statistics: Statistics) -> Tensor:
    """The utterance as (1, codewords * features), at unit length."""
    counts, sums = statistics.counts, statistics.residual_sums()
    weights = counts / (counts + settings.relevance)
    energies = (sums * sums).sum(1) + _FAINTEST_ENERGY
    return (sums * (weights / weights.sum(0) / energies).sqrt()).reshape(1, -1)


def _products(scorer: Scorer, vector: Tensor) -> Tensor:
    """With each speaker's slopes, which are 8-bit already, and each voice direction, rounded to 8 bits."""
    steps = np.maximum(np.abs(scorer.matrix).max(1) / 127, 1)
    rows = np.rint(scorer.matrix / steps[:, None]).astype(np.int8)
    products: Tensor = vector.dot_rows(rows) * (steps * scorer.units / 2**30) - scorer.along_centre / 2**15
    return products
