"""One convolution of the encoder, over time and bands, with the frames that it still needs."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import ACTIVATION_LIMIT
from locutor.device.encoder import Layer
from locutor.device.twin.fixed import Ints, clamp


class Convolver:
    def __init__(self, layer: Layer, bands: int) -> None:
        self._layer = layer
        self._matrix = layer.kernel.reshape(layer.channels, -1).T.astype(np.float32)  # Float32 holds its sums exactly.
        (before, _), self._margins = layer.padding
        self._start = np.zeros((before, bands + sum(self._margins), layer.inputs), np.float32)
        self.reset()

    def reset(self) -> None:
        self._held: NDArray[np.float32] = self._start

    def push(self, frames: Ints) -> Ints:
        """(frames, bands, inputs) -> the (frames, bands, channels) that they complete."""
        layer, (held, width, inputs), bands = self._layer, self._held.shape, frames.shape[1]
        padded = np.zeros((held + len(frames), width, inputs), np.float32)
        padded[:held], padded[held:, self._margins[0] :][:, :bands] = self._held, frames
        count = max((len(padded) - layer.window) // layer.time_stride + 1, 0)
        self._held = padded[count * layer.time_stride :].copy()
        shape = count, bands // layer.band_stride, layer.channels
        if not count:
            return np.empty(shape, np.int32)
        frame, band, value = padded.strides
        steps = frame * layer.time_stride, band * layer.band_stride, frame * layer.dilation, value
        patches = np.ndarray((*shape[:2], layer.taps, layer.span * inputs), np.float32, padded, strides=steps)
        sums = (patches.reshape(-1, len(self._matrix)) @ self._matrix).astype(np.int32).reshape(shape)
        sums += layer.bias
        sums >>= layer.shift
        if layer.residual:
            sums += frames
        return clamp(sums, 0, ACTIVATION_LIMIT)
