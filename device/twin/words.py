"""Levels -> a codeword in each stream, and a network -> Viterbi through every word -> the word, or none."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import LONGEST_COMMAND, MAX_CODEWORDS, UNREACHED
from locutor.device.twin.bands import Levels
from locutor.device.twin.cepstra import FeatureExtractor
from locutor.device.twin.codebook import Searcher, weigh
from locutor.device.twin.fixed import Ints
from locutor.device.twin.word_network import NetworkPaths, advance
from locutor.device.words import Vocabulary, WordNetwork, Words


class Viterbi:
    """Path costs count from that of the path which has stayed outside every word."""

    def __init__(self, vocabulary: Vocabulary, network: WordNetwork | None = None) -> None:
        self._vocabulary = vocabulary
        self._network = NetworkPaths(network) if network else None
        self._paths = np.full((vocabulary.states, len(vocabulary.passage)), UNREACHED, np.int32)
        self._finished: Ints = self._paths[0].copy()
        self._frames = self._unexplained = 0

    def add(self, labels: Ints, features: Ints | None = None) -> None:
        """Takes the codewords of (frames, streams), and for a network their weighed features."""
        labels = labels[: LONGEST_COMMAND - self._frames]
        if not len(labels):
            return
        self._frames += len(labels)
        self._finished = np.minimum(self._finished, advance(self._paths, self._steps(labels)))
        if self._network and features is not None:
            self._network.add(features[: len(labels)])

    def costs(self) -> Ints:
        costs: Ints = self._finished + self._vocabulary.passage
        if self._network:
            costs = costs + self._network.costs() + (self._unexplained >> self._vocabulary.outside_shift)
        return costs

    def rejection_score(self) -> int:
        """It falls with the best word's lead over the next word, or over none."""
        costs = self.costs()
        best, *others = sorted(costs.tolist())
        lead = min([0, *others]) - best
        if self._network:
            # The tables can take a tone for a vowel, so they may not overrule a network that hears no word.
            return int(max(-lead, self._network.costs()[costs.argmin()]))
        return int(best + (self._unexplained >> self._vocabulary.outside_shift) - lead)

    def decide(self) -> tuple[str | None, int]:
        """The word, if any, and how far its rejection score is within the limit."""
        margin = self._vocabulary.limit - self.rejection_score() if self._frames < LONGEST_COMMAND else -UNREACHED
        return self._vocabulary.names[self.costs().argmin()] if margin >= 0 else None, margin

    def _steps(self, labels: Ints) -> NDArray[np.int32]:
        """(frames, words, states): what a frame costs in each state, beyond what it costs outside."""
        vocabulary, count = self._vocabulary, self._paths.size
        rows = vocabulary.costs[np.arange(labels.shape[1])[:, None], labels.T]
        costs = np.hstack([half.sum(0, dtype=np.uint8) for half in (rows & 15, rows >> 4)]).astype(np.int32)
        inside, background = costs[:, :count], costs[:, count]
        filler = np.minimum(inside.min(1) + vocabulary.filler_handicap, background.clip(0, vocabulary.filler_ceiling))
        unexplained = np.r_[self._unexplained, background - filler].cumsum()
        self._unexplained = int(unexplained[-1])
        inside -= (filler + np.diff(unexplained >> vocabulary.outside_shift))[:, None]
        return inside.reshape(len(labels), -1, vocabulary.states)


class WordDecoder:
    def __init__(self, words: Words) -> None:
        self._vocabulary, self._network = words.vocabulary, words.network
        self._features = FeatureExtractor(words.features)
        self._searchers = list(map(Searcher, words.vocabulary.planes, words.vocabulary.bias))
        self.reset()

    def reset(self) -> None:
        self._features.reset()
        self.forget()

    def forget(self) -> None:
        """Starts on other speech in the same room, from the frames that the gate has yet to judge."""
        self._features.mean.reset()
        self._viterbi = Viterbi(self._vocabulary, self._network)

    def push(self, levels: Levels, last: bool = False) -> None:
        self._add(self._features.push(levels, last))
        if last:
            self._features.reset()

    def decide(self) -> tuple[str | None, int]:
        return self._viterbi.decide()

    def _add(self, features: Ints) -> None:
        if len(features):
            weighed = weigh(features, self._vocabulary.offset, self._vocabulary.gain)
            streams = np.hsplit(weighed, len(self._searchers))
            keys = [searcher.search(x, 1) for searcher, x in zip(self._searchers, streams, strict=True)]
            self._viterbi.add(np.hstack(keys) & (MAX_CODEWORDS - 1), weighed)
