"""What speech shows of its channel: linear measures of the inputs that `Model.probe_inputs` counts."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import MATRIX_BITS, MAX_PROBES, OCTAVE, SHARES, SHORTEST, TABLE_STEP_BITS
from locutor.device.model import Model
from locutor.device.rule import Probe, Rule
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints, exp2, log2, product, round_shift, saturate
from locutor.device.twin.slopes import Supervector, log_energy
from locutor.device.twin.statistics import Statistics


def clip_supervector(model: Model, statistics: Statistics) -> Supervector | None:
    return Supervector(model.slopes, statistics.counts, statistics.sums) if model.slopes else None


def _fraction_q15(log: Ints) -> Ints:
    return exp2(15 * OCTAVE + np.minimum(log, -1))


def _log_common_mode(sum_of_rows: Ints, unit_q30: int) -> Ints:
    """A filter moves every codeword's residuals the same way, and a voice moves each its own."""
    log_length: Ints = (log_energy(sum_of_rows[None].astype(np.int64))[0] >> 1) + log2(max(unit_q30, 1)) - 30 * OCTAVE
    return log_length


def _last_inputs(frames: int, log_lengths: tuple[Ints, Ints] | None) -> Ints:
    lengths = _fraction_q15(np.array(log_lengths) - [4 * OCTAVE, OCTAVE]) if log_lengths else (0, 0)
    return np.array([*lengths, _fraction_q15((log2(SHORTEST) - log2(frames)) >> 1), 32767])


def clip_inputs(statistics: Statistics, vector: Supervector | None) -> Ints:
    """Q15. The square root of each codeword's share of the frames, the nuisance coordinates, and each `Input`."""
    counts, frames = statistics.counts, statistics.frames
    roots = _fraction_q15((log2(np.maximum(counts, 1)) - log2(frames * SHARES)) >> 1) * (counts > 0)
    if not vector:
        return np.concatenate([roots, _last_inputs(frames, None)])
    common_mode = _log_common_mode(saturate((vector.rows_q29 >> 10).sum(0) >> 12), vector.inverse_norm_q15 << 8)
    last = _last_inputs(frames, (common_mode, vector.log_remainder))
    return np.concatenate([roots, vector.coordinates_q15[1:], last])


def speaker_inputs(model: Model, speaker: Speaker) -> Ints:
    roots = _fraction_q15(((speaker.table.astype(np.int32) << TABLE_STEP_BITS) + model.tables.background) >> 1)
    log_lengths = None
    if model.slopes:
        common_mode = _log_common_mode(speaker.slopes.reshape(model.slopes.shape).sum(0, np.int16), speaker.unit)
        log_lengths = common_mode, 11 * OCTAVE - log2(max(speaker.inverse_length, 1))
    return np.concatenate([roots, speaker.nuisance, _last_inputs(speaker.frames, log_lengths)])


def project(matrix: NDArray[np.float64], inputs: Ints) -> Ints:
    return saturate(round_shift(product(inputs, matrix[:, : len(inputs)].T).astype(np.int32), MATRIX_BITS))


def probe(rule: Rule, inputs: Ints) -> Ints:
    """Q10."""
    probes = np.zeros(MAX_PROBES, np.int64)
    if rule.probes.size:
        probes[: rule.probe_count] = project(rule.probe_matrix, inputs)
    return probes


def probe_speaker(model: Model, speaker: Speaker) -> Ints:
    return probe(model.rule, speaker_inputs(model, speaker))


def is_non_speech(model: Model, statistics: Statistics) -> bool:
    return bool(probe(model.rule, clip_inputs(statistics, clip_supervector(model, statistics)))[Probe.NON_SPEECH] > 0)
