"""The twin's stages, joined as locutor.h offers them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.engine import Decision, Embedder, RawEvent
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.bands import Levels
from locutor.device.twin.batch import PIECE, pieces
from locutor.device.twin.chain import Chain
from locutor.device.twin.decision import decide
from locutor.device.twin.encoder import Network
from locutor.device.twin.enroll import enroll
from locutor.device.twin.fixed import Ints
from locutor.device.twin.large import centred
from locutor.device.twin.listen import Listener, Stages
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics
from locutor.device.twin.words import WordDecoder


class TwinEngine:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._statistics = Statistics(model)
        self._network = Network(model.encoder) if model.encoder else None
        self._words = WordDecoder(model.words) if model.words else None
        self._chain = Chain(model.front_end, self._take_features, self._encode)
        self._listener = Listener(Stages(model, self._statistics, self._words, self._push_levels))
        self._embedding: Ints | None = None
        # Short chunks are gathered, since NumPy costs as much by the call as by the frame.
        self._waiting = bytearray()
        self.set_speakers(())
        self.set_guest_rate(model.rule.guests_per_million)

    def set_speakers(self, speakers: Sequence[Speaker]) -> None:
        self._scorer = self._listener.scorer = Scorer(self._model, speakers)
        self._listener.forget_names()

    def set_guest_rate(self, per_million: int) -> None:
        self._guests_per_million = self._listener.guests_per_million = per_million

    def reset(self) -> None:
        self._waiting = bytearray()
        self._restart()
        self.forget()
        if self._words:
            self._words.reset()
        self._listener.reset()

    def set_embedding(self, embedding: Float32Array) -> None:
        self.statistics()  # The audio so far has the one before.
        self._embedding = centred(self._model, embedding)

    def set_embedder(self, embedder: Embedder) -> None:
        self._listener.embedder = embedder

    def feed(self, pcm: NDArray[np.int16]) -> None:
        for piece in pieces(pcm):
            if len(self._waiting) // 2 + len(piece) > PIECE:
                self._catch_up()
            self._waiting += piece.data

    def end_utterance(self) -> None:
        self._catch_up(last=True)
        if self._words:
            self._words.push(Levels.empty(), last=True)
        self._restart()

    def identify(self) -> Decision:
        decision = decide(self._model.rule, self._scorer, self.statistics(), self._guests_per_million)
        if not self._words or not decision.frames:
            return decision
        word, margin = self._words.decide()
        return decision._replace(word=word, word_margin=margin)

    def enroll(self, name: str, earlier: Speaker | None) -> Speaker | None:
        if speaker := enroll(self._model, self.statistics(), name, earlier):
            self.reset()
        return speaker

    def listen(self, pcm: NDArray[np.int16]) -> Iterator[RawEvent]:
        for piece in pieces(pcm):
            yield from self._listener.push(self._chain.measure(piece))

    def stop_listening(self) -> RawEvent | None:
        event = self._listener.stop()
        self.reset()
        return event

    def statistics(self) -> Statistics:
        if self._waiting:
            self._catch_up()
        return self._statistics

    def forget(self) -> None:
        self._statistics.reset()

    def _restart(self) -> None:
        self._embedding = None
        self._chain.restart()
        if self._network:
            self._network.reset()

    def _take_features(self, features: Ints) -> None:
        self._statistics.add(features)
        if self._embedding is not None:
            self._statistics.large = self._statistics.large + self._embedding * len(features)

    def _encode(self, levels: Levels, last: bool) -> None:
        if self._network and (pool := self._statistics.pool):
            self._statistics.pool = pool.with_frames(self._network.push(levels, last))

    def _push_levels(self, levels: Levels, last: bool) -> None:
        """With `last` the speech ends, but the words go on."""
        self._chain.push_levels(levels, last)
        if self._words:
            self._words.push(levels)

    def _catch_up(self, last: bool = False) -> None:
        pcm, self._waiting = np.frombuffer(self._waiting, np.int16), bytearray()
        self._push_levels(self._chain.measure(pcm), last)
