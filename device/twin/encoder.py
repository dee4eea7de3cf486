"""Levels -> a small convolutional network -> the frames that are pooled into an embedding."""

import numpy as np

from locutor.device.constants import ACTIVATION_LIMIT, INPUT_SHIFT
from locutor.device.encoder import Encoder
from locutor.device.twin.bands import Levels
from locutor.device.twin.cepstra import FeatureExtractor
from locutor.device.twin.fixed import Ints, clamp, round_shift
from locutor.device.twin.layer import Convolver


class Network:
    def __init__(self, encoder: Encoder) -> None:
        self._features = FeatureExtractor(encoder.features)
        self._layers = list(map(Convolver, encoder.layers, encoder.bands))

    def reset(self) -> None:
        self._features.reset()
        self._restart_layers()

    def push(self, levels: Levels, last: bool = False) -> Ints:
        """The last layer's (frames, channels). With `last` the utterance ends, and only the gate remembers it."""
        values = round_shift(self._features.push(levels, last), INPUT_SHIFT)
        frames = clamp(np.stack([values, -values], -1), 0, ACTIVATION_LIMIT)
        for layer in self._layers:
            frames = layer.push(frames)
        if last:
            self._restart_layers()
        return frames[:, 0]

    def _restart_layers(self) -> None:
        for layer in self._layers:
            layer.reset()
