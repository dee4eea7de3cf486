"""The last layer's frames -> each channel's mean and deviation -> the embedding."""

import math
from dataclasses import dataclass, replace

import numpy as np

from locutor.device.constants import EMBEDDING_BITS, POOLED_BITS, POOLED_LIMIT
from locutor.device.encoder import Encoder
from locutor.device.twin.codebook import weigh
from locutor.device.twin.fixed import Ints, round_shift, saturate


def to_unit_length(vector: Ints) -> Ints:
    narrow = vector >> max(int(np.abs(vector).max(initial=0)).bit_length() - 21, 0)
    scale_q30 = (1 << 30 + EMBEDDING_BITS) // math.isqrt(int(narrow @ narrow) + 1)
    return round_shift(narrow * scale_q30, 30)


def cosines_q15(embeddings: Ints, other: Ints) -> Ints:
    return saturate((embeddings @ other).astype(np.int32) >> (2 * EMBEDDING_BITS - 15))


@dataclass(frozen=True, eq=False)
class Pool:
    encoder: Encoder
    recalled: Ints  # The embeddings of earlier speech, each times its frames.
    sums: Ints
    squares: Ints
    count: int

    @classmethod
    def empty(cls, encoder: Encoder) -> "Pool":
        zeros = np.zeros(encoder.layers[-1].channels, np.int64)
        return cls(encoder, np.zeros(encoder.dimensions, np.int64), zeros, zeros, 0)

    def with_frames(self, frames: Ints) -> "Pool":
        taken = frames[: POOLED_LIMIT - self.count]
        sums, squares = self.sums + taken.sum(0), self.squares + (taken * taken).sum(0)
        return replace(self, sums=sums, squares=squares, count=self.count + len(taken))

    def with_pool(self, other: "Pool") -> "Pool":
        sums, squares = self.sums + other.sums, self.squares + other.squares
        return replace(self, sums=sums, squares=squares, count=self.count + other.count)

    def with_recalled(self, embedding: Ints, frames: int) -> "Pool":
        return replace(self, recalled=self.recalled + embedding.astype(np.int64) * frames)

    def embedding(self) -> Ints:
        if not self.count:
            return to_unit_length(self.recalled)
        return to_unit_length(to_unit_length(self._projected()) * (self.count * self.encoder.stride) + self.recalled)

    def _projected(self) -> Ints:
        embedder, means_q8 = self.encoder.embedder, (self.sums << 8) // self.count
        variances_q16 = np.maximum((self.squares << 16) // self.count - means_q8 * means_q8, 1 << 16)
        pooled = np.r_[means_q8, np.sqrt(variances_q16).astype(np.int64)] >> (8 - POOLED_BITS)
        weighed = weigh(pooled[None], embedder.offset, embedder.gain)[0].astype(np.float32)
        projected: Ints = (embedder.projection @ weighed).astype(np.int64)  # Float32 holds these sums exactly.
        return projected
