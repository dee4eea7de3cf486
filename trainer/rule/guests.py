"""Learns to predict a guest's similarity, its mean and its spread, from what a clip and an enrolment show.

Only guests' similarities teach it. A corpus's owners have a microphone each, so theirs would teach that a matching one
proves identity.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.rule import Input, Probe
from locutor.export.quantize import Network
from locutor.trainer.rule.measuring import NOISE, Measured

MOST_PAIRS = 120  # Of each home. Its channel says no more through more of them.
# Each quantile that is fitted, where it lies in spreads, and its weight. The tail is what lets guests in.
QUANTILES, DISTANCES, WEIGHTS = np.array([(0.5, 0.85, 0.97), (0, 0.67, 1.2), (1, 2, 4)], np.float32)
BATCH, LEAST_STEPS = 768, 1000
VOICES_PER_EPOCH = 60  # With more epochs it would learn the voices.
LEARNING_RATE, WEIGHT_DECAY = 1e-2, 0.3
# After the detectors come probes that only pass the last inputs on. Three hidden units do so for two of them.
_FIRST_LEARNT_PROBE = len(Probe) + len(Input)
ONE_UNIT, CLIP_SHORTNESS_UNIT, ENROLMENT_SHORTNESS_UNIT, _FIRST_LEARNT_UNIT = range(4)


@dataclass(frozen=True)
class Pairs:
    """Guests' clips against speakers. Clips and speakers are rows of `inputs`, and each home's are in a run."""

    inputs: Float32Array
    similarity: Float32Array
    rows: NDArray[np.intp]  # (pairs, 2): the clip's, and the speaker's.
    runs: NDArray[np.intp]  # (pairs, 2, 2): where its home's clips start and stop, and its speakers.

    @classmethod
    def of(cls, homes: Sequence[Measured], similarities: Iterable[Float32Array], random: Generator) -> "Pairs":
        inputs, parts, start = [], [], 0
        for home, similarity in zip(homes, similarities, strict=True):
            clip, speaker = random.permutation(np.argwhere(home.guests))[:MOST_PAIRS].T
            inputs += [home.clips.inputs[home.speaker != NOISE], home.speakers.inputs]  # A noise comes last.
            middle = start + len(inputs[-2])
            stop = middle + len(inputs[-1])
            runs = np.broadcast_to([(start, middle), (middle, stop)], (len(clip), 2, 2))
            parts.append((similarity[clip, speaker], np.c_[start + clip, middle + speaker], runs))
            start = stop
        return cls(np.concatenate(inputs), *map(np.concatenate, zip(*parts, strict=True)))

    def draw(self, random: Generator) -> tuple[Float32Array, Float32Array]:
        """(2, batch, inputs) and the similarities.

        One side of each pair shows the channel through anybody's speech in that home, at the pair's own length.
        Otherwise like voices would be predicted too, and an owner's most of all.
        """
        chosen = random.integers(len(self.similarity), size=BATCH)
        rows, place, side = self.rows[chosen].T, np.arange(BATCH), random.integers(2, size=BATCH)
        shortness = self.inputs[rows, Input.SHORTNESS]
        rows[side, place] = random.integers(*self.runs[chosen, side].T)
        inputs = self.inputs[rows]
        inputs[..., Input.SHORTNESS] = shortness
        return inputs, self.similarity[chosen]


def predict(network: Network, clips: Float32Array, speakers: Float32Array) -> tuple[Float32Array, Float32Array]:
    """The (clips, speakers) mean of a guest's similarity and log2 of its spread, as guests.c has them."""
    clip, speaker = np.broadcast_arrays((clips @ network.probes.T)[:, None], speakers @ network.probes.T)
    mean, log_spread = np.moveaxis(_hidden(network, clip, speaker)[1] @ network.outputs.T, -1, 0)
    return mean, log_spread


def fit_guests(pairs: Pairs, voices: int, blank: Network, random: Generator) -> Network:
    """By AdamW, on the pairs of so many different voices. The detectors' probes stay 0."""
    whitening = _whitening(pairs.inputs)
    pairs = Pairs(pairs.inputs @ whitening, pairs.similarity, pairs.rows, pairs.runs)
    network, learnt = _start(blank, np.linalg.inv(whitening), random)
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in network]
    steps = max(voices * len(pairs.similarity) // (VOICES_PER_EPOCH * BATCH), LEAST_STEPS)
    for step in range(steps):
        rate = LEARNING_RATE * min(10 * (step + 1) / steps, (1 + math.cos(math.pi * step / steps)) / 2)
        gradients = _gradients(network, *pairs.draw(random))
        for layer, gradient, (mean, power), free in zip(network, gradients, moments, learnt, strict=True):
            mean += (gradient - mean) * max(0.1, 1 / (step + 1))
            power += (gradient * gradient - power) * max(0.001, 1 / (step + 1))
            layer -= rate * free * (mean / (np.sqrt(power) + 1e-8) + WEIGHT_DECAY * layer)
    return network._replace(probes=network.probes @ whitening.T)


def _whitening(inputs: Float32Array) -> Float32Array:
    """The matrix that centres inputs by way of the last, which is 1, and gives them a spread of about 1."""
    variances = inputs[:, :-1].var(0)
    variances[: 1 - len(Input)] = variances[: 1 - len(Input)].mean()  # Rare codewords stay faint.
    matrix = np.diag(np.r_[np.where(variances > 0, 1 / (np.sqrt(variances) + 1e-3), 1), 1])
    matrix[-1, :-1] = -inputs[:, :-1].mean(0) @ matrix[:-1, :-1]
    return matrix.astype(np.float32)


def _start(blank: Network, colouring: Float32Array, random: Generator) -> tuple[Network, Network]:
    """Random weights, and 1 for each that is to be learnt."""
    learnt = Network(*(np.ones(layer.shape, np.float32) for layer in blank))
    probes, hidden, _ = learnt
    probes[:_FIRST_LEARNT_PROBE] = hidden[:_FIRST_LEARNT_UNIT] = 0
    hidden.reshape(len(hidden), 3, -1)[..., : len(Probe)] = 0
    start = Network(
        *(free * random.normal(0, 0.3 / len(free.T) ** 0.5, free.shape).astype(np.float32) for free in learnt)
    )
    start.probes[len(Probe) : _FIRST_LEARNT_PROBE] = np.eye(len(colouring))[list(Input)]
    one, shortness = _FIRST_LEARNT_PROBE + Input.ONE, _FIRST_LEARNT_PROBE + Input.SHORTNESS
    start.hidden[ONE_UNIT, one] = 1
    for unit, side in ((CLIP_SHORTNESS_UNIT, 0), (ENROLMENT_SHORTNESS_UNIT, len(probes))):
        start.hidden[unit, [side + shortness, one]] = colouring[[Input.SHORTNESS, Input.ONE], Input.SHORTNESS]
    return start, learnt


def _hidden(network: Network, clip: Float32Array, speaker: Float32Array) -> tuple[Float32Array, Float32Array]:
    """The hidden layer's inputs and outputs."""
    both = np.concatenate([clip, speaker, clip * speaker], -1)
    return both, np.maximum(both @ network.hidden.T, 0)


def _gradients(network: Network, inputs: Float32Array, similarities: Float32Array) -> Network:
    """Of the quantile loss."""
    clip, speaker = inputs @ network.probes.T
    both, hidden = _hidden(network, clip, speaker)
    mean, log_spread = network.outputs @ hidden.T
    distances = np.exp2(log_spread)[:, None] * DISTANCES
    by_quantiles = WEIGHTS * (((mean - similarities)[:, None] + distances > 0) - QUANTILES) / BATCH
    by_outputs = np.stack([by_quantiles.sum(1), (by_quantiles * distances).sum(1) * np.float32(np.log(2))])
    by_hidden = by_outputs.T @ network.outputs * (hidden > 0)
    by_clip, by_speaker, by_product = np.split(by_hidden @ network.hidden, 3, 1)
    by_probes = (by_clip + by_product * speaker).T @ inputs[0] + (by_speaker + by_product * clip).T @ inputs[1]
    return Network(by_probes, by_hidden.T @ both, by_outputs @ hidden)
