"""Operations along the axis of time that TFLite has no one operator for."""

import numpy as np

from locutor.device.constants import OCTAVE
from locutor.export.tflite.graph import Tensor

_LEVEL_RANGE = 48 * OCTAVE  # From the faintest band of 16-bit audio to the loudest.
_LONGEST_REACH = 2**16


def positions(rows: Tensor) -> Tensor:
    """0, 1, 2 and so on down a column, as floats."""
    return rows.length().arange().astype(np.float32).reshape(-1, 1)


def chosen(flags: Tensor) -> Tensor:
    """The places of the ones in a column of flags. Without any, all places: kernels take no empty tensor."""
    return (flags - flags.max(0) > -1).reshape(-1).apply("WHERE", dtype=np.int64).reshape(-1)


def recent_sum(flags: Tensor, before: int, after: int = 0) -> Tensor:
    """For each of a column of flags, the ones from `before` rows earlier to `after` rows later."""
    totals = flags.pad((before + 1, after), (0, 0)).cumsum()
    return totals[before + 1 + after :, :] - totals[: -before - 1 - after, :]


def falling_floor(levels: Tensor, rise: int) -> Tensor:
    """floor[t] = min(levels[t], floor[t - 1] + rise) down each column. Each step doubles the look back."""
    now = levels.length().arange()
    risen = now.astype(np.float32).reshape(-1, 1) * rise
    lowest, reach = levels - risen, 1
    while reach * rise < _LEVEL_RANGE and reach < _LONGEST_REACH:
        lowest = lowest.minimum(lowest.take((now - reach).maximum(0)))
        reach *= 2
    return lowest + risen
