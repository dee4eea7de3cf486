"""Weighed features -> a small causal network -> each word's cost against no word at all."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import UNREACHED, WORD_TAPS
from locutor.device.twin.fixed import Ints, product, saturate
from locutor.device.words import WordNetwork


def advance(paths: NDArray[np.int32], costs: Ints) -> Ints:
    """Takes (states, words) `paths` through (frames, words, states). Returns each word's best in its last state."""
    # With each state's costs summed over time, the best moment to enter it is a running minimum.
    totals = np.pad(costs.cumsum(0, dtype=np.int32), [(1, 0), (0, 0), (0, 0)])
    before = np.zeros_like(totals[..., 0])
    for state, own in enumerate(paths):
        total = totals[..., state]
        before = total + np.minimum.accumulate(np.vstack([own, (before - total)[:-1]]))
        own[:] = before[-1]
    finished: Ints = before[1:].min(0)
    return finished


class NetworkPaths:
    def __init__(self, network: WordNetwork) -> None:
        self._network = network
        self._frames: Ints = np.zeros((network.window - network.stride, network.inputs), np.int64)
        lengths = [(WORD_TAPS - 1) << depth for depth in range(len(network.hidden))]
        self._histories: list[Ints] = [np.zeros((length, network.width), np.int64) for length in lengths]
        self._paths = np.full((network.states, network.words), UNREACHED, np.int32)
        self._finished: Ints = self._paths[0].copy()
        self._talk = network.prior

    def add(self, features: Ints) -> None:
        network = self._network
        frames = np.concatenate([self._frames, features[:, : network.inputs]])
        steps = (len(frames) - network.window) // network.stride + 1
        self._frames = frames[steps * network.stride :]
        if not steps:
            return
        values = np.maximum(self._layer(0, [frames[tap :: network.stride][:steps] for tap in range(network.window)]), 0)
        for depth, history in enumerate(self._histories):
            line = np.concatenate([history, values])
            self._histories[depth] = line[steps:]
            added = self._layer(depth + 1, [line[tap << depth :][:steps] for tap in range(WORD_TAPS)])
            values = saturate(values + np.maximum(added, 0))
        outputs = self._layer(len(self._histories) + 1, [values])
        finished = advance(self._paths, outputs[:, :-1].reshape(steps, -1, network.states))
        self._finished = np.minimum(self._finished, finished)
        self._talk += int(np.maximum(outputs[:, -1], 0).sum())

    def costs(self) -> Ints:
        return self._finished + self._talk

    def _layer(self, index: int, taps: list[Ints]) -> Ints:
        network = self._network
        weights = (network.first, *network.hidden, network.last)[index]
        bias = network.bias[index * network.width :][: len(weights)]
        return saturate((product(np.hstack(taps), weights.T) + bias) >> network.shift[index])
