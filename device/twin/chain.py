"""The chain of stages, from PCM to each frame's features. The runtime and the trainer both run this one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from locutor.device.front_end import FrontEnd
from locutor.device.twin.bands import FilterBank, Levels
from locutor.device.twin.cepstra import FeatureExtractor
from locutor.device.twin.fixed import Ints


class Chain:
    def __init__(
        self, front_end: FrontEnd, take_features: Callable[[Ints], None], *branches: Callable[[Levels, bool], None]
    ) -> None:
        """The branches are the stages that make features of their own from the levels."""
        self._bands, self._features = FilterBank(front_end.bands), FeatureExtractor(front_end.features)
        self._take_features, self._branches = take_features, branches

    def restart(self) -> None:
        self._bands.reset()
        self._features.reset()

    def feed(self, pcm: NDArray[np.int16], last: bool = False) -> None:
        """With `last` the utterance ends."""
        self.push_levels(self.measure(pcm), last)

    def measure(self, pcm: NDArray[np.int16]) -> Levels:
        """The first half of `feed`, for a listener that must cut the levels into utterances."""
        return self._bands.push(pcm)

    def push_levels(self, levels: Levels, last: bool = False) -> None:
        self._take_features(self._features.push(levels, last))
        for branch in self._branches:
            branch(levels, last)
