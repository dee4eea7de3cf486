"""The sections of a model that hold its encoder: a small convolutional network from band levels to an embedding."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import floordiv

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    ENCODER_BATCH,
    ENCODER_STATE_SIZE,
    LANES,
    MAX_CHANNELS,
    MAX_DIMENSIONS,
    MAX_FEATURES,
    MAX_LAYERS,
    MAX_PATCH,
    MAX_TAPS,
)
from locutor.device.front_end import Features
from locutor.device.schema import Record, array, number, require

_CHANNELS = range(LANES, MAX_CHANNELS + 1, LANES)
_POOLED = range(2 * LANES, 2 * MAX_CHANNELS + 1, 2 * LANES)


def padding(kernel: tuple[int, int], stride: tuple[int, int], dilation: int) -> tuple[tuple[int, int], ...]:
    """The zeros around a layer's input, in time and in frequency. In time they all come first: no layer waits."""
    spare = kernel[1] - stride[1]
    return ((kernel[0] - 1) * dilation + 1 - stride[0], 0), ((spare + 1) // 2, spare // 2)


@dataclass(frozen=True, eq=False)
class Layer(Record):
    """(frames, bands, channels) -> the same, with fewer frames and bands by its strides. Values are 0 to 127."""

    TAG = b"LAYR"

    span: int = number(1, MAX_PATCH)  # The bands that it reads.
    time_stride: int = number(1, MAX_TAPS)
    band_stride: int = number(1, MAX_PATCH)
    dilation: int = number(1, 16)  # In time.
    residual: int = number(0, 1)
    # Blocks of 16 outputs. For each frame that it reads, its bands' channels come in fours.
    weights: NDArray[np.int8] = array(
        np.int8, range(1, MAX_CHANNELS // LANES + 1), range(1, MAX_TAPS + 1), range(1, MAX_PATCH // 4 + 1), LANES, 4
    )
    bias: NDArray[np.int32] = array(np.int32, _CHANNELS, within=(-(2**30), 2**30))
    shift: NDArray[np.int32] = array(np.int32, _CHANNELS, within=(0, 30))

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.weights) * LANES == self.channels == len(self.shift), "a layer's outputs differ in number")
        require(self.weights[0].size // LANES <= MAX_PATCH, "a layer reads too much")
        length = 4 * self.weights.shape[2]
        require(length % 8 == 0 == length % self.span, "a layer's weights do not fit its span")
        require(self.time_stride <= self.taps and self.band_stride <= self.span, "a layer's stride skips input")

    @property
    def channels(self) -> int:
        return len(self.bias)

    @property
    def taps(self) -> int:
        """The frames that it reads."""
        return int(self.weights.shape[1])

    @property
    def inputs(self) -> int:
        return int(4 * self.weights.shape[2] // self.span)

    @property
    def window(self) -> int:
        """From the first frame that it reads to the last."""
        return (self.taps - 1) * self.dilation + 1

    @property
    def padding(self) -> tuple[tuple[int, int], ...]:
        return padding((self.taps, self.span), (self.time_stride, self.band_stride), self.dilation)

    @cached_property
    def kernel(self) -> NDArray[np.int8]:
        """The weights as (outputs, taps, span, inputs)."""
        return self.weights.transpose(0, 3, 1, 2, 4).reshape(self.channels, self.taps, self.span, -1)


@dataclass(frozen=True, eq=False)
class Embedder(Record):
    """The mean and then the deviation of each of the last layer's channels -> the embedding."""

    TAG = b"ENCO"

    layers: int = number(1, MAX_LAYERS)
    offset: NDArray[np.int16] = array(np.int16, _POOLED)  # As in `Codebook`.
    gain: NDArray[np.int16] = array(np.int16, _POOLED)
    projection: NDArray[np.int8] = array(np.int8, range(2, MAX_DIMENSIONS + 1, 2), _POOLED)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.offset) == len(self.gain) == self.projection.shape[1], "the embedder is misshapen")


@dataclass(frozen=True)
class Encoder:
    embedder: Embedder
    features: Features
    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        require(len(self.layers) == self.embedder.layers, "the encoder has the wrong number of layers")
        require(self.features.count <= MAX_FEATURES, "the encoder has too many features")
        require(self.stride <= ENCODER_BATCH, "the encoder's strides are too long")
        inputs = 2
        for layer, bands in zip(self.layers, self.bands, strict=False):
            require(layer.inputs == inputs and bands % layer.band_stride == 0, "a layer does not fit the one before")
            keeps_shape = layer.time_stride == layer.band_stride == 1 and layer.channels == inputs
            require(keeps_shape or not layer.residual, "a residual layer changes its input's shape")
            inputs = layer.channels
        require(self.bands[-1] == 1 and len(self.embedder.gain) == 2 * inputs, "the embedder does not fit the layers")

    @cached_property
    def bands(self) -> list[int]:
        """Of each layer's input, and then of the last one's output."""
        return list(accumulate((layer.band_stride for layer in self.layers), floordiv, initial=self.features.count))

    @property
    def stride(self) -> int:
        """The frames of features for each frame of the last layer."""
        return math.prod(layer.time_stride for layer in self.layers)

    @property
    def ram_bytes(self) -> int:
        """What encoder.c allocates."""
        frames, channels = ENCODER_BATCH, self.layers[-1].channels
        size = self.features.ram_bytes + 26 * self.dimensions + 20 * channels
        for layer, bands in zip(self.layers, self.bands, strict=False):
            held = (frames + layer.window - 1) * (bands + layer.span - layer.band_stride) * layer.inputs
            size, frames = size + held + -held % 4, -(-frames // layer.time_stride)
        size += frames * channels
        return ENCODER_STATE_SIZE + size + size % 8

    @property
    def dimensions(self) -> int:
        return len(self.embedder.projection)

    @cached_property
    def sections(self) -> bytes:
        return b"".join(record.section for record in (self.embedder, self.features, *self.layers))
