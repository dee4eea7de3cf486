"""The twin's stages, joined as locutor.h offers them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from locutor.device.answers import Status
from locutor.device.constants import EARLY_STRICTNESS, SHORTEST_UTTERANCE
from locutor.device.engine import Decision, Heard
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.bands import Levels
from locutor.device.twin.batch import PIECE, pieces
from locutor.device.twin.chain import Chain
from locutor.device.twin.decision import decide
from locutor.device.twin.encoder import Network
from locutor.device.twin.enroll import enroll
from locutor.device.twin.listen import Listener
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics
from locutor.device.twin.words import WordDecoder


class TwinEngine:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._statistics = Statistics(model)
        self._listener = Listener(model.front_end.features)
        self._network = Network(model.encoder) if model.encoder else None
        self._words = WordDecoder(model.words) if model.words else None
        self._chain = Chain(model.front_end, self._statistics.add, self._hear_levels)
        # Short chunks are gathered, since NumPy costs as much by the call as by the frame.
        self._waiting = bytearray()
        self.set_speakers(())
        self.set_guest_rate(model.rule.guests_per_million)

    def set_speakers(self, speakers: Sequence[Speaker]) -> None:
        self._scorer = Scorer(self._model, speakers)

    def set_guest_rate(self, per_million: int) -> None:
        self._guests_per_million = per_million

    def reset(self) -> None:
        self._waiting = bytearray()
        self._restart()
        self.forget()
        self._listener = Listener(self._model.front_end.features)

    def feed(self, pcm: NDArray[np.int16]) -> None:
        for piece in pieces(pcm):
            if len(self._waiting) // 2 + len(piece) > PIECE:
                self._catch_up()
            self._waiting += piece.data

    def end_utterance(self) -> None:
        self._catch_up(last=True)
        self._restart()

    def identify(self) -> Decision:
        decision = decide(self._model.rule, self._scorer, self.heard(), self._guests_per_million)
        if not self._words or not decision.frames:
            return decision
        word, margin = self._words.decide()
        return decision._replace(word=word, word_margin=margin)

    def enroll(self, name: str, earlier: Speaker | None) -> Speaker | None:
        if speaker := enroll(self._model, self.heard(), name, earlier):
            self.reset()
        return speaker

    def listen(self, pcm: NDArray[np.int16]) -> Iterator[Heard]:
        for piece in pieces(pcm):
            levels, done = self._chain.measure(piece), 0
            for taken, final in self._listener.moments(levels):
                self._chain.hear(levels.between(done, taken), last=final)
                done = taken
                if heard := self._finish() if final else self._try_early():
                    yield heard
            self._chain.hear(levels.between(done, len(levels.bands)))

    def stop_listening(self) -> Heard | None:
        self._catch_up(last=True)
        heard = self._finish() if self._listener.speaking else None
        self.reset()
        return heard

    def heard(self) -> Statistics:
        if self._waiting:
            self._catch_up()
        return self._statistics

    def forget(self) -> None:
        self._statistics.reset()
        if self._words:
            self._words.reset()

    def _restart(self) -> None:
        self._chain.restart()
        if self._network:
            self._network.reset()

    def _hear_levels(self, levels: Levels, last: bool) -> None:
        if self._network and (pool := self._statistics.pool):
            self._statistics.pool = pool.with_frames(self._network.push(levels, last))
        if self._words:
            self._words.push(levels, last)

    def _catch_up(self, last: bool = False) -> None:
        pcm, self._waiting = np.frombuffer(self._waiting, np.int16), bytearray()
        self._chain.feed(pcm, last)

    def _finish(self) -> Heard | None:
        decision = self.identify() if self._statistics.frames >= SHORTEST_UTTERANCE else None
        self.forget()
        return decision and Heard(decision, self._listener.start, self._listener.end, final=True)

    def _try_early(self) -> Heard | None:
        rule, listener = self._model.rule, self._listener
        if self._statistics.frames < rule.least_frames:
            return None
        guests_per_million = max(self._guests_per_million // EARLY_STRICTNESS, 1)
        decision = decide(rule, self._scorer, self._statistics, guests_per_million)
        listener.answered = decision.status is Status.MATCH
        return Heard(decision, listener.start, listener.end, final=False) if listener.answered else None
