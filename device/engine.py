"""What the C runtime and its twin each offer to `Recognizer`: the calls of locutor.h, in integers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from locutor.device.answers import Status
from locutor.device.arrays import Float32Array
from locutor.device.speakers import Speaker

Embedder = Callable[[int, int, bool], Float32Array]  # `locutor_embedder`.


class Decision(NamedTuple):
    status: Status
    best: int  # The likeliest speaker's place, or -1.
    confidence: int  # Q15.
    frames: int
    scores: list[int]  # Q8.
    best_probability: int = 0  # Q15.
    word: str | None = None
    word_margin: int = -1


class RawEvent(NamedTuple):
    decision: Decision
    start: int  # Frames into the stream.
    end: int
    final: bool


class Resampler(Protocol):
    def push(self, samples: NDArray[np.int16]) -> NDArray[np.int16]: ...


class Engine(Protocol):
    def set_speakers(self, speakers: Sequence[Speaker]) -> None: ...
    def set_guest_rate(self, per_million: int) -> None: ...
    def reset(self) -> None: ...
    def set_embedding(self, embedding: Float32Array) -> None: ...
    def set_embedder(self, embedder: Embedder) -> None: ...
    def feed(self, pcm: NDArray[np.int16]) -> None: ...
    def end_utterance(self) -> None: ...
    def identify(self) -> Decision: ...
    def listen(self, pcm: NDArray[np.int16]) -> Iterator[RawEvent]: ...
    def stop_listening(self) -> RawEvent | None: ...

    def enroll(self, name: str, earlier: Speaker | None) -> Speaker | None:
        """None if there is too little speech."""
