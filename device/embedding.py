"""Runs a large model's encoder on the audio, and hands its embeddings to a runtime."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from locutor.device.arrays import Float32Array, Samples
from locutor.device.constants import HOP, LONGEST_TURN, SAMPLE_RATE
from locutor.device.engine import Engine, RawEvent
from locutor.device.errors import LocutorError, ModelError
from locutor.device.model import Model
from locutor.device.runtimes import RuntimeName, make_bare_engine

Encode = Callable[[Samples], Float32Array]

BLOCK = SAMPLE_RATE // 10
MARGIN = 2  # Blocks around what the gate passes. The encoder gains from faint speech, and loses by long pauses.
PIECE = 40  # Blocks for one embedding. Enrolment can leave out only what has an embedding of its own.
LEAST_SAMPLES = 2 * BLOCK


def sha256_of(path: Path) -> bytes:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None


@lru_cache(2)
def load_encoder(path: Path, sha256: bytes) -> Encode:
    advice = "put it beside the model file, or set LOCUTOR_ENCODER to its path"
    wanted = f"this model needs the encoder whose SHA-256 is {sha256.hex()}: {advice}"
    if not path.is_file():
        raise ModelError(f"{path}: no such file, and {wanted}")
    if sha256_of(path) != sha256:
        raise ModelError(f"{path}: is another file, and {wanted}")
    try:
        from locutor.device.onnx_encoder import OnnxEncoder
    except ModuleNotFoundError:
        raise LocutorError("a large model needs ONNX Runtime: pip install '.[large]' in Locutor's folder") from None
    return OnnxEncoder(path)


def encoder_of(model: Model) -> Encode:
    assert model.large
    path = os.environ.get("LOCUTOR_ENCODER") or model.encoder_path
    return partial(_without_silence, load_encoder(Path(path), model.large.sha256.tobytes()))


def _without_silence(encode: Encode, pcm: Samples) -> Float32Array:
    """Digital silence would drag the bands' means down. Too brief a sound is repeated."""
    hops = pcm[: len(pcm) // HOP * HOP].reshape(-1, HOP)
    sound = hops[hops.any(1)].ravel()
    return encode(np.resize(sound, max(len(sound), LEAST_SAMPLES)))


class Cutter:
    """Cuts utterances into pieces of a few seconds of speech, and embeds each. It serves one thread at a time."""

    def __init__(self, model: Model, runtime: RuntimeName) -> None:
        self.encode = encoder_of(model)
        self._gate = make_bare_engine(replace(model, speakers=(), words=None, encoder=None, large=None), runtime)

    def __call__(self, chunks: Iterable[Samples]) -> Iterator[tuple[Float32Array | None, Samples]]:
        """All the audio in turn. Only an utterance without speech has no embedding."""
        pcm = np.concatenate([np.empty(0, np.int16), *chunks])
        blocks = np.split(pcm, range(BLOCK, len(pcm), BLOCK))
        speech = self._find_speech(blocks)
        if not len(speech):
            yield None, pcm
            return
        pieces = np.array_split(speech, max(round(len(speech) / PIECE), 1))
        for piece, audio in zip(pieces, np.split(pcm, [piece[0] * BLOCK for piece in pieces[1:]]), strict=True):
            yield self.encode(np.concatenate([blocks[place] for place in piece])), audio

    def _find_speech(self, blocks: list[Samples]) -> Any:
        """The places of the blocks. The gate passes a frame about a block after it has heard it."""
        gate, frames = self._gate, []
        gate.reset()
        for block in blocks:
            gate.feed(block)
            frames.append(gate.identify().frames)
        gate.end_utterance()
        passed = np.diff([0, *frames[1:], gate.identify().frames])
        return np.flatnonzero(np.convolve(passed, np.ones(2 * MARGIN + 1))[MARGIN:-MARGIN])


class LargeEngine:
    """A runtime that needs nothing but audio. It hears an utterance only once that has ended."""

    def __init__(self, model: Model, runtime: RuntimeName) -> None:
        self._engine, self._cut = make_bare_engine(model, runtime), Cutter(model, runtime)
        self._engine.set_embedder(self._embed_span)
        self.reset()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def reset(self) -> None:
        self._engine.reset()
        self._audio, self._first_frame = bytearray(), 0
        self._embed_frames = lru_cache(4)(self._embed_anew)

    def feed(self, pcm: Samples) -> None:
        self._audio += pcm.data

    def end_utterance(self) -> None:
        pcm, self._audio = np.frombuffer(self._audio, np.int16), bytearray()
        feed_pieces(self._engine, self._cut([pcm]))

    def listen(self, pcm: Samples) -> Iterator[RawEvent]:
        stale = max(len(self._audio) // (2 * HOP) - 2 * LONGEST_TURN, 0)
        del self._audio[: 2 * HOP * stale]
        self._first_frame += stale
        self.feed(pcm)
        return self._engine.listen(pcm)

    def stop_listening(self) -> RawEvent | None:
        event = self._engine.stop_listening()
        self.reset()
        return event

    def _embed_span(self, start: int, end: int, final: bool) -> Float32Array:
        """Until the final answer, a span is embedded anew only each time that it has grown by two fifths."""
        frames = max((end - start) % 2**32, 1)
        return self._embed_frames(start, frames if final else round(2 ** (int(2 * math.log2(frames)) / 2)))

    def _embed_anew(self, start: int, frames: int) -> Float32Array:
        first = (start - self._first_frame) % 2**32
        return self._cut.encode(np.frombuffer(self._audio[2 * HOP * first : 2 * HOP * (first + frames)], np.int16))


def feed_pieces(engine: Engine, pieces: Iterable[tuple[Float32Array | None, Samples]]) -> None:
    for embedding, pcm in pieces:
        if embedding is not None:
            engine.set_embedding(embedding)
        engine.feed(pcm)
    engine.end_utterance()
