"""Identifies speakers with an exported .tflite file, through LiteRT."""

import os
from collections.abc import Generator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.device import AudioError, LocutorError, ModelError, Result, Status
from locutor.device.constants import SAMPLE_RATE
from locutor.device.samples import Audio, chunks
from locutor.export.tflite import LONGEST_SECONDS, SIGNATURE, checksum


class TfliteRecognizer:
    """Has `speakers` and `identify`, as `Recognizer` does. It serves one thread at a time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        data = Path(path).read_bytes()
        if data[4:8] != b"TFL3" or data[-4:] != checksum(data[:-4]):
            raise ModelError(f"{path}: damaged, or not a TFLite model that Locutor wrote")
        try:
            from ai_edge_litert.interpreter import Interpreter, OpResolverType
        except ImportError:
            raise LocutorError(
                f"{path}: a TFLite model needs an extra: pip install '.[tflite]' in Locutor's folder"
            ) from None
        # The default delegate would save a fifth of the time, but announces itself on standard error.
        kernels = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(model_content=data, experimental_op_resolver_type=kernels)
        self._run = interpreter.get_signature_runner(SIGNATURE)
        names = self._run(pcm=np.zeros(1, np.float32))["names"]
        self.speakers: tuple[str, ...] = tuple(names.tobytes().decode().split("\n"))

    def identify(self, audio: Audio) -> Result:
        answer = self._run(pcm=_whole(audio))
        status = list(Status)[answer["status"].item()]
        speaker = self.speakers[answer["speaker"].item()] if status is Status.MATCH else None
        scores = dict(zip(self.speakers, answer["scores"].astype(float).round(4).tolist(), strict=True))
        if status is Status.NO_SPEECH:
            return Result(status, None, 0.0, {})
        probability = answer.get("likeliest_probability", answer["confidence"] * bool(speaker))  # Old files lack it.
        return Result(
            status,
            speaker,
            round(answer["confidence"].item(), 4),
            scores,
            likeliest=self.speakers[answer["scores"].argmax()],
            likeliest_probability=round(probability.item(), 4),
        )


def _whole(audio: Audio) -> NDArray[np.float32]:
    parts, length = [np.empty(0, np.int16)], 0
    for chunk in chunks(audio):
        parts.append(chunk)
        length += len(chunk)
        if length > LONGEST_SECONDS * SAMPLE_RATE:
            error = AudioError(f"longer than the {LONGEST_SECONDS} s that a TFLite model takes: use the .lct")
            if isinstance(audio, Generator):
                audio.throw(error)  # A file's reader adds its name.
            raise error
    return np.concatenate(parts, dtype=np.float32) / np.float32(32768)
