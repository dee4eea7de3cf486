"""What speech shows of its channel: linear measures of its codewords' shares and its nuisance coordinates."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import MATRIX_BITS, MAX_PROBES, OCTAVE, SHARES, SHORTEST, TABLE_STEP_BITS
from locutor.device.model import Model
from locutor.device.rule import Probe, Rule
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints, exp2, log2, product, round_shift, saturate
from locutor.device.twin.slopes import Supervector
from locutor.device.twin.statistics import Statistics


def clip_supervector(model: Model, statistics: Statistics) -> Supervector | None:
    return Supervector(model.slopes, statistics.counts, statistics.sums) if model.slopes else None


def _roots_q15(log_shares: Ints) -> Ints:
    return exp2(15 * OCTAVE + (np.minimum(log_shares, -1) >> 1))


def _ending(frames: int) -> Ints:
    return np.array([_roots_q15(log2(SHORTEST) - log2(frames)), 32767])


def clip_inputs(statistics: Statistics, vector: Supervector | None) -> Ints:
    """Q15. The square root of each codeword's share of the frames, the nuisance coordinates, shortness, a 1."""
    counts = statistics.counts
    roots = _roots_q15(log2(np.maximum(counts, 1)) - log2(statistics.frames * SHARES)) * (counts > 0)
    return np.concatenate([roots, vector.coordinates_q15[1:] if vector else roots[:0], _ending(statistics.frames)])


def speaker_inputs(model: Model, speaker: Speaker) -> Ints:
    roots = _roots_q15((speaker.table.astype(np.int32) << TABLE_STEP_BITS) + model.tables.background)
    return np.concatenate([roots, speaker.nuisance, _ending(speaker.frames)])


def project(matrix: NDArray[np.float64], inputs: Ints) -> Ints:
    return saturate(round_shift(product(inputs, matrix[:, : len(inputs)].T).astype(np.int32), MATRIX_BITS))


def probe(rule: Rule, inputs: Ints) -> Ints:
    """Q10."""
    probes = np.zeros(MAX_PROBES, np.int64)
    if rule.probes.size:
        probes[: rule.probe_count] = project(rule.probe_matrix, inputs)
    return probes


def is_non_speech(model: Model, statistics: Statistics) -> bool:
    return bool(probe(model.rule, clip_inputs(statistics, clip_supervector(model, statistics)))[Probe.NON_SPEECH] > 0)
