"""A folder of spoken words -> the clips that are fit to train on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from locutor.audio import RATE, Source, stream
from locutor.audio.folders import find_paths
from locutor.device.arrays import Samples
from locutor.device.constants import MAX_NAME_BYTES, MAX_WORDS
from locutor.device.errors import AudioError, LocutorError
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.run import Run

LEAST_CLIPS = 3
LEAST_FRAMES = 15
LONGEST_SECONDS = 10
MOST_CLIPS = 1000  # of one word; more are thinned evenly


def read_words(folder: Path, front_end: FrontEnd, run: Run) -> dict[str, list[Samples]]:
    """The clips of each word that are fit to train on. `run.skipped` names the others."""
    words: dict[str, list[Samples]] = {}
    for word, paths in find_paths(folder, "word").items():
        if len(words) == MAX_WORDS:
            raise LocutorError(f"{folder}: a model holds at most {MAX_WORDS} words")
        if len(word.encode(errors="replace")) > MAX_NAME_BYTES or any("\ud800" <= c <= "\udfff" for c in word):
            raise LocutorError(f"{folder}: the word {word!r} is not up to {MAX_NAME_BYTES} bytes of Unicode")
        words[word] = list(_usable(paths[:: -(-len(paths) // MOST_CLIPS)], front_end, run))
        if len(words[word]) < LEAST_CLIPS:
            raise LocutorError(
                f"{folder}: each word needs {LEAST_CLIPS} usable clips, and {word} has {len(words[word])}"
            )
    return words


def _usable(paths: Iterable[Source], front_end: FrontEnd, run: Run) -> Iterator[Samples]:
    for path in paths:
        try:
            yield _read_clip(path, front_end)
        except AudioError as error:
            run.skip(error)


def _read_clip(path: Source, front_end: FrontEnd) -> Samples:
    samples = np.zeros(0, np.int16)
    for chunk in stream(path):
        samples = np.concatenate([samples, chunk])
        if len(samples) > LONGEST_SECONDS * RATE:
            raise AudioError(f"{path}: over {LONGEST_SECONDS} s long; a clip holds its word once")
    if len(extract(front_end, samples)) < LEAST_FRAMES:
        raise AudioError(f"{path}: no word stands out from the background")
    return samples
