"""Trained word models -> the integer tables that the device decodes with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locutor.device.codebook import euclidean_planes
from locutor.device.words import Vocabulary, WordNetwork

NO_LIMIT = 2**24
ONE = 256  # An activation of 1 in the network.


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

    @property
    def bits(self) -> NDArray[np.float64]:
        """(streams, codewords, every word's states and then the background).

        Every path leaves each state once. So staying is charged to every frame, and leaving to the word.
        """
        count, codewords = self.background.shape
        inside = -np.log2(1 - self.leave) / count - np.log2(self.emission)
        return np.dstack([inside.reshape(count, codewords, -1), -np.log2(self.background)])

    @property
    def steps_per_bit(self) -> float:
        """The finest with which a cost fits four bits."""
        return float(15 / self.bits.max())


@dataclass(frozen=True)
class Filler:
    """The model of any other sound, which a word must rival: see docs/words.md."""

    handicap_bits: float = 0.45  # for each stream
    outside_shift: int = 2


def quantize_words(names: Sequence[str], streams: Streams, hmms: Hmms, filler: Filler | None) -> Vocabulary:
    """With no limit yet, so that every utterance gets a word. Without a filler, decoding is plain Viterbi."""
    count, codewords = hmms.background.shape
    bits, steps_per_bit = hmms.bits, hmms.steps_per_bit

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
        passage=steps(np.log2(1 / hmms.leave - 1).sum(1)),
        costs=(low | high << 4).astype(np.uint8),
        filler_handicap=round(count * filler.handicap_bits * steps_per_bit) if filler else 255,
        filler_ceiling=round(count * np.log2(codewords) * steps_per_bit) if filler else 255,
        outside_shift=filler.outside_shift if filler else 0,
        limit=NO_LIMIT,
        spelling=np.frombuffer("".join(f"{name}\0" for name in names).encode(), np.uint8),
    )


def quantize_network(
    layers: Sequence[NDArray[np.float32]],
    inputs: int,
    stride: int,
    states: int,
    steps_in: float,
    steps_out: float,
    prior: float = 0,
) -> WordNetwork:
    """Each layer is (what it reads and then 1, outputs). A 1 is `steps_in` in a feature, and `steps_out` in a cost."""
    ones, weights, biases, shifts = [steps_in, *[ONE] * (len(layers) - 1), steps_out], [], [], []
    for layer, one_in, one_out in zip(layers, ones, ones[1:], strict=False):
        scaled = layer[:-1].T.astype(np.float64) * one_out / one_in
        shift = int(np.clip(np.log2(127 / np.abs(scaled).max()), 0, 16))
        weights.append(np.rint(scaled * 2**shift).clip(-127, 127))
        biases.append(np.floor((layer[-1].astype(np.float64) * one_out + 0.5) * 2**shift))
        shifts.append(shift)
    first, *hidden, last = weights
    arrays = first, np.stack(hidden), last, np.concatenate(biases), np.array(shifts)
    return WordNetwork(inputs, stride, states, *arrays, round(prior * steps_out))
