"""locutor.h for Python."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.device.answers import Status
from locutor.device.arrays import Float32Array
from locutor.device.engine import Decision, Embedder, RawEvent
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.batch import on_cache_line, pointer
from locutor.device.speakers import Speaker

_STATUSES = list(Status)


def check(error: int) -> None:
    if error != lib.LOCUTOR_OK:
        raise ModelError(f"the C runtime refuses the model: {ffi.string(lib.locutor_error_text(error)).decode()}")


def _record(speaker: Speaker) -> Any:
    """Valid while `speaker` lives. `Model` has made the checks of locutor_open_speaker."""
    return ffi.cast("locutor_speaker *", ffi.from_buffer(speaker.section))


class NativeEngine:
    def __init__(self, model: Model, kernel_rank: int = 0) -> None:
        base = replace(model, speakers=()).to_bytes()
        self._model = pointer(on_cache_line(base, base.index(model.codebook.planes.tobytes())))
        self._memory = ffi.new("uint64_t[]", model.ram_bytes(pointer_size=ffi.sizeof("void *")) // 8 + 1)
        opened = ffi.new("locutor **")
        check(lib.locutor_open(opened, self._memory, ffi.sizeof(self._memory), self._model, len(self._model)))
        self._voice = opened[0]
        self._event = ffi.new("locutor_event *")
        self._raised: list[BaseException] = []  # By the embedder. Not even Ctrl-C could pass through the C.
        lib.batch_use_kernels(self._voice, kernel_rank)
        self.set_speakers(())

    def set_speakers(self, speakers: Sequence[Speaker]) -> None:
        self._speakers = speakers  # C points into their bytes.
        self._list = ffi.new("locutor_speaker *[]", list(map(_record, speakers)))
        self._scores = ffi.new("int32_t[]", len(speakers))
        lib.locutor_set_speakers(self._voice, self._list, len(speakers))

    def set_guest_rate(self, per_million: int) -> None:
        lib.locutor_set_guest_rate(self._voice, per_million)

    def reset(self) -> None:
        lib.locutor_reset(self._voice)

    def set_embedding(self, embedding: Float32Array) -> None:
        check(lib.locutor_set_embedding(self._voice, ffi.from_buffer("float[]", embedding), len(embedding)))

    def set_embedder(self, embedder: Embedder) -> None:
        def call(_context: Any, start: int, end: int, final: int) -> Any:
            self._embedding = ffi.from_buffer("float[]", embedder(start, end, bool(final)))
            return self._embedding

        self._embedder = ffi.callback("locutor_embedder", call, onerror=lambda _, error, __: self._raised.append(error))
        lib.locutor_set_embedder(self._voice, self._embedder, ffi.NULL)

    def feed(self, pcm: NDArray[np.int16]) -> None:
        lib.locutor_feed(self._voice, ffi.from_buffer("int16_t[]", pcm), len(pcm))

    def end_utterance(self) -> None:
        lib.locutor_end_utterance(self._voice)

    def identify(self) -> Decision:
        lib.locutor_identify(self._voice, ffi.addressof(self._event.result), self._scores)
        return self._decision()

    def enroll(self, name: str, earlier: Speaker | None) -> Speaker | None:
        record = ffi.new("char[]", lib.locutor_record_size(self._voice, name.encode()))
        before = _record(earlier) if earlier else ffi.NULL
        error = lib.locutor_enroll(self._voice, record, len(record), name.encode(), before)
        if error in (lib.LOCUTOR_TOO_LITTLE_SPEECH, lib.LOCUTOR_NOT_SPEECH):
            return None
        check(error)
        return Speaker.read(ffi.buffer(record)[:])

    def listen(self, pcm: NDArray[np.int16]) -> Iterator[RawEvent]:
        samples, taken = ffi.from_buffer("int16_t[]", pcm), 0
        while taken < len(pcm):
            taken += lib.locutor_listen(self._voice, samples + taken, len(pcm) - taken, self._event, self._scores)
            if event := self._raw_event():
                yield event

    def stop_listening(self) -> RawEvent | None:
        lib.locutor_stop_listening(self._voice, self._event, self._scores)
        return self._raw_event()

    def _decision(self) -> Decision:
        result = self._event.result
        scores = ffi.unpack(self._scores, len(self._scores) if result.frames else 0)
        word = ffi.string(result.word).decode(errors="replace") if result.word else None
        status, confidence, margin = _STATUSES[result.status], result.confidence_q15, result.word_margin
        return Decision(status, result.best, confidence, result.frames, scores, result.best_q15, word, margin)

    def _raw_event(self) -> RawEvent | None:
        event = self._event
        if self._raised:
            raise self._raised.pop()
        if event.kind == lib.LOCUTOR_NO_EVENT:
            return None
        return RawEvent(self._decision(), event.start, event.end, event.kind == lib.LOCUTOR_FINAL)
