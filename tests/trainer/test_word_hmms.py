"""Baum-Welch and the fixed-point Viterbi, against hmmlearn."""

import numpy as np
import pytest
from hmmlearn.base import BaseHMM

from locutor.device.twin.words import Viterbi
from locutor.export.words import Hmms, Streams, quantize_words
from locutor.trainer.words import hmm

STREAMS, CODEWORDS, WORDS, STATES = 3, 16, 4, 5


class Chain(BaseHMM):
    """One word between two backgrounds, with a dense matrix. A last frame, of -1, forces a path through it all."""

    def __init__(self, hmms, word):
        super().__init__(STATES + 2)
        background = hmms.background[..., None]
        self.table = np.log(np.dstack([background, hmms.emission[:, :, word], background]))
        leave = np.r_[0.5, hmms.leave[word]]
        self.transmat_ = np.diag(np.r_[1 - leave, 1]) + np.diag(leave, 1)
        self.startprob_ = np.r_[0.5, 0.5, np.zeros(STATES)]

    def _compute_log_likelihood(self, labels):
        emitted = self.table[np.arange(STREAMS), labels].sum(1)
        emitted[:, 0] += np.log(2)  # The background costs nothing to stay in or to leave.
        emitted[-1] = np.r_[[-np.inf] * (STATES + 1), np.log(2)]
        return emitted


def ended(labels):
    return np.vstack([labels, [-1] * STREAMS])


@pytest.fixture
def hmms():
    random = np.random.default_rng(0)
    shares = 0.98 * random.dirichlet([0.5] * CODEWORDS, (STREAMS, WORDS * STATES + 1)) + 0.02 / CODEWORDS
    emission = shares[:, 1:].transpose(0, 2, 1).reshape(STREAMS, CODEWORDS, WORDS, STATES)
    return Hmms(emission, shares[:, 0], random.uniform(0.1, 0.5, (WORDS, STATES)))


def spoken(hmms, word, random):
    tables = [hmms.background, *hmms.emission[:, :, word].transpose(2, 0, 1), hmms.background]
    durations = [random.integers(8), *random.geometric(hmms.leave[word]), random.integers(8)]
    parts = [[random.choice(CODEWORDS, n, p=p) for p in table] for table, n in zip(tables, durations, strict=True)]
    return np.hstack(parts).T.astype(np.int16)


def test_expected_counts_equal_hmmlearns(hmms):
    random = np.random.default_rng(1)
    utterances = [spoken(hmms, word, random) for word in random.integers(WORDS, size=hmm.BATCH + 5)]
    frames, total = np.zeros((STREAMS, CODEWORDS, STATES + 2)), 0
    for labels in utterances:
        likelihood, shares = Chain(hmms, 2).score_samples(ended(labels))
        np.add.at(frames, (np.arange(STREAMS), labels), shares[:-1, None])
        total += likelihood
    counts = hmm.expect(hmms, 2, utterances)
    assert counts.log_likelihood == pytest.approx(total)
    np.testing.assert_allclose(counts.frames, frames, atol=1e-6)


def test_baum_welch_climbs_to_the_model_that_made_the_data(hmms):
    random = np.random.default_rng(2)
    words = [[spoken(hmms, word, random) for _ in range(150)] for word in range(WORDS)]
    counts, history = [hmm.even_counts(own, CODEWORDS, STATES, (3, 3)) for own in words], []
    for _ in range(12):
        learnt = hmm.maximise(counts, smoothing=0)
        counts = [hmm.expect(learnt, word, own) for word, own in enumerate(words)]
        history.append(sum(own.log_likelihood for own in counts))
    assert np.all(np.diff(history) > 0)
    assert np.median(np.abs(learnt.leave - hmms.leave)) < 0.03
    assert np.median(np.abs(learnt.emission - hmms.emission).sum(1)) < 0.2


def test_fixed_point_viterbi_follows_hmmlearns(hmms):
    unused = Streams(*np.zeros((2, 2 * STREAMS), np.int16), np.zeros((STREAMS, CODEWORDS, 2), np.int8))
    vocabulary = quantize_words("abcd", unused, hmms, None)
    random, ours, theirs = np.random.default_rng(3), [], []
    for word in list(range(WORDS)) * 10:
        labels, viterbi = spoken(hmms, word, random), Viterbi(vocabulary)
        for part in np.array_split(labels, 3):
            viterbi.add(part)
        background = np.log(hmms.background[np.arange(STREAMS), labels]).sum()
        theirs.append([background - Chain(hmms, each).decode(ended(labels))[0] for each in range(WORDS)])
        ours.append(viterbi.costs())
    assert np.array_equal(np.argmin(ours, 1), np.argmin(theirs, 1))
    assert np.corrcoef(np.ravel(ours), np.ravel(theirs))[0, 1] > 0.995
