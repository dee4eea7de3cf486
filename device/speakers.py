"""The sections of a model that say how voices are summed up, and that hold the enrolled ones."""

import struct
import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    COUNT_LIMIT,
    FRAMES_PER_SECOND,
    MAX_CODEWORDS,
    MAX_DIMENSIONS,
    MAX_FEATURES,
    MAX_FINGERPRINTS,
    MAX_LARGE_DIMENSIONS,
    MAX_NAME_BYTES,
    MAX_NUISANCE,
    MAX_RECORD_WORDS,
    MAX_SLOPE_UNIT,
    NEIGHBOURS,
)
from locutor.device.schema import INT32_MAX, Record, array, later_array, number, require, section_of, text

_PER_CODEWORD = range(1, MAX_CODEWORDS + 1)
_EMBEDDED = range(MAX_DIMENSIONS + MAX_LARGE_DIMENSIONS + 1)


@dataclass(frozen=True, eq=False)
class Tables(Record):
    """How an utterance's statistics are gathered, and how they become a speaker's tables."""

    TAG = b"TABL"

    neighbours: int = number(1, NEIGHBOURS)  # The codewords that share a frame: 1 or 3.
    sharpness: int = number(0, 32767)  # Level steps by which a share falls for each 256 of cost.
    smoothing: int = number(1, 1024)  # Added to each count, in eighths of a frame.
    background: NDArray[np.int16] = array(np.int16, _PER_CODEWORD, within=(-8192, 0))  # log2 P(k), Q8.

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.neighbours != 2, "a frame goes to 1 or 3 codewords")


@dataclass(frozen=True, eq=False)
class Speaker(Record):
    """The same bytes serve in a model file, in RAM and in a flash store. They end with their own CRC."""

    TAG = b"SPK2"
    FORMAT_1_TAG = b"SPKR"  # The same fields, without the CRC.

    identity: int = number(-INT32_MAX - 1)  # That of the model on which they enrolled.
    name: str = text(MAX_NAME_BYTES)
    frames: int = number(1, COUNT_LIMIT)
    unit: int = number(0, MAX_SLOPE_UNIT)  # Of the slopes, Q30.
    inverse_length: int = number(0, 32767)  # Q11.
    along_centre: int = number(-32768, 32767)  # Q15.
    phrase: int = number(-INT32_MAX - 1)  # Whether it is all takes of one phrase, if the rule has a `phrase_margin`.
    unused: int = number(-INT32_MAX - 1)  # Zero, but in a record that format 1 wrote.
    table: NDArray[np.int8] = array(np.int8, _PER_CODEWORD)  # log2 P(k | speaker) / P(k), in 16ths.
    # The rest is empty without slopes. The last two let more speech be added.
    slopes: NDArray[np.int8] = array(np.int8, range(MAX_CODEWORDS * MAX_FEATURES + 1))
    lengths: NDArray[np.uint8] = array(np.uint8, range(MAX_CODEWORDS + 1))  # log2 of each codeword's sums, in 8ths.
    nuisance: NDArray[np.int16] = array(np.int16, range(MAX_NUISANCE + 1))  # What was taken out, Q15.
    embedding: NDArray[np.int16] = later_array(np.int16, _EMBEDDED)  # The encoder's and then a large one's, Q14.

    @cached_property
    def section(self) -> bytes:
        sealed = section_of(self.TAG, self._body() + bytes(4))[:-4]
        return sealed + struct.pack("<I", zlib.crc32(sealed))

    @classmethod
    def read(cls, section: bytes | memoryview) -> "Speaker":
        if section[:4] == cls.FORMAT_1_TAG:
            return cls.from_body(section[8:])
        require(section[:4] == cls.TAG, "this is not a speaker's record")
        require(section[-4:] == struct.pack("<I", zlib.crc32(section[:-4])), "a speaker's checksum is wrong")
        return cls.from_body(section[8:-4])

    @property
    def seconds(self) -> float:
        """Of the speech that they enrolled with."""
        return self.frames / FRAMES_PER_SECOND


@dataclass(frozen=True, eq=False)
class History(Record):
    """What a roster knows of the speaker whose record it follows. Recognition needs none of it.

    The versions of their voice follow these fields, and only a roster reads them. An earlier release kept one step.
    """

    TAG = b"HIST"

    undo_fingerprints: int = number(-1, MAX_FINGERPRINTS)  # Before the last enrolment; -1 if that cannot be undone.
    fingerprints: NDArray[np.uint32] = array(np.uint32, range(MAX_FINGERPRINTS + 1))  # Of the audio enrolled.
    before: NDArray[np.uint32] = array(np.uint32, range(MAX_RECORD_WORDS + 1))  # The record then, if there was one.
