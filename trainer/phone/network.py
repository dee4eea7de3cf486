"""The encoder in PyTorch. An activation of 1 here is 16 on the device."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from locutor.device.constants import ACTIVATION_LIMIT, INPUT_SHIFT, WHOLE_SHARE
from locutor.device.encoder import Encoder, Layer, padding
from locutor.device.front_end import Features
from locutor.export.encoder import ONE, dequantize_embedder, dequantize_layer, quantize_embedder, quantize_layer
from locutor.trainer.phone.design import Convolution

CEILING = ACTIVATION_LIMIT / ONE
LOADED_WEIGHT = 0.1  # An encoder's file does not keep its weights' size. Their decay holds them near this.
NATIVE_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # Twice as fast as floats; emulated, it is far slower.


def _matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, columns) / columns**0.5)


def _rectified(centred: Tensor) -> Tensor:
    return torch.stack([centred, -centred], -1).clamp(0, CEILING).permute(0, 3, 1, 2)


def _array(values: Tensor | None) -> NDArray[np.float64]:
    assert values is not None
    return values.detach().cpu().double().numpy()


def _moments(norm: nn.BatchNorm1d | nn.BatchNorm2d) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return _array(norm.running_mean), np.sqrt(_array(norm.running_var) + norm.eps)


class Block(nn.Module):
    def __init__(self, design: Convolution, inputs: int) -> None:
        super().__init__()
        self.design, self.shape = design, (design.channels, *design.kernel, inputs)
        self.weights = _matrix(design.channels, design.kernel[0] * design.kernel[1] * inputs)  # Flat, for Muon.
        self.norm = nn.BatchNorm2d(design.channels)
        nn.init.constant_(self.norm.weight, 0.3 if design.residual else 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self._convolved(x))
        return functional.hardtanh(y + x if self.design.residual else y, 0, CEILING)

    def load(self, layer: Layer, x: Tensor) -> None:
        """The inverse of `quantized`. The normalisation is set to change nothing for inputs like `x`."""
        weights, bias = map(torch.tensor, dequantize_layer(layer))
        gain = weights.flatten(1).square().mean(1).sqrt().clamp(min=1e-9) / LOADED_WEIGHT
        self.weights.data.copy_(weights.flatten(1) / gain[:, None])
        variance, mean = torch.var_mean(self._convolved(x), (0, 2, 3))
        self.norm.running_mean, self.norm.running_var = mean, variance
        self.norm.weight.data.copy_(gain * (variance + self.norm.eps).sqrt())
        self.norm.bias.data.copy_(bias + gain * mean)

    def quantized(self) -> Layer:
        design, (mean, deviation) = self.design, _moments(self.norm)
        gain = _array(self.norm.weight) / deviation
        weights = (_array(self.weights) * gain[:, None]).reshape(self.shape)
        bias = _array(self.norm.bias) - mean * gain
        return quantize_layer(weights, bias, design.stride, design.dilation, design.residual)

    def _convolved(self, x: Tensor) -> Tensor:
        design = self.design
        in_time, in_frequency = padding(design.kernel, design.stride, design.dilation)
        padded = functional.pad(x, (*in_frequency, *in_time))
        weights = self.weights.view(self.shape).permute(0, 3, 1, 2)
        return functional.conv2d(padded, weights, stride=design.stride, dilation=(design.dilation, 1))


class Network(nn.Module):
    def __init__(self, features: Features, layers: Sequence[Convolution], dimensions: int) -> None:
        super().__init__()
        self.features = features
        inputs = [2, *(layer.channels for layer in layers)]
        self.blocks = list(map(Block, layers, inputs))
        self.stack = nn.Sequential(*self.blocks)
        pooled = 2 * inputs[-1]
        self.norm = nn.BatchNorm1d(pooled, affine=False)
        self.projection = _matrix(dimensions, pooled)
        prior_frames = np.where(features.mean_share == WHOLE_SHARE, 0, features.prior_frames)
        self.prior_frames = nn.Buffer(torch.tensor(prior_frames).float())
        self.prior = nn.Buffer(torch.tensor(features.mean_prior * prior_frames).float())
        self.share = nn.Buffer(torch.tensor(features.mean_share / WHOLE_SHARE).float())

    def centred(self, features: Tensor) -> Tensor:
        """(clips, frames, bands) less the runtime's running mean. It is taken here so that any crop starts afresh."""
        heard = torch.arange(1, features.shape[1] + 1, device=features.device)[:, None]
        means = (features.cumsum(1) + self.prior) / (heard + self.prior_frames)
        return (features - means * self.share) / (ONE << INPUT_SHIFT)

    def forward(self, centred: Tensor, heard_share: Tensor) -> Tensor:
        """The embedding of each clip's beginning. No layer looks ahead, so that is the embedding of a shorter clip."""
        return self._embedded(self.pooled(centred, heard_share))

    def pooled(self, centred: Tensor, heard_share: Tensor) -> Tensor:
        with torch.autocast(centred.device.type, torch.bfloat16, enabled=centred.is_cuda or NATIVE_BFLOAT16):
            x = self.stack(_rectified(centred))
        x = x[..., 0].transpose(1, 2).float()
        frames = x.shape[1]
        weights = (torch.arange(frames, device=x.device) < heard_share * frames).float()[..., None]
        weights = weights / weights.sum(1, keepdim=True)
        means = (weights * x).sum(1)
        deviations = ((weights * x * x).sum(1) - means * means).clamp(min=ONE**-2).sqrt()
        return torch.cat([means, deviations], 1)

    @torch.no_grad()
    def load(self, encoder: Encoder, centred: Tensor) -> None:
        """Takes up the weights of an encoder with the same layers."""
        x = _rectified(centred)
        for block, layer in zip(self.blocks, encoder.layers, strict=True):
            block.load(layer, x)
            x = block.eval()(x)
        mean, deviation, projection = (torch.tensor(each).float() for each in dequantize_embedder(encoder.embedder))
        self.norm.running_mean, self.norm.running_var = mean, deviation**2
        self.projection.data = projection * (LOADED_WEIGHT / projection.std())

    def whiten(self, pooled: Tensor) -> None:
        """A few directions, such as the sex, hold most of the spread, and are common to a family."""
        self.norm.running_mean = pooled.mean(0)
        variances, directions = torch.linalg.eigh(self._embedded(pooled).T.cov())
        gains = (variances + variances.mean()) ** -0.5
        self.projection.data = directions * gains @ directions.T @ self.projection.data

    def quantized(self) -> Encoder:
        layers = tuple(block.quantized() for block in self.blocks)
        embedder = quantize_embedder(len(layers), *_moments(self.norm), _array(self.projection))
        return Encoder(embedder, self.features, layers)

    def _embedded(self, pooled: Tensor) -> Tensor:
        return functional.normalize(functional.linear(self.norm(pooled), self.projection))
