"""All that is remembered of speech: how much of it fell to each codeword, and on which side."""

import copy

import numpy as np

from locutor.device.blocks import from_blocks
from locutor.device.constants import COUNT_LIMIT, INDEX_BITS, MAX_CODEWORDS, OCTAVE, SHARES, SUM_LIMIT
from locutor.device.model import Model
from locutor.device.twin.codebook import Searcher, weigh
from locutor.device.twin.fixed import Ints, exp2
from locutor.device.twin.pool import Pool

_MOST_AT_ONCE = 2048


def soft_assign(keys: Ints, sharpness: int) -> Ints:
    """A softmax of each frame's costs, in eighths. The nearest codeword takes what rounding leaves."""
    costs = keys.astype(np.int64) >> INDEX_BITS
    weights = exp2(12 * OCTAVE - (np.minimum(costs - costs[:, :1], 65535) * sharpness >> 8))
    whole = weights.sum(1, keepdims=True)
    shares: Ints = (SHARES * weights + (whole >> 1)) // whole
    shares[:, 0] = SHARES - shares[:, 1:].sum(1)
    return shares


class Statistics:
    def __init__(self, model: Model) -> None:
        self._settings, self._codebook = model.tables, (codebook := model.codebook)
        width = model.slopes.shape[1] if model.slopes else 0
        self._from_codewords = from_blocks(codebook.planes)[:, :width].astype(np.int64) >> 1
        self._searcher = Searcher(codebook.planes, codebook.bias)
        self._empty_pool = Pool.empty(model.encoder) if model.encoder else None
        self._dimensions = model.large.dimensions if model.large else 0
        self.reset()

    def reset(self) -> None:
        self.counts: Ints = np.zeros(self._codebook.size, np.int64)  # In eighths of a frame.
        self.sums: Ints = np.zeros_like(self._from_codewords)
        self.frames = 0
        self.pool = self._empty_pool  # The encoder's.
        self.large: Ints = np.zeros(self._dimensions, np.int64)  # Each embedding handed in, times its frames.

    def copy(self) -> "Statistics":
        twin = copy.copy(self)
        twin.counts, twin.sums = self.counts.copy(), self.sums.copy()
        return twin

    def merge(self, other: "Statistics") -> None:
        """Adds other speech. The two together are shorter than COUNT_LIMIT."""
        sums = self.sums + other.sums
        self.sums = sums >> (np.abs(sums) > SUM_LIMIT).any(1, keepdims=True)
        self.counts, self.frames = self.counts + other.counts, self.frames + other.frames
        self.large = self.large + other.large
        if self.pool and other.pool:
            self.pool = self.pool.with_pool(other.pool)

    def add(self, features: Ints) -> None:
        while len(features):
            if self.frames == COUNT_LIMIT:
                self.counts, self.frames = self.counts >> 1, self.frames >> 1
            room = min(COUNT_LIMIT - self.frames, _MOST_AT_ONCE)
            self._add(weigh(features[:room], self._codebook.offset, self._codebook.gain))
            features = features[room:]

    def _add(self, features: Ints) -> None:
        keys = self._searcher.search(features, self._settings.neighbours)
        codewords, shares = (keys.astype(np.intp) & (MAX_CODEWORDS - 1), soft_assign(keys, self._settings.sharpness))
        counts = np.bincount(codewords.ravel(), shares.ravel(), len(self.counts)).astype(np.int64)
        self.counts += counts
        self.frames += len(features)
        if self.sums.size:
            self._add_residuals(features, codewords, shares, counts[:, None])

    def _add_residuals(self, features: Ints, codewords: Ints, shares: Ints, counts: Ints) -> None:
        frames, width = len(features), self.sums.shape[1]
        x = np.zeros((frames, 2, width), np.float32)  # Float32 holds these sums exactly.
        x[:, 0, : features.shape[1]] = features
        np.abs(x[:, 0], out=x[:, 1])
        membership = np.zeros((len(counts), frames), np.float32)
        membership[codewords, np.arange(frames)[:, None]] = shares
        totals = (membership @ x.reshape(frames, -1)).astype(np.int64)
        reach = np.abs(self.sums) + totals[:, width:] + counts * np.abs(self._from_codewords)
        before, self.sums = self.sums, self.sums + totals[:, :width] + counts * self._from_codewords
        for k in set((np.flatnonzero(reach > SUM_LIMIT) // width).tolist()):
            (own,) = membership[k].nonzero()
            steps = membership[k, own, None] * (x[own, 0] + self._from_codewords[k])
            self.sums[k] = _add_in_turn(before[k], steps.astype(np.int64))


def _add_in_turn(sums: Ints, steps: Ints) -> Ints:
    """Adds each of (frames, width), halving whenever a sum passes the limit."""
    while len(steps):
        running = sums + steps.cumsum(0)
        full = np.abs(running).max(1) > SUM_LIMIT
        last = full.argmax() if full.any() else len(steps) - 1
        sums, steps = running[last] >> int(full[last]), steps[last + 1 :]
    return sums
