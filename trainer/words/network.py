"""Learns the network that tells words from each other and from all other sound, by the decoder's own best paths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from locutor.device.constants import WORD_TAPS
from locutor.trainer.run import Run

Floats = NDArray[np.float32]

BATCH = 64
IMPOSSIBLE = np.float32(1e4)  # A cost that is still finite.
MOMENTUM = 0.9
OUTPUT_SCALE = 0.25  # A path adds up many outputs, so the last layer learns more slowly.


@dataclass(frozen=True)
class NetworkDesign:
    inputs: int = 16  # It reads so many of the first features,
    window: int = 6  # of so many frames,
    stride: int = 4  # this often.
    width: int = 40
    depth: int = 3  # Residual layers, each with twice the reach of the one before.
    states: int = 6  # Of each word, at most.
    epochs: int = 16
    rate: float = 0.02
    decay: float = 0.15
    jitter: float = 0.3  # Each feature of an example is shifted by about this many deviations,
    dropout: float = 0.03  # or with these odds hidden.
    noise_margin: float = 2  # In nats. Noises must lose by this much, which leaves room for kinds that it never heard.


def learn(
    utterances: Sequence[Floats], words: NDArray[np.intp], count: int, design: NetworkDesign, run: Run
) -> list[Floats]:
    """Each layer's (inputs + 1, outputs), with the bias last. `words` has `count` for talk, and one more for noise.

    The loss is the cross-entropy of each word's best path against the others', and against no word, which costs 0.
    So a cost is negative log odds, in nats.
    """
    random, width = run.random("word network"), design.width
    shapes = [(design.window * design.inputs, width), *[(WORD_TAPS * width, width)] * design.depth]
    shapes.append((width, count * design.states + 1))
    layers = [random.standard_normal((rows + 1, columns), np.float32) / (3 * rows) ** 0.5 for rows, columns in shapes]
    momenta = [np.zeros_like(layer) for layer in layers]
    batches = list(_batches(np.array([len(frames) for frames in utterances]), design.epochs, random))
    # More threads are no faster on such small matrices, and would change the rounding.
    with run.progress("network", len(batches)) as bar, threadpool_limits(1):
        for step, batch in enumerate(batches):
            frames, lengths = _stacked([utterances[index] for index in batch], design)
            rate = design.rate * min(20 * (step + 1) / len(batches), 1, 1.5 * (1 - step / len(batches)))
            gradients = backward(layers, _disturbed(frames, design, random), lengths, words[batch], design)
            for layer, momentum, gradient in zip(layers, momenta, gradients, strict=True):
                momentum += gradient - (1 - MOMENTUM) * momentum
                layer -= rate * (_orthogonal(gradient + MOMENTUM * momentum) + design.decay * layer)
            bar.update()
    return [*layers[:-1], layers[-1] * OUTPUT_SCALE]


def _stacked(utterances: Sequence[Floats], design: NetworkDesign) -> tuple[Floats, NDArray[np.intp]]:
    """(frames, utterances, inputs) padded with zeros, and each one's length in the network's steps."""
    frames = np.zeros((max(map(len, utterances)), len(utterances), design.inputs), np.float32)
    for index, own in enumerate(utterances):
        frames[: len(own), index] = own
    return frames, np.array([len(own) // design.stride for own in utterances])


def forward(
    layers: Sequence[Floats], frames: Floats, design: NetworkDesign
) -> tuple[Floats, list[Floats], list[Floats]]:
    """The (steps, utterances, outputs), and what each layer read and each hidden one added."""
    steps = len(frames) // design.stride
    padded = np.pad(frames, [(design.window - design.stride, 0), (0, 0), (0, 0)])
    read = [_with_one([padded[tap :: design.stride][:steps] for tap in range(design.window)])]
    added = [np.maximum(_times(read[0], layers[0]), 0)]
    hidden = added[0]
    for depth, layer in enumerate(layers[1:-1]):
        padded = np.pad(hidden, [((WORD_TAPS - 1) << depth, 0), (0, 0), (0, 0)])
        read.append(_with_one([padded[tap << depth :][:steps] for tap in range(WORD_TAPS)]))
        added.append(np.maximum(_times(read[-1], layer), 0))
        hidden = hidden + added[-1]
    read.append(_with_one([hidden]))
    return _times(read[-1], layers[-1]) * OUTPUT_SCALE, read, added


def best_paths(outputs: Floats, lengths: NDArray[np.intp], states: int) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """Each word's cost as (utterances, words); the paths as (steps + 1, states + 1, utterances, words); their ends."""
    steps, count, _ = outputs.shape
    costs = outputs[..., :-1].reshape(steps, count, -1, states).transpose(0, 3, 1, 2)
    paths = np.full((steps + 1, states + 1, *costs.shape[2:]), IMPOSSIBLE, costs.dtype)
    paths[:, 0] = 0
    for step in range(steps):
        paths[step + 1, 1:] = np.minimum(paths[step, 1:], paths[step, :-1]) + costs[step]
    heard = (np.arange(steps)[:, None] < lengths)[..., None]
    finished = np.where(heard, paths[1:, -1], IMPOSSIBLE)
    return finished.min(0) + (np.maximum(outputs[..., -1:], 0) * heard).sum(0), paths, finished.argmin(0)


def backward(
    layers: Sequence[Floats],
    frames: Floats,
    lengths: NDArray[np.intp],
    targets: NDArray[np.intp],
    design: NetworkDesign,
) -> list[Floats]:
    """Of the batch's summed loss, for each layer."""
    outputs, read, added = forward(layers, frames, design)
    gradient = _output_gradients(outputs, lengths, targets, design) * OUTPUT_SCALE
    gradients = [_outer(read[-1], gradient)]
    hidden = _times(gradient, layers[-1][:-1].T)
    for depth in reversed(range(design.depth)):
        gradient = hidden * (added[depth + 1] > 0)
        gradients.append(_outer(read[depth + 1], gradient))
        for tap, weights in enumerate(np.split(layers[depth + 1][:-1], WORD_TAPS)):
            late = gradient[(WORD_TAPS - 1 - tap) << depth :]
            hidden[: len(late)] += _times(late, weights.T)
    return [_outer(read[0], hidden * (added[0] > 0)), *reversed(gradients)]


def _output_gradients(
    outputs: Floats, lengths: NDArray[np.intp], targets: NDArray[np.intp], design: NetworkDesign
) -> Floats:
    costs, paths, ends = best_paths(outputs, lengths, design.states)
    count = costs.shape[1]
    costs[targets > count] -= design.noise_margin
    errors = (targets[:, None] == np.arange(count)) - softmax(np.pad(-costs, [(0, 0), (0, 1)]), 1)[:, :-1]
    errors[np.abs(errors) < 1e-9] = 0  # Denormal floats are very slow.
    # Each word's error runs back along its best path.
    stayed, along = paths[:, 1:] <= paths[:, :-1], np.zeros_like(paths[1:, 1:])
    np.put_along_axis(along[:, -1], ends[None], errors[None], 0)
    for step in range(len(along) - 1, 0, -1):
        staying = along[step] * stayed[step]
        along[step - 1] += staying
        along[step - 1, :-1] += (along[step] - staying)[1:]
    talk = errors.sum(1) * (outputs[..., -1] > 0) * (np.arange(len(outputs))[:, None] < lengths)
    return np.dstack([along.transpose(0, 2, 3, 1).reshape(*talk.shape, -1), talk])


def _batches(lengths: NDArray[np.intp], epochs: int, random: Generator) -> Iterator[NDArray[np.intp]]:
    """Each is of about one length, so that little of it is padding."""
    for _ in range(epochs):
        batches = np.array_split(
            np.argsort(lengths * random.lognormal(0, 0.12, len(lengths))), -(-len(lengths) // BATCH)
        )
        yield from (batches[index] for index in random.permutation(len(batches)))


def _disturbed(frames: Floats, design: NetworkDesign, random: Generator) -> Floats:
    shape = frames.shape[1:]
    scale, shift = np.stack([random.normal(1, 0.1, shape), random.normal(0, design.jitter, shape)]).astype(np.float32)
    disturbed: Floats = (frames * scale + shift) * (random.random(shape) >= design.dropout)
    return disturbed


def _orthogonal(matrix: Floats) -> Floats:
    """Muon's step: Newton-Schulz iterations bring every singular value near 1."""
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-9))
    for _ in range(5):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrix


def _with_one(taps: Sequence[Floats]) -> Floats:
    return np.concatenate([*taps, np.ones_like(taps[0][..., :1])], 2)


def _times(values: Floats, matrix: Floats) -> Floats:
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:2], matrix.shape[1])


def _outer(read: Floats, gradient: Floats) -> Floats:
    return read.reshape(-1, read.shape[2]).T @ gradient.reshape(-1, gradient.shape[2])
