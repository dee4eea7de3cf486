"""The sections of a large model that tie it to a published encoder, which lies in a file of its own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import MAX_LARGE_DIMENSIONS, MAX_LARGE_WEIGHT
from locutor.device.schema import Record, array, number, text


@dataclass(frozen=True, eq=False)
class Large(Record):
    TAG = b"LARG"

    weight: int = number(0, MAX_LARGE_WEIGHT)  # Of its cosine in the similarity, Q12.
    centre: NDArray[np.int16] = array(np.int16, range(4, MAX_LARGE_DIMENSIONS + 1, 4))  # Of unit embeddings, Q14.
    sha256: NDArray[np.uint8] = array(np.uint8, 32)  # Of the encoder's file.

    @property
    def dimensions(self) -> int:
        return len(self.centre)

    @property
    def ram_bytes(self) -> int:
        """What large.c and encoder.c allocate for it."""
        return 28 * self.dimensions


@dataclass(frozen=True, eq=False)
class EncoderFile(Record):
    """Where that file was last seen. Only Python reads it."""

    TAG = b"PATH"

    path: str = text(4096)
