"""Some of a corpus's people, and the channels through which they may be heard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.trainer.channel import Channel
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.kinds import Kinds, kinds_for
from locutor.trainer.people import Person, read_people
from locutor.trainer.run import Run

AMPLE_SECONDS = 40  # Of one recording. More shows nothing new of a voice.
ENOUGH_RECORDED_TWICE = 12


@dataclass(frozen=True)
class Population:
    people: Sequence[Person]
    kinds: Kinds
    shares: Mapping[str, float]  # Of each source, in all that is drawn.
    folder: Path

    @classmethod
    def read(cls, corpus: Corpus, names: Sequence[str], run: Run) -> "Population":
        return cls(read_people(corpus, names, run), kinds_for(corpus), corpus.shares, corpus.folder)

    def __add__(self, other: "Population") -> "Population":
        return replace(self, people=[*{person.name: person for person in (*self.people, *other.people)}.values()])

    @cached_property
    def speaking_freely(self) -> "Population":
        """Without those who only say single words."""
        return replace(self, people=[person for person in self.people if not person.takes])

    def for_searches(self) -> "Population":
        """Those recorded twice, if they fill a few homes: within one recording, the channel passes for the voice."""
        twice = [person for person in self.people if len(person.recordings) > 1]
        return replace(self, people=twice) if len(twice) >= ENOUGH_RECORDED_TWICE else self

    @cached_property
    def sources(self) -> NDArray[np.str_]:
        return np.array([person.source for person in self.people])

    @cached_property
    def odds(self) -> NDArray[np.float64]:
        """Of drawing each person: their source's share, divided by the speech that each has to offer."""
        seconds = np.array([min(person.seconds, AMPLE_SECONDS * len(person.recordings)) for person in self.people])
        names, source = np.unique(self.sources, return_inverse=True)
        shares = np.array([self.shares.get(name, 1) for name in names]) / np.bincount(source, seconds)
        return np.asarray(seconds * shares[source])

    def draw_channel(self, random: Generator) -> tuple[str, Channel | None]:
        name, kind = list(self.kinds.items())[random.integers(len(self.kinds))]
        return name, kind.draw(random) if kind else None
