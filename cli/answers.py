"""A recogniser's answers, for people and for programs."""

import json
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from locutor.audio import stream
from locutor.cli.files import audio_files
from locutor.cli.terminal import complain, say
from locutor.device import Result, Status
from locutor.device.errors import AudioError

EXPLANATIONS = {"unknown": "unknown voice", "too_short": "too little speech", "no_speech": "no speech"}
UNREADABLE = vars(Result(Status.NO_SPEECH, None, 0.0, {})) | {"status": "error"}


def as_json(result: Result, **context: object) -> str:
    """One line, with the fields of `context` first."""
    return json.dumps(context | vars(result))


def as_text(result: Result) -> str:
    said = "" if result.word is None else f' said "{result.word}"'
    if result.speaker is None:
        return f"({EXPLANATIONS[result.status]}){said}"
    return f"{result.speaker} (confidence {result.confidence:.2f}){said}"


def answer_files(
    answer: Callable[[Iterable[NDArray[np.int16]]], Result], paths: Sequence[str], in_json: bool
) -> set[str]:
    """Print a line for each file, and go on past those that cannot be read. Returns the statuses seen."""
    statuses: set[str] = set()

    def fail(path: str, error: AudioError) -> None:
        statuses.add("error")
        complain(str(error))
        if in_json:
            say(json.dumps({"file": path, **UNREADABLE, "error": str(error)}))

    for path in audio_files(paths, fail):
        try:
            result = answer(stream(path))
        except AudioError as error:
            fail(path, error)
        else:
            statuses.add(result.status)
            say(as_json(result, file=path) if in_json else f"{path}: {as_text(result)}")
    return statuses
