"""Left-to-right discrete HMMs over several streams, each between two stretches of one shared background."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from locutor.device.arrays import Floats
from locutor.export.words import Hmms
from locutor.trainer.run import on_all_cores

Labels = NDArray[np.int16]  # (frames, streams): one utterance's codewords

BATCH = 64  # utterances worked on at once
SMOOTHING = 0.02  # the share of each state's probability that is spread evenly
IMPOSSIBLE = -1e4  # a log probability that is still finite


@dataclass(frozen=True)
class Counts:
    """The frames that some utterances of one word are expected to spend in each state, at each codeword."""

    frames: Floats  # (streams, codewords, states + 2): the background comes first and last
    utterances: int
    log_likelihood: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.frames + other.frames, self.utterances + other.utterances, self.log_likelihood + other.log_likelihood
        )


def even_counts(utterances: Sequence[Labels], codewords: int, states: int, margins: tuple[int, int]) -> Counts:
    """A start for Baum-Welch: `margins` frames at the two ends are background, and the states share the rest."""
    shares = []
    for labels in utterances:
        before, after = np.minimum(margins, (len(labels) - states) // 2)
        inside = len(labels) - before - after
        chain = np.r_[[0] * before, 1 + np.arange(inside) * states // inside, [states + 1] * after]
        shares.append(np.eye(states + 2)[chain.astype(int)])
    frames = _one_hot(utterances, codewords).T @ np.concatenate(shares)
    return Counts(frames.reshape(-1, codewords, states + 2), len(utterances))


def expect(hmms: Hmms, word: int, utterances: Sequence[Labels]) -> Counts:
    """Baum-Welch's first half. Each utterance has at least a frame for each state."""
    by_length = sorted(utterances, key=len)
    batches = [by_length[start : start + BATCH] for start in range(0, len(by_length), BATCH)]
    first, *rest = on_all_cores(partial(_expect, hmms, word), batches)
    return sum(rest, first)


def maximise(counts: Sequence[Counts], smoothing: float = SMOOTHING) -> Hmms:
    """Baum-Welch's second half, from the counts of each word."""

    def shares(frames: Floats) -> Floats:
        seen = frames + 1e-9
        smoothed: Floats = (1 - smoothing) * seen / seen.sum(1, keepdims=True) + smoothing / seen.shape[1]
        return smoothed

    frames = np.stack([word.frames for word in counts], 2)
    inside = frames[..., 1:-1]
    # Every utterance leaves every state once. No state may hold for exactly one frame and never for two.
    leave = np.array([[word.utterances] for word in counts]) / inside[0].sum(0)
    return Hmms(shares(inside), shares(frames[..., [0, -1]].sum((2, 3))), np.minimum(leave, 0.9))


def _expect(hmms: Hmms, word: int, utterances: Sequence[Labels]) -> Counts:
    background = hmms.background[..., None]
    table = np.log(np.concatenate([background, hmms.emission[:, :, word], background], 2))
    codewords, chain = table.shape[1:]
    one_hot = _one_hot(utterances, codewords)
    lengths = np.array([len(labels) for labels in utterances])
    # Past its end, an utterance can only be in the last background. That pads it, and makes it finish the word.
    heard = np.arange(lengths.max() + 1) < lengths[:, None]
    emitted = np.full((chain, *heard.shape), IMPOSSIBLE)
    emitted[-1] = 0
    emitted[:, heard] = (one_hot @ table.reshape(-1, chain)).T

    leave = hmms.leave[word]
    stay, move = np.r_[0, np.log1p(-leave), 0], np.r_[0, np.log(leave)]
    forward = _forward(emitted, stay, move, starts=2)
    backward = _forward(emitted[::-1, :, ::-1], stay[::-1], move[::-1], starts=1)[::-1, :, ::-1]
    likelihood = forward[-1, :, -1:]
    shares = np.exp(np.maximum((forward + backward - emitted - likelihood)[:, heard], -50))
    return Counts((one_hot.T @ shares.T).reshape(table.shape), len(utterances), likelihood.sum())


def _forward(emitted: Floats, stay: Floats, move: Floats, starts: int) -> Floats:
    """log P(the frames so far, this state) for (states, utterances, frames), from any of the first `starts`."""
    forward = np.empty_like(emitted)
    for state, own in enumerate(emitted):
        entry = np.full_like(own, -np.inf)
        entry[:, 0] = 0 if state < starts else -np.inf
        if state:
            entry[:, 1:] = forward[state - 1, :, :-1] + move[state - 1]
        # With the state's own terms summed over time, the recursion is a running sum over moments of entry.
        total = (own + stay[state]).cumsum(1)
        forward[state] = total + np.logaddexp.accumulate(entry + own - total, 1)
    return forward


def _one_hot(utterances: Sequence[Labels], codewords: int) -> csr_array:
    """(frames, streams * codewords), with a one for each stream."""
    labels = np.concatenate(utterances)
    frames, streams = labels.shape
    columns = (labels + codewords * np.arange(streams)).ravel()
    return csr_array((np.ones(labels.size), columns, streams * np.arange(frames + 1)), (frames, streams * codewords))
