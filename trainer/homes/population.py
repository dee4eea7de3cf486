"""A corpus's speakers in two parts: those who shape a model, and those who live in the homes that judge it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.trainer.corpus import Corpus, cut
from locutor.trainer.homes.kinds import Kinds, kinds_for
from locutor.trainer.run import Run, on_all_cores

MOST_SPEAKERS, MOST_RESIDENTS, MOST_RECORDINGS = 5000, 600, 3  # These and the seconds bound memory.
BACKGROUND_SECONDS, RESIDENT_SECONDS = 16, 100
LEAST_BACKGROUND_SECONDS, LEAST_RESIDENT_SECONDS = 2, 7


@dataclass(frozen=True)
class Person:
    name: str
    recordings: Sequence[Samples]

    @property
    def seconds(self) -> float:
        return sum(map(len, self.recordings)) / RATE


@dataclass(frozen=True)
class Population:
    background: Sequence[Person]
    residents: Sequence[Person]
    kinds: Kinds
    folder: Path

    @cached_property
    def background_seconds(self) -> NDArray[np.float64]:
        return np.array([person.seconds for person in self.background])

    @classmethod
    def read(cls, corpus: Corpus, run: Run, unheard: Collection[str] | None = None) -> "Population":
        """Residents are the speakers with most speech, but for one in three. Given `unheard`, only they can be."""
        everyone = _read_all(corpus, corpus.some_speakers(MOST_SPEAKERS, run), BACKGROUND_SECONDS, run)
        able = [everyone[index] for index in run.random("residents").permutation(len(everyone))]
        able = [person for person in able if person.seconds >= LEAST_RESIDENT_SECONDS]
        able.sort(key=lambda person: (len(person.recordings) == 1, -round(person.seconds / 4)))
        if unheard is None:
            names = [person.name for place, person in enumerate(able) if place % 3 < 2]
        else:
            names = [person.name for person in able if person.name in unheard]
        chosen = dict.fromkeys(names[: min(MOST_RESIDENTS, len(everyone) // 2)])
        background = [person for person in everyone if person.name not in chosen]
        return cls(background, _read_all(corpus, list(chosen), RESIDENT_SECONDS, run), kinds_for(corpus), corpus.folder)

    @classmethod
    def of_residents(cls, corpus: Corpus, run: Run) -> "Population":
        """For a model that has been shaped already."""
        everyone = _read_all(corpus, corpus.some_speakers(MOST_RESIDENTS, run), RESIDENT_SECONDS, run)
        residents = [person for person in everyone if person.seconds >= LEAST_RESIDENT_SECONDS]
        return cls((), residents, kinds_for(corpus), corpus.folder)


def draw_people(people: NDArray[np.intp], odds: NDArray[np.float64], count: int, random: Generator) -> NDArray[np.intp]:
    """Different ones, as far as there are any."""
    return random.choice(people, min(count, len(people)), replace=False, p=odds[people] / odds[people].sum())


def _read_all(corpus: Corpus, names: Sequence[str], seconds: float, run: Run) -> list[Person]:
    people = on_all_cores(partial(_read, corpus, seconds, run), names)
    return [person for person in people if person.seconds >= LEAST_BACKGROUND_SECONDS]


def _read(corpus: Corpus, seconds: float, run: Run, name: str) -> Person:
    clips = corpus.all_clips(name)
    recordings = list(dict.fromkeys(clip.recording for clip in clips))[:MOST_RECORDINGS]
    pieces = cut([clip for clip in clips if clip.recording in recordings], seconds, run)
    groups = groupby(pieces, key=lambda piece: piece[0])
    return Person(name, [np.concatenate([samples for _, samples in group]) for _, group in groups])
