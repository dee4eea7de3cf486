"""The section of a model that gives each table entry a slope, and that knows how channels vary."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import MAX_CODEWORDS, MAX_DIRECTIONS, MAX_FEATURES, MAX_NUISANCE, MAX_UNIT
from locutor.device.schema import Record, array, number, require

_PER_DIRECTION = range(1, MAX_DIRECTIONS + 1)
_PER_CODEWORD = range(1, MAX_CODEWORDS + 1)


@dataclass(frozen=True, eq=False)
class Slopes(Record):
    """Directions in the space of utterance vectors: the centre, then the nuisance ones. Any others go unused.

    An entry of a direction is a 4-bit integer, times its codeword's scale, times the direction's unit.
    """

    TAG = b"SLOP"

    relevance: int = number(1, 2048)  # The count, in eighths, at which a codeword has half of its full weight.
    overshoot: int = number(0, 32767)  # Q15. How much more than all of the nuisance to take from a speaker.
    nuisance: int = number(0, MAX_NUISANCE)
    units: NDArray[np.int32] = array(np.int32, _PER_DIRECTION, within=(0, MAX_UNIT))  # Q30.
    along_centre: NDArray[np.int16] = array(np.int16, _PER_DIRECTION)  # Each direction times the centre, Q15.
    scales: NDArray[np.uint8] = array(np.uint8, _PER_DIRECTION, _PER_CODEWORD)
    # A byte holds a feature of an even codeword in its low half, and of the next codeword in its high half.
    nibbles: NDArray[np.int8] = array(np.int8, _PER_DIRECTION, _PER_CODEWORD, range(2, MAX_FEATURES + 1, 2))

    def __post_init__(self) -> None:
        super().__post_init__()
        count, codewords = self.scales.shape
        require(self.nuisance < count == len(self.units) == len(self.along_centre), "directions are missing")
        require(self.nibbles.shape[:2] == (count, codewords / 2), "the directions are misshapen")

    @property
    def shape(self) -> tuple[int, int]:
        """Of an utterance vector: codewords, and features rounded up to an even number."""
        return self.scales.shape[1], self.nibbles.shape[2]

    @cached_property
    def entries(self) -> NDArray[np.int8]:
        """The 4-bit integers: (directions, codewords, features)."""
        return np.stack([self.nibbles << 4 >> 4, self.nibbles >> 4], 2).reshape(-1, *self.shape)

    @cached_property
    def directions(self) -> NDArray[np.float64]:
        """The centre and the nuisance directions, each in its own unit: (directions, codewords * features)."""
        used = slice(self.nuisance + 1)
        return np.multiply(self.entries[used], self.scales[used, :, None], dtype=np.float64).reshape(used.stop, -1)
