"""A folder of spoken words -> the clips that are fit to train on."""

from pathlib import Path

import numpy as np

from locutor.audio import RATE, Source
from locutor.audio.folders import find_paths
from locutor.device.constants import MAX_NAME_BYTES, MAX_WORDS
from locutor.device.errors import AudioError, LocutorError
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.channel import Samples
from locutor.trainer.corpus import read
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
        heard = (_usable(path, front_end, run) for path in paths[:: -(-len(paths) // MOST_CLIPS)])
        words[word] = [samples for samples in heard if samples is not None]
        if len(words[word]) < LEAST_CLIPS:
            raise LocutorError(
                f"{folder}: each word needs {LEAST_CLIPS} usable clips, and {word} has {len(words[word])}"
            )
    return words


def _usable(path: Source, front_end: FrontEnd, run: Run) -> Samples | None:
    samples, skipped = np.zeros(0, np.int16), len(run.skipped)
    for chunk in read(path, run):
        samples = np.concatenate([samples, chunk])
        if len(samples) > LONGEST_SECONDS * RATE:
            run.skip(AudioError(f"{path}: over {LONGEST_SECONDS} s long; a clip holds its word once"))
            break
    if len(run.skipped) == skipped and len(extract(front_end, samples)) < LEAST_FRAMES:
        run.skip(AudioError(f"{path}: no word stands out from the background"))
    return samples if len(run.skipped) == skipped else None
