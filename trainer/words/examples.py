"""A folder of spoken words -> the features of each clip, as it is and as it might have sounded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE, Source
from locutor.audio.folders import find_paths
from locutor.device.constants import MAX_NAME_BYTES, MAX_WORDS
from locutor.device.errors import AudioError, LocutorError
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.channel import Channels, Samples
from locutor.trainer.corpus import read
from locutor.trainer.run import Run, on_all_cores

FOLDS = 3
LEAST_FRAMES = 15
LONGEST_SECONDS = 10
MOST_CLIPS = 1000  # of one word; more are thinned evenly
MOST_COPIES = 40  # of one clip
PACE_OCTAVES = 0.2  # A copy is up to this much faster and higher, or slower and lower, like another person.
MOST_PADDING = RATE // 3


@dataclass(frozen=True)
class Example:
    frames: NDArray[np.int16]  # (frames, features), and later (frames, streams) of codewords
    degraded: bool


Folds = list[list[list[Example]]]  # by fold, then by word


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
        if len(words[word]) < FOLDS:
            raise LocutorError(f"{folder}: each word needs {FOLDS} usable clips, and {word} has {len(words[word])}")
    return words


def make_folds(
    clips: Mapping[str, Sequence[Samples]], front_end: FrontEnd, copies: int, channels: Channels, run: Run
) -> Folds:
    """Each word's clips and about `copies` degraded ones.

    Neighbouring clips tend to share a speaker, so they fall in one fold, with all their copies.
    """

    def of_clip(word: str, index: int) -> list[Example]:
        clip, count = clips[word][index], min(-(-copies // len(clips[word])), MOST_COPIES)
        versions = [clip, *_copies(clip, count, channels, run.random(f"copies of {word} {index}"))]
        return [Example(extract(front_end, audio), degraded=audio is not clip) for audio in versions]

    folds: Folds = [[] for _ in range(FOLDS)]
    with run.progress("examples", len(clips)) as bar:
        for word, own in clips.items():
            for fold, indices in zip(folds, np.array_split(range(len(own)), FOLDS), strict=True):
                fold.append(list(chain(*on_all_cores(partial(of_clip, word), indices))))
            bar.update()
    return folds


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


def _copies(samples: Samples, count: int, channels: Channels, random: Generator) -> Iterator[Samples]:
    for _ in range(count):
        rate = RATE * 2 ** random.uniform(-PACE_OCTAVES, PACE_OCTAVES)
        paced = soxr.resample(samples.astype(np.float32), rate, RATE, "LQ")
        yield channels.degrade(np.pad(paced, random.integers(MOST_PADDING, size=2)), random)
