"""Levels -> a small convolutional network -> an embedding of the voice."""

import tflite

from locutor.device.constants import ACTIVATION_LIMIT, FEATURE_LIMIT, GAIN_BITS, INPUT_SHIFT, POOLED_BITS
from locutor.device.encoder import Embedder, Encoder, Layer
from locutor.device.front_end import Bands, FrontEnd
from locutor.export.tflite.bands import Levels
from locutor.export.tflite.cepstra import make_features
from locutor.export.tflite.frames import positions
from locutor.export.tflite.graph import Tensor


def embed(bands: Bands, encoder: Encoder, levels: Levels) -> Tensor:
    """(1, dimensions) at unit length, or zero if too few frames pass the gate."""
    features, kept = make_features(FrontEnd(bands, encoder.features), levels)
    # Kernels take no empty tensor, so there is always one more frame at the end, which is not pooled.
    values = (features * 2.0**-INPUT_SHIFT).round().pad((0, encoder.stride), (0, 0))
    frames = (values.reshape(1, -1, encoder.features.count, 1) * [1, -1]).clip(0, ACTIVATION_LIMIT)
    for layer in encoder.layers:
        frames = convolve(layer, frames)
    frames, count = frames.reshape(-1, encoder.layers[-1].channels), ((kept + 0.5) / encoder.stride).floor()
    vector = _project(encoder.embedder, frames * (count - positions(frames)).clip(0, 1), count.maximum(1))
    return vector * (count.minimum(1) / ((vector * vector).sum(1) + 1).sqrt())


def convolve(layer: Layer, frames: Tensor) -> Tensor:
    """(1, frames, bands, channels). Floats hold its sums exactly, so it gives the runtime's very integers."""
    in_time, in_frequency = layer.padding
    sums = frames.pad((0, 0), in_time, in_frequency, (0, 0)).apply(
        "CONV_2D",
        frames.like(layer.kernel),
        frames.like(layer.bias),
        padding=tflite.Padding.VALID,
        stride_h=layer.time_stride,
        stride_w=layer.band_stride,
        dilation_h_factor=layer.dilation,
    )
    values = (sums * 2.0**-layer.shift).floor()
    return (values + frames if layer.residual else values).clip(0, ACTIVATION_LIMIT)


def _project(embedder: Embedder, frames: Tensor, count: Tensor) -> Tensor:
    means = frames.sum(0) / count
    deviations = ((frames * frames).sum(0) / count - means * means).maximum(1).sqrt()
    channels = len(embedder.gain) // 2
    pooled = (means.pad((0, 0), (0, channels)) + deviations.pad((0, 0), (channels, 0))) * 2**POOLED_BITS
    weighed: Tensor = (pooled.floor() - embedder.offset) * (embedder.gain / 2**GAIN_BITS)
    return weighed.limit(FEATURE_LIMIT).round().dot_rows(embedder.projection)
