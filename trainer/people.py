"""A corpus's speakers in memory, each with their recordings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from locutor.audio import RATE, Clip, load
from locutor.device.arrays import Samples
from locutor.trainer.corpus import Corpus, cut
from locutor.trainer.run import Run, on_all_cores

MOST_RECORDINGS, RECORDING_SECONDS, MOST_SECONDS = 4, 180, 100 * 3600  # These bound memory, at 115 MB an hour.
LEAST_SECONDS = 2
WORD_MARGIN, WORD_POWER = RATE // 10, 0.02  # Samples, and a share of the peak.


@dataclass(frozen=True)
class Person:
    name: str
    recordings: Sequence[Samples]
    source: str = ""
    takes: Mapping[str, Sequence[Samples]] = field(default_factory=dict)  # By the word that each holds.

    @property
    def seconds(self) -> float:
        return sum(map(len, self.recordings)) / RATE


def read_people(corpus: Corpus, names: Sequence[str], run: Run) -> list[Person]:
    """Without those who have next to no speech."""
    recordings = sum(len(_recordings(corpus.all_clips(name))) for name in names)
    seconds = min(RECORDING_SECONDS, MOST_SECONDS / max(recordings, 1))
    people = on_all_cores(partial(_read, corpus, seconds, run), names)
    return [person for person in people if person.seconds >= LEAST_SECONDS]


def draw_people(people: NDArray[np.intp], odds: NDArray[np.float64], count: int, random: Generator) -> NDArray[np.intp]:
    """Different ones, as far as there are any."""
    return random.choice(people, min(count, len(people)), replace=False, p=odds[people] / odds[people].sum())


def _recordings(clips: Sequence[Clip]) -> list[str]:
    return list(dict.fromkeys(clip.recording for clip in clips))[:MOST_RECORDINGS]


def _read(corpus: Corpus, seconds: float, run: Run, name: str) -> Person:
    clips = corpus.all_clips(name)
    source, takes = corpus.sources.get(name, ""), defaultdict(list)
    for clip in clips:
        if clip.path in corpus.words and len(take := _trimmed(load(clip.path))):
            takes[corpus.words[clip.path]].append(take)
    if takes:
        return Person(name, [np.concatenate([first for first, *_ in takes.values()])], source, takes)
    kept = _recordings(clips)
    pieces = cut([clip for clip in clips if clip.recording in kept], seconds * len(kept), run)
    groups = groupby(pieces, key=lambda piece: piece[0])
    return Person(name, [np.concatenate([samples for _, samples in group]) for _, group in groups], source)


def _trimmed(take: Samples) -> Samples:
    """To a little more than its word, so that takes can be joined into a phrase."""
    powers = uniform_filter1d(np.square(take, dtype=np.float32), WORD_MARGIN)
    loud = np.flatnonzero(powers > powers.max(initial=0) * WORD_POWER)
    return take[max(loud[0] - WORD_MARGIN, 0) : loud[-1] + WORD_MARGIN] if len(loud) else take[:0]
