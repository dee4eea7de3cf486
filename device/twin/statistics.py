"""All that is remembered of speech: how much of it fell to each codeword."""

import numpy as np

from locutor.device.codebook import Codebook
from locutor.device.constants import COUNT_LIMIT, INDEX_BITS, MAX_CODEWORDS, OCTAVE, SHARES
from locutor.device.speakers import Tables
from locutor.device.twin.codebook import Searcher, weigh
from locutor.device.twin.fixed import Ints, exp2


def share_out(keys: Ints, sharpness: int) -> Ints:
    """A softmax of each frame's costs, in eighths. The nearest codeword takes what rounding leaves."""
    costs = keys.astype(np.int64) >> INDEX_BITS
    weights = exp2(12 * OCTAVE - (np.minimum(costs - costs[:, :1], 65535) * sharpness >> 8))
    whole = weights.sum(1, keepdims=True)
    shares: Ints = (SHARES * weights + (whole >> 1)) // whole
    shares[:, 0] = SHARES - shares[:, 1:].sum(1)
    return shares


class Statistics:
    def __init__(self, settings: Tables, codebook: Codebook) -> None:
        self._settings, self._codebook = settings, codebook
        self._searcher = Searcher(codebook.planes, codebook.bias)
        self.reset()

    def reset(self) -> None:
        self.counts: Ints = np.zeros(self._codebook.size, np.int64)  # In eighths of a frame.
        self.frames = 0

    def add(self, features: Ints) -> None:
        while len(features):
            if self.frames == COUNT_LIMIT:
                self.counts, self.frames = self.counts >> 1, self.frames >> 1
            room = COUNT_LIMIT - self.frames
            self._add(weigh(features[:room], self._codebook.offset, self._codebook.gain))
            features = features[room:]

    def _add(self, features: Ints) -> None:
        keys = self._searcher.search(features, self._settings.neighbours)
        codewords, shares = (
            keys.astype(np.intp) & (MAX_CODEWORDS - 1),
            share_out(keys, self._settings.sharpness),
        )
        self.counts += np.bincount(codewords.ravel(), shares.ravel(), len(self.counts)).astype(np.int64)
        self.frames += len(features)
