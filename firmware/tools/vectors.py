"""Writes what the host makes of some audio as vectors for selftest.c, which describes their layout."""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from emulation import FIRMWARE
from numpy.typing import NDArray

from locutor.device import Model, Status
from locutor.device.constants import MAGIC
from locutor.device.engine import Decision
from locutor.device.runtimes import make_engine
from locutor.device.speakers import Speaker

FROZEN = FIRMWARE / "vectors.bin"


class Action(IntEnum):
    IDENTIFY = 0
    ENROL = 1
    ADD_TO_LAST = 2
    LISTEN = 3


@dataclass(frozen=True)
class Step:
    action: Action
    start: int
    stop: int


def write_vectors(samples: NDArray[np.int16], models: Sequence[Model], steps: Sequence[Step]) -> bytes:
    """Every model takes every step, each on its span of the samples."""
    parts = [b"LTCV", _blob(samples.tobytes()), _words(len(models))]
    for model in models:
        parts += [_blob(model.to_bytes()), _words(len(steps))]
        for step, expected in zip(steps, _outcomes(samples, model, steps), strict=True):
            parts += [_words(step.action, step.start, step.stop - step.start), _blob(expected)]
    return b"".join(parts)


def models_in(vectors: bytes) -> list[Model]:
    starts = [match.start() for match in re.finditer(MAGIC, vectors)]
    return [Model.from_bytes(vectors[at:][: int.from_bytes(vectors[at - 4 : at], "little")]) for at in starts]


def _outcomes(samples: NDArray[np.int16], model: Model, steps: Sequence[Step]) -> Iterator[bytes]:
    engine = make_engine(model, "numpy")  # It shares no code with what the vectors test.
    speakers: list[Speaker] = []
    for step in steps:
        pcm = samples[step.start : step.stop]
        engine.set_speakers(speakers)
        engine.reset()
        if step.action is Action.LISTEN:
            events = filter(None, [*engine.listen(pcm), engine.stop_listening()])
            yield b"".join(_words(e.final, e.start, e.end) + _result(e.decision) for e in events)
            continue
        engine.feed(pcm)
        engine.end_utterance()
        if step.action is Action.IDENTIFY:
            yield _result(engine.identify())
            continue
        earlier = speakers.pop() if step.action is Action.ADD_TO_LAST else None
        speaker = engine.enroll(f"speaker {len(speakers) + 1}", earlier)
        if speaker is None:
            raise ValueError(f"{step} has too little speech")
        speakers.append(speaker)
        yield speaker.section


def _result(decision: Decision) -> bytes:
    status = list(Status).index(decision.status)
    fields = _words(status, decision.best, decision.confidence, decision.frames, decision.word_margin)
    return fields + f"{decision.word or ''}\0".encode() + _words(*decision.scores)


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _blob(data: bytes) -> bytes:
    return _words(len(data)) + data + bytes(-len(data) % 4)
