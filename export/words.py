"""Trained word models -> the integer tables that the device decodes with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.codebook import euclidean_planes
from locutor.device.words import Vocabulary

NO_LIMIT = 2**24


@dataclass(frozen=True)
class Streams:
    """What turns a frame's features into a codeword in each stream."""

    offset: NDArray[np.int16]  # as `stages.weigh` takes them
    gain: NDArray[np.int16]
    codebooks: NDArray[np.int8]  # (streams, codewords, features of a stream)


@dataclass(frozen=True)
class Hmms:
    """Probabilities. A word's states follow each other without skips."""

    emission: NDArray[np.float64]  # (streams, codewords, words, states)
    background: NDArray[np.float64]  # (streams, codewords)
    leave: NDArray[np.float64]  # (words, states)


@dataclass(frozen=True)
class Filler:
    """The model of any other sound, which a word must rival: see docs/words.md."""

    handicap_bits: float = 0.45  # for each stream
    outside_shift: int = 2


def quantize_words(names: Sequence[str], streams: Streams, hmms: Hmms, filler: Filler | None) -> Vocabulary:
    """With no limit yet, so that every utterance gets a word. Without a filler, decoding is plain Viterbi."""
    count, codewords = hmms.background.shape
    # Every path leaves each state once. So staying is charged to every frame, and leaving to the word.
    stay, leave = -np.log2(1 - hmms.leave), -np.log2(hmms.leave)
    inside = stay / count - np.log2(hmms.emission)
    bits = np.dstack([inside.reshape(count, codewords, -1), -np.log2(hmms.background)])
    steps_per_bit = 15 / bits.max()

    def steps(bits: NDArray[np.float64]) -> NDArray[np.int32]:
        return np.asarray(np.rint(bits * steps_per_bit), np.int32)

    low, high = np.dsplit(np.pad(steps(bits), [(0, 0), (0, 0), (0, -bits.shape[2] % 8)]), 2)
    planes, bias = zip(*map(euclidean_planes, streams.codebooks), strict=True)
    return Vocabulary(
        bias=np.stack(bias),
        planes=np.stack(planes),
        offset=streams.offset,
        gain=streams.gain,
        states=hmms.leave.shape[1],
        passage=steps((leave - stay).sum(1)),
        costs=(low | high << 4).astype(np.uint8),
        filler_handicap=round(count * filler.handicap_bits * steps_per_bit) if filler else 255,
        filler_ceiling=round(count * np.log2(codewords) * steps_per_bit) if filler else 255,
        outside_shift=filler.outside_shift if filler else 0,
        limit=NO_LIMIT,
        spelling=np.frombuffer("".join(f"{name}\0" for name in names).encode(), np.uint8),
    )
