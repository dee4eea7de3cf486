"""Draws homes: who lives or visits there, the channel that they share, and what is heard of them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array, Samples
from locutor.trainer.channel import ANYWHERE, Channel
from locutor.trainer.channel.signals import at_pace, log_uniform
from locutor.trainer.homes.kinds import ANYTHING
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.sounds import non_speech
from locutor.trainer.homes.speaking import (
    FREE_SPEECH,
    OTHER_WORDS,
    PHRASE,
    Spoken,
    draw_pause,
    speak,
    with_pauses,
)
from locutor.trainer.people import draw_people

WORSE_LATER, OTHER_CHANNEL = "worse later", "another channel"
CHILDREN_ODDS, CHILDREN_PACE = 0.15, (1.1, 1.5)  # Sped up, adults have a child's pitch and formants.
# A corpus's speakers each have their own microphone and accent, and a real home's do not. Drawing people from one
# source, in families of like voices, makes up for that.
FAMILY_SIZES = (1, 2, 2, 3, 3)
KIN_SHARE = (0.04, 0.2)  # Of the source's people: the nearest voices, from which a family comes.
LONG_CLIPS = 2


class Trial(NamedTuple):
    speaker: int
    clip: Samples
    is_own: bool  # Otherwise it is their enrolment, and can only be a guest's.


@dataclass(frozen=True)
class Home:
    kind: str
    channel: Channel | None  # That of the enrolments.
    family_size: int
    words: str
    names: list[str]
    people: list[Spoken]  # Any of them may be the owners, and the others the guests.
    noise: Samples
    change: str = ""  # Of the channel, after they enrolled.

    @property
    def is_phrase(self) -> bool:
        """Whether its people enrol with takes of one phrase, and nothing else."""
        return self.words in (PHRASE, OTHER_WORDS)

    @property
    def trials(self) -> list[Trial]:
        """A corpus has no speech to spare for long clips, so a few enrolments serve as those too."""
        long = self.people[: LONG_CLIPS if self.words == FREE_SPEECH and not self.change else 0]
        own = [Trial(place, clip, True) for place, person in enumerate(self.people) for clip in person.clips]
        return own + [Trial(place, person.enrolment, False) for place, person in enumerate(long)]


@dataclass(frozen=True)
class Simulator:
    population: Population
    voice_similarities: Float32Array  # (people, people): how alike they sound.

    def homes(self, size: int, random: Generator) -> tuple[Home, Home]:
        """The same people saying the same things: all through one channel, and with a change after they enrolled.

        Audio that both homes have is the same object.
        """
        (kind, channel), (_, other) = (self.population.draw_channel(random) for _ in range(2))
        family_size = int(random.choice(FAMILY_SIZES))
        pace = random.uniform(*CHILDREN_PACE) if random.random() < CHILDREN_ODDS else 1
        residents = [self.population.people[index] for index in self._people(size, family_size, random)]
        (words, spoken), pause = speak(residents, random), draw_pause(random)
        said = [
            Spoken(at_pace(first, pace), [at_pace(x, pace) for x in later], apart) for first, later, apart in spoken
        ]
        noise = at_pace(non_speech(self.population.kinds[ANYTHING] or ANYWHERE, random), pace)

        def through(samples: Samples, *channels: Channel | None) -> Samples:
            heard = with_pauses(samples, pause) if any(channels) else samples
            for each in filter(None, channels):
                heard = each.apply(heard, random)
            return heard

        people = [
            Spoken(through(enrolment, channel), [through(clip, channel) for clip in clips], apart)
            for enrolment, clips, apart in said
        ]
        names = [person.name for person in residents]
        shared = Home(kind, channel, family_size, words, names, people, through(noise, channel))
        if channel and random.random() < 0.5:
            people = [heard._replace(enrolment=own.enrolment) for heard, own in zip(people, said, strict=True)]
            return shared, replace(shared, change=WORSE_LATER, channel=None, people=people)
        later = other, channel if random.random() < 0.5 else None  # The device may be the same, in another place.
        people = [
            heard._replace(clips=[through(clip, *later) for clip in own.clips])
            for heard, own in zip(people, said, strict=True)
        ]
        return shared, replace(shared, change=OTHER_CHANNEL, people=people, noise=through(noise, *later))

    def _people(self, size: int, family_size: int, random: Generator) -> list[int]:
        odds, sources = self.population.odds, self.population.sources
        among: NDArray[np.intp] = np.flatnonzero(sources == sources[random.choice(len(odds), p=odds / odds.sum())])
        if len(among) < size:
            among = np.arange(len(odds))
        people: list[int] = []
        while len(people) < min(size, len(among)):
            others = np.setdiff1d(among, people)
            (founder,) = draw_people(others, odds, 1, random)
            nearest = others[np.argsort(-self.voice_similarities[founder, others], kind="stable")]
            kin = nearest[: max(round(log_uniform(KIN_SHARE, random) * len(among)), family_size)]
            people += [*draw_people(kin, odds, family_size, random)] if family_size > 1 else [founder]
        return [*random.permutation(people[:size])]
