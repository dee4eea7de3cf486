"""Residual sums -> a speaker's slopes, and back."""

from dataclasses import replace

import numpy as np

from locutor.device.constants import OCTAVE
from locutor.device.slopes import Slopes
from locutor.device.speakers import Speaker
from locutor.device.twin.fixed import Ints, exp2, round_shift, saturate, top_bit
from locutor.device.twin.slopes import Supervector, log_energy

_LENGTH_STEP_BITS, _LONGEST = 6, 36 * OCTAVE


def _removed_q22(settings: Slopes, nuisance_q15: Ints) -> Ints:
    """The centre plus the nuisance: what lies between a vector and its slopes."""
    used = slice(settings.nuisance + 1)
    amounts = np.r_[2**15, nuisance_q15.astype(np.int64)] * settings.units[used]
    removed: Ints = np.einsum("rk,rkd->kd", amounts[:, None] * settings.scales[used] >> 23, settings.entries[used])
    return removed


def recall_sums(settings: Slopes, sums: Ints, earlier: Speaker) -> Ints:
    """The sums, plus those that made an earlier record."""
    slopes_q22 = earlier.slopes.astype(np.int64).reshape(sums.shape) * earlier.unit >> 8
    heading = saturate(round_shift(_removed_q22(settings, earlier.nuisance) + slopes_q22, 6))
    wanted = np.minimum(earlier.lengths.astype(np.int32) << _LENGTH_STEP_BITS, _LONGEST)
    gain_q12 = exp2(12 * OCTAVE + ((wanted - log_energy(heading)) >> 1))
    rows = sums + round_shift(heading * gain_q12[:, None], 12)
    excess = np.maximum(top_bit(np.abs(rows).max(1, initial=1)) - 13, 0)
    narrowed: Ints = rows >> excess[:, None]
    return narrowed


def with_slopes(speaker: Speaker, settings: Slopes, counts: Ints, sums: Ints) -> Speaker:
    vector, used = Supervector(settings, counts, sums), settings.nuisance + 1
    along = settings.along_centre[:used].astype(np.int64)
    along_centre, nuisance = vector.coordinates_q15[0], vector.coordinates_q15[1:]
    log_length = vector.log_remainder
    extra_q14 = settings.overshoot * exp2(14 * OCTAVE + log_length) >> 15
    nuisance = saturate(nuisance + (nuisance * extra_q14 >> 14))

    vector_q22 = sums * (vector.gains[:, None] * vector.inverse_norm_q15 >> 15) >> 7
    slopes_q16 = saturate(round_shift(vector_q22 - _removed_q22(settings, nuisance), 6))
    largest = int(np.abs(slopes_q16).max(initial=127))
    return replace(
        speaker,
        unit=(largest << 14) // 127,
        inverse_length=int(exp2(11 * OCTAVE - log_length)),
        along_centre=int(saturate(along_centre - (nuisance * along[1:] >> 15).sum())),
        slopes=round_shift(slopes_q16 * ((127 << 22) // largest), 22).astype(np.int8).ravel(),
        lengths=round_shift(log_energy(sums), _LENGTH_STEP_BITS).astype(np.uint8),
        nuisance=nuisance.astype(np.int16),
    )
