"""The section of a model that turns similarities into decisions. Changing it keeps enrolments valid."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.blocks import from_blocks
from locutor.device.constants import COUNT_LIMIT, CURVE_POINTS, LANES, MAX_CODEWORDS, MAX_PROBES
from locutor.device.schema import Record, array, number

MILLION = 1_000_000


class Probe(IntEnum):
    """The rows of `Rule.probes`, as in probes.h."""

    NON_SPEECH = 0  # These three are positive if it is so.
    NOISY = 1
    NARROW_BAND = 2
    CLIP_MEAN = 3
    SPEAKER_MEAN = 4
    CLIP_SPREAD = 5  # Both in log2.
    SPEAKER_SPREAD = 6
    FIRST_TRAIT = 7  # Each from here on is something that a channel may have, if positive.


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """A speaker's score is log2 of their odds against a guest, in Q8 (see docs/design.md):

    lead = (similarity - guest_weight * mean) / spread
    score = lead - rival_weight * max((rival - mean) / spread - rival_margin, 0) + odds_offset

    `mean` and `spread` are those of a guest's similarity, by the probes, and `rival` is the highest other speaker's.
    Point i of a curve is its value at 2**i. Between points it is linear in the logarithm.
    """

    TAG = b"RULE"

    guests_per_million: int = number(1, MILLION)  # That may get a name.
    least_frames: int = number(1, COUNT_LIMIT)  # For any answer but `too_short`.
    least_enrolment: int = number(1, COUNT_LIMIT)
    wanted_enrolment: int = number(1, COUNT_LIMIT)
    table_weight: int = number(-32767, 32767)  # This and the next three are Q12.
    background_weight: int = number(0, 32767)
    channel_weight: int = number(-32767, 32767)
    embedding_weight: int = number(-32767, 32767)
    non_speech_weight: int = number(-32767, 32767)  # This, offsets, margins and thresholds are Q8.
    odds_offset: int = number(-32767, 32767)
    # Over frames.
    clip_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q6.
    clip_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    enrolment_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q12.
    enrolment_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    # Over the number of speakers.
    guest_weight: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q12.
    rival_weight: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Q12.
    rival_margin: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    threshold: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    rate_margin: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Over 1 / guest rate. Added to the threshold.
    # Blocks of a Q10 matrix. Rows that it lacks measure 0.
    probes: NDArray[np.int16] = array(np.int16, range(MAX_PROBES // LANES + 1), range(MAX_CODEWORDS), LANES, 2)

    def takes(self, inputs: int) -> bool:
        blocks, pairs = self.probes.shape[:2]
        return bool(pairs == ((inputs + 1) // 2 if blocks else 0))

    @cached_property
    def probe_matrix(self) -> NDArray[np.float64]:
        """(rows, inputs rounded up to an even number), if there are any."""
        return from_blocks(self.probes).astype(np.float64)
