"""The section of a model that turns similarities into decisions. Changing it keeps enrolments valid."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.blocks import from_blocks
from locutor.device.constants import COUNT_LIMIT, CURVE_POINTS, LANES, MAX_CODEWORDS, MAX_HIDDEN, MAX_PROBES
from locutor.device.schema import Record, array, later_number, number

MILLION = 1_000_000


class Input(IntEnum):
    """The probes' last inputs, counted from the end, as in model.h."""

    COMMON_MODE = -4  # A sixteenth of the length of the sum of the supervector's rows.
    REMAINDER = -3  # Half the length of what the centre and the nuisance directions leave of the supervector.
    SHORTNESS = -2
    ONE = -1


class Probe(IntEnum):
    """The first rows of `Rule.probes`, as in probes.h. Each is positive if it is so."""

    NON_SPEECH = 0
    NOISY = 1
    NARROW_BAND = 2


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """A speaker's score is log2 of their odds against a guest, in Q8 (see docs/design.md):

    lead = (similarity - guest_weight * mean) / spread
    score = lead - rival_weight * max((rival - mean) / spread - rival_margin, 0) + odds_offset

    `mean` and `spread` are those of a guest's similarity, by the network, and `rival` is the highest other speaker's.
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
    # The network. Matrices are in blocks, and rows that they lack give 0.
    outputs: NDArray[np.int16] = array(np.int16, 2, MAX_HIDDEN)  # Q12: for the mean, and for log2 of the spread.
    probes: NDArray[np.int16] = array(np.int16, range(MAX_PROBES // LANES + 1), range(MAX_CODEWORDS), LANES, 2)  # Q10.
    hidden: NDArray[np.int16] = array(np.int16, range(MAX_HIDDEN // LANES + 1), range(2 * MAX_PROBES), LANES, 2)  # Q15.
    phrase_margin: int = later_number(0, 32767)  # The spreads that `mean` rises by, for a speaker with a phrase.

    def takes(self, inputs: int) -> bool:
        layers = (self.probes, inputs), (self.hidden, 3 * self.probe_count)
        return all(blocks.shape[1] == ((columns + 1) // 2 if len(blocks) else 0) for blocks, columns in layers)

    @property
    def probe_count(self) -> int:
        return len(self.probes) * LANES

    @cached_property
    def probe_matrix(self) -> NDArray[np.float64]:
        """(probes, inputs rounded up to an even number)"""
        return from_blocks(self.probes).astype(np.float64)

    @cached_property
    def hidden_matrix(self) -> NDArray[np.float64]:
        """(units, the clip's probes, then the speaker's, then their products)"""
        return from_blocks(self.hidden).reshape(len(self.hidden) * LANES, 3 * self.probe_count).astype(np.float64)
