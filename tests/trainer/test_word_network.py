"""The words' network: its gradients against finite differences, and its integers against its floats."""

import numpy as np
import pytest
from scipy.special import log_softmax

from locutor.device.twin.word_network import NetworkPaths
from locutor.export.words import quantize_network
from locutor.trainer.words import network

WORDS = 3
DESIGN = network.NetworkDesign(inputs=4, width=8, states=3)


@pytest.fixture
def layers():
    random = np.random.default_rng(0)
    shapes = [(25, 8)] * (DESIGN.depth + 1) + [(9, WORDS * DESIGN.states + 1)]
    return [random.normal(0, 0.25, shape) for shape in shapes]


def costs_of(layers, frames, lengths):
    return network.best_paths(network.forward(layers, frames, DESIGN)[0], lengths, DESIGN.states)[0]


def test_the_gradients_are_those_of_the_loss(layers):
    random = np.random.default_rng(1)
    frames, lengths, targets = random.normal(size=(50, 4, 4)), np.array([12, 3, 7, 10]), np.array([0, 2, 3, 4])

    def loss(layers):
        odds = np.c_[-costs_of(layers, frames, lengths), [0, 0, 0, -DESIGN.noise_margin]]
        return -log_softmax(odds, 1)[range(4), [0, 2, WORDS, WORDS]].sum()

    for index, gradient in enumerate(network.backward(layers, frames, lengths, targets, DESIGN)):
        nudge = random.normal(0, 1e-7, gradient.shape)
        nudged = [layer + nudge if place == index else layer for place, layer in enumerate(layers)]
        assert loss(nudged) - loss(layers) == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_the_device_follows_the_floats(layers):
    frames = np.random.default_rng(2).integers(-40, 40, (63, 20, 4))
    layers = [np.rint(layer * 64) / 64 for layer in layers]  # Only the activations are left to round.
    scaled = [*layers[:-1], layers[-1] * network.OUTPUT_SCALE]
    quantized, ours = quantize_network(scaled, DESIGN.inputs, DESIGN.stride, DESIGN.states, 16, 256, prior=-2), []
    for own in frames.transpose(1, 0, 2):
        paths = NetworkPaths(quantized)
        for part in np.array_split(own, 23):
            paths.add(part)
        ours.append(paths.costs() / 256)
    wanted = costs_of(layers, frames / 16, np.full(20, 15)) - 2
    assert np.abs(ours - wanted).max() < 0.02 * wanted.std()
