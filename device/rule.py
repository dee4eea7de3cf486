"""The section of a model that turns raw scores into decisions. Changing it keeps enrolments valid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import COUNT_LIMIT, CURVE_POINTS
from locutor.device.schema import Record, array, number

MILLION = 1_000_000


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """A speaker's score is log2 of their odds against a guest, in Q8 (see docs/design.md):

    likeness = (cosine + table_weight * table) * enrolment_gain - oddness_weight * oddness
    score = (likeness - baseline) * clip_gain + clip_offset + enrolment_offset

    Point i of a curve is its value at 2**i: of frames, or for `threshold` of the odds against one guest's
    passing as one speaker. Between points it is linear in the logarithm.
    """

    TAG = b"RULE"

    guests_per_million: int = number(1, MILLION)  # That may get a name.
    least_frames: int = number(1, COUNT_LIMIT)  # For any answer but `too_short`.
    least_enrolment: int = number(1, COUNT_LIMIT)
    wanted_enrolment: int = number(1, COUNT_LIMIT)
    table_weight: int = number(-32767, 32767)  # Weights are Q12.
    oddness_weight: int = number(-32767, 32767)
    stranger_weight: int = number(-32767, 32767)
    noise_allowance: int = number(-32767, 32767)  # This and the margins are Q15.
    room_margin: int = number(-32767, 32767)
    noisy_margin: int = number(-32767, 32767)
    lone_margin: int = number(-32767, 32767)
    # Speakers who enrol through one microphone are closer than this, and so are guests who speak into it.
    usual_closeness: int = number(-32767, 32767)  # Q15.
    close_stranger_share: int = number(-32767, 32767)  # The most of a stranger's score that is then added, Q12.
    clip_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q6.
    clip_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    enrolment_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q12.
    enrolment_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    threshold: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
