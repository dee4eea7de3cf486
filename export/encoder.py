"""An encoder's floats -> the integers that the device runs, and back."""

import numpy as np

from locutor.device.arrays import Floats
from locutor.device.constants import GAIN_BITS, LANES, POOLED_BITS
from locutor.device.encoder import Embedder, Layer

ONE = 16  # An activation of 1. Every layer has this scale, so nothing needs calibrating.
POOLED_DEVIATION = 24  # Of each pooled value once it is weighed, which leaves room for five.


def quantize_layer(kernel: Floats, bias: Floats, stride: tuple[int, int], dilation: int, residual: bool) -> Layer:
    """`kernel` is (outputs, taps, span, inputs). Each output's scale is a power of two, so a shift undoes it."""
    channels, taps, span, _ = kernel.shape
    largest = np.abs(kernel).max((1, 2, 3))
    shift = np.floor(np.log2(127 / largest.clip(1e-9))).clip(0, 20).astype(np.int32)
    weights = np.rint(kernel * 2.0 ** shift[:, None, None, None]).clip(-127, 127).astype(np.int8)
    blocks = weights.reshape(channels // LANES, LANES, taps, -1, 4).transpose(0, 2, 3, 1, 4)
    rounding_bias = np.floor((bias * ONE + 0.5) * 2.0**shift).astype(np.int32)
    return Layer(span, *stride, dilation, residual, blocks, rounding_bias, shift)


def quantize_embedder(layers: int, mean: Floats, deviation: Floats, projection: Floats) -> Embedder:
    """The embedding is `projection @ ((pooled - mean) / deviation)`, at unit length."""
    steps = ONE << POOLED_BITS
    wanted = POOLED_DEVIATION / (deviation * steps) * 2**GAIN_BITS
    gain = np.rint(wanted).clip(1, 32767)  # A channel that hardly varies is left faint.
    matrix = np.rint(projection * (127 / np.abs(projection).max()))
    return Embedder(layers, np.rint(mean * steps).astype(np.int16), gain.astype(np.int16), matrix.astype(np.int8))


def dequantize_layer(layer: Layer) -> tuple[Floats, Floats]:
    """The kernel and the bias that `quantize_layer` was given, as nearly as they were kept."""
    scales = 2.0**layer.shift
    return layer.kernel / scales[:, None, None, None], (layer.bias / scales - 0.5) / ONE


def dequantize_embedder(embedder: Embedder) -> tuple[Floats, Floats, Floats]:
    """Likewise the mean, the deviation and a multiple of the projection."""
    steps = ONE << POOLED_BITS
    deviation = POOLED_DEVIATION * 2**GAIN_BITS / steps / embedder.gain.astype(float)
    return embedder.offset / steps, deviation, embedder.projection.astype(float)
