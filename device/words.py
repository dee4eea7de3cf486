"""The sections of a model that recognise words: features of their own, a discrete HMM for each word, and a network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    LANES,
    MAX_CODEWORDS,
    MAX_FEATURES,
    MAX_STATES,
    MAX_STREAMS,
    MAX_WORD_DEPTH,
    MAX_WORD_PATCH,
    MAX_WORD_WIDTH,
    MAX_WORDS,
    WORD_TAPS,
    WORDS_STATE_SIZE,
)
from locutor.device.front_end import Features
from locutor.device.schema import Record, array, number, require

_PER_FEATURE = range(2, MAX_FEATURES + 1, 2)
_PER_WORD = range(1, MAX_WORDS + 1)
_STREAMS = range(1, MAX_STREAMS + 1)
_CODEWORDS = range(LANES, MAX_CODEWORDS + 1, LANES)
_WIDTHS = range(8, MAX_WORD_WIDTH + 1, 8)
_PATCHES = range(8, MAX_WORD_PATCH + 1, 8)


@dataclass(frozen=True, eq=False)
class Vocabulary(Record):
    """Costs are negative log probabilities, all in one step, which the trainer chooses."""

    TAG = b"WORD"

    # The features split evenly into streams, each with a codebook laid out as in `Codebook`.
    bias: NDArray[np.int32] = array(np.int32, _STREAMS, _CODEWORDS)
    planes: NDArray[np.int16] = array(np.int16, _STREAMS, range(1, MAX_CODEWORDS), range(1, MAX_FEATURES), LANES, 2)
    offset: NDArray[np.int16] = array(np.int16, _PER_FEATURE)
    gain: NDArray[np.int16] = array(np.int16, _PER_FEATURE)
    states: int = number(1, MAX_STATES)
    passage: NDArray[np.int32] = array(np.int32, _PER_WORD, within=(-32768, 32767))  # Of a word's transitions.
    # For each codeword of each stream: every word's states in turn, the background, and padding.
    # The first half of such a row is in the low four bits of its bytes, and the second in the high ones.
    costs: NDArray[np.uint8] = array(np.uint8, _STREAMS, _CODEWORDS, range(4, MAX_WORDS * MAX_STATES, 4))
    filler_handicap: int = number(0, 255)  # The filler costs this much more than a frame's best state,
    filler_ceiling: int = number(0, 255)  # but never more than this, or than the background.
    outside_shift: int = number(0, 8)  # Around the word, what the filler explains better is halved this often.
    limit: int = number(-(2**24), 2**24)  # The highest rejection score with which a word is given.
    spelling: NDArray[np.uint8] = array(np.uint8, range(1, 2**16))  # Each word in UTF-8, and a zero.

    def __post_init__(self) -> None:
        super().__post_init__()
        streams, codewords = self.bias.shape
        pairs, words = self.planes.shape[2], len(self.passage)
        require(self.planes.shape[:2] == (streams, codewords // LANES), "the words' codebooks are misshapen")
        require(len(self.offset) == len(self.gain) == 2 * pairs * streams, "the words' weights do not fit")
        row_bytes = (words * self.states // 8 + 1) * 4
        require(self.costs.shape == (streams, codewords, row_bytes), "the words' tables are misshapen")
        require(not self.spelling[-1] and len(self.names) == words, "the words' names do not fit")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name.decode(errors="replace") for name in self.spelling.tobytes().split(b"\0")[:-1])


@dataclass(frozen=True, eq=False)
class WordNetwork(Record):
    """Gives a cost for each state of a second, coarser chain of each word, in the vocabulary's steps."""

    TAG = b"WNET"

    inputs: int = number(1, MAX_FEATURES)  # It reads so many of a frame's first features,
    stride: int = number(1, MAX_WORD_PATCH)  # and takes a step after so many frames.
    states: int = number(1, MAX_STATES)
    # Each layer is (outputs, what it reads), with the oldest frame or step first.
    first: NDArray[np.int8] = array(np.int8, _WIDTHS, _PATCHES)
    hidden: NDArray[np.int8] = array(np.int8, range(1, MAX_WORD_DEPTH + 1), _WIDTHS, _PATCHES)
    last: NDArray[np.int8] = array(np.int8, range(2, MAX_WORDS * MAX_STATES + 2), _WIDTHS)  # The last output is talk.
    bias: NDArray[np.int32] = array(np.int32, range(1, 2**16), within=(-(2**29), 2**29))  # Of each output in turn.
    shift: NDArray[np.int32] = array(np.int32, range(3, MAX_WORD_DEPTH + 3), within=(0, 30))  # Of each layer.
    prior: int = number(-32768, 32767)  # What every word costs from the start.

    def __post_init__(self) -> None:
        super().__post_init__()
        depth, width = len(self.hidden), self.width
        require(self.first.shape[1] % self.inputs == 0 and self.stride <= self.window, "the network skips input")
        shapes = self.hidden.shape[1:], self.last.shape, len(self.bias), len(self.shift)
        outputs = self.words * self.states + 1
        wanted = (width, WORD_TAPS * width), (outputs, width), (depth + 1) * width + outputs, depth + 2
        require(shapes == wanted, "the words' network is misshapen")

    @property
    def width(self) -> int:
        return len(self.first)

    @property
    def window(self) -> int:
        """The frames that a step reads."""
        return int(self.first.shape[1]) // self.inputs

    @property
    def words(self) -> int:
        return (len(self.last) - 1) // self.states

    @property
    def ram_bytes(self) -> int:
        """What word_network.c allocates."""
        lines = 2 ** len(self.hidden) - 1
        values = self.window * self.inputs + (lines * WORD_TAPS + 1) * self.width
        return int(2 * values + 4 * self.words * (self.states + 1))


@dataclass(frozen=True)
class Words:
    vocabulary: Vocabulary
    features: Features
    network: WordNetwork | None = None

    def __post_init__(self) -> None:
        require(self.features.count == len(self.vocabulary.gain), "the words do not fit their features")
        if network := self.network:
            fits = network.inputs <= self.features.count and network.words == len(self.vocabulary.passage)
            require(fits, "the words do not fit their network")

    @property
    def records(self) -> tuple[Record, ...]:
        """In the file's order."""
        return tuple(record for record in (self.vocabulary, self.network, self.features) if record)

    @property
    def flash_bytes(self) -> int:
        return sum(len(record.section) for record in self.records)

    @property
    def ram_bytes(self) -> int:
        """What words.c allocates."""
        vocabulary = self.vocabulary
        paths = len(vocabulary.passage) * (vocabulary.states + 1)
        stages = sum(stage.ram_bytes for stage in (self.features, self.network) if stage)
        return WORDS_STATE_SIZE + stages + 4 * paths + 2 * len(vocabulary.costs[0, 0])
