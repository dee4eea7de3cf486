"""The section of a model that turns raw scores into decisions. Changing it keeps enrolments valid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import COUNT_LIMIT, CURVE_POINTS
from locutor.device.schema import Record, array, number

MILLION = 1_000_000


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """score = raw * clip_gain * enrolment_gain + clip_offset + enrolment_offset: log2 odds, in Q8.

    Point i of a curve is its value at 2**i: of frames, or for `threshold` of the odds against one guest's
    passing as one speaker. Between points it is linear in the logarithm.
    """

    TAG = b"RULE"

    guests_per_million: int = number(1, MILLION)  # That may get a name.
    least_frames: int = number(1, COUNT_LIMIT)  # For any answer but `too_short`.
    least_enrolment: int = number(1, COUNT_LIMIT)
    wanted_enrolment: int = number(1, COUNT_LIMIT)
    table_weight: int = number(0, 32767)  # Q12.
    clip_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q6.
    clip_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    enrolment_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q12.
    enrolment_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    threshold: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
