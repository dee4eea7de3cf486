"""Draws homes: who lives or visits there, the channel that they share, and what each of them says."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.trainer.channel import ANYWHERE, Channel, Samples
from locutor.trainer.channel.signals import Signal
from locutor.trainer.homes.kinds import ANYTHING, AS_RECORDED
from locutor.trainer.homes.population import Person, Population, draw_people
from locutor.trainer.homes.sounds import non_speech

OTHER_CHANNEL = "another channel"
OTHER_CHANNEL_ODDS = 0.25  # That the clips do not come through the enrolments' channel,
CLEAN_ENROLMENT_ODDS = 0.6  # ...and then that the enrolments are as recorded.
CHILDREN_ODDS, CHILDREN_PACE = 0.15, (1.1, 1.3)  # Sped up, adults have a child's pitch and formants.
ENROLMENT_SECONDS = (6, 70)
HOME_SECONDS = 600  # Of all enrolments together, at most.
CLIP_SECONDS = ((0.7, 2), (2, 4), (4, 16))
# A corpus's speakers each have their own microphone and accent, and a real home's do not. Drawing people in families of
# like voices makes up for that.
FAMILY_SIZES = (1, 2, 2, 3, 3)
KIN_SHARE = (0.015, 0.06)  # Of all residents: the nearest voices, from which a family comes.
RECORDED_TWICE_ODDS = 4  # Only they show how a voice varies by the day.


class Spoken(NamedTuple):
    enrolment: Samples
    clips: list[Samples]
    recorded_apart: bool  # Whether the clips are from another recording.


@dataclass(frozen=True)
class Home:
    kind: str
    channel: Channel | None  # That of the enrolments.
    family_size: int
    founder: int  # One of its residents.
    people: list[Spoken]  # Any of them may be the owners, and the others the guests.
    noise: Samples


@dataclass(frozen=True)
class Simulator:
    population: Population
    kinship: NDArray[np.floating]  # (residents, residents): how alike they sound.

    @cached_property
    def _odds(self) -> NDArray[np.float64]:
        return np.array(
            [
                min(person.seconds, 30) ** 2 * (RECORDED_TWICE_ODDS if len(person.recordings) > 1 else 1)
                for person in self.population.residents
            ]
        )

    def home(self, size: int, random: Generator) -> Home:
        kind, channel = draw_channel(self.population, random)
        later = channel
        if random.random() < OTHER_CHANNEL_ODDS:
            kind, channel = OTHER_CHANNEL, draw_channel(self.population, random)[1]
            channel = None if later and random.random() < CLEAN_ENROLMENT_ODDS else channel
        family_size = int(random.choice(FAMILY_SIZES))
        pace = random.uniform(*CHILDREN_PACE) if random.random() < CHILDREN_ODDS else 1
        pause, seconds = int(random.choice([0, 0, RATE // 2])), _log_uniform(ENROLMENT_SECONDS, random)
        seconds = min(seconds, HOME_SECONDS / size)

        def through(chosen: Channel | None, samples: Samples | Signal) -> Samples:
            paced = samples if pace == 1 else soxr.resample(samples.astype(np.float32), RATE * pace, RATE, "LQ")
            if chosen is None:
                return np.rint(paced).clip(-32767, 32767).astype(np.int16)
            return chosen.apply(np.pad(paced, pause), random)

        def speak(person: Person) -> Spoken:
            enrolment, rest = _split(person, random)
            lengths = [_log_uniform(span, random) for span in CLIP_SECONDS if len(rest) > 1.5 * span[0] * RATE]
            return Spoken(
                through(channel, excerpt(enrolment, seconds * random.uniform(0.7, 1.4), random)),
                [through(later, excerpt(rest, length, random)) for length in lengths[: 2 + (random.random() < 0.3)]],
                len(person.recordings) > 1,
            )

        people = self._people(size, family_size, random)
        noise = through(later, non_speech(self.population.kinds[ANYTHING] or ANYWHERE, random))
        return Home(kind, channel, family_size, people[0], [speak(self.population.residents[i]) for i in people], noise)

    def _people(self, size: int, family_size: int, random: Generator) -> list[int]:
        people: list[int] = []
        while len(people) < min(size, len(self._odds)):
            others = np.setdiff1d(np.arange(len(self._odds)), people)
            (founder,) = draw_people(others, self._odds, 1, random)
            nearest = others[np.argsort(-self.kinship[founder, others], kind="stable")]
            kin = nearest[: max(round(_log_uniform(KIN_SHARE, random) * len(self._odds)), family_size)]
            people += [*draw_people(kin, self._odds, family_size, random)] if family_size > 1 else [founder]
        return [*random.permutation(people[:size])]


def draw_channel(population: Population, random: Generator) -> tuple[str, Channel | None]:
    name, kind = list(population.kinds.items())[random.integers(len(population.kinds))]
    return (name, kind.draw(random)) if kind else (AS_RECORDED, None)


def excerpt(samples: Samples, seconds: float, random: Generator) -> Samples:
    length = round(seconds * RATE)
    return samples[random.integers(max(len(samples) - length, 0) + 1) :][:length]


def _split(person: Person, random: Generator) -> tuple[Samples, Samples]:
    """The speech to enrol with, and that for clips: another recording, or else the end of the only one."""
    *first, last = (person.recordings[index] for index in random.permutation(len(person.recordings)))
    if first:
        return np.concatenate(first), last
    kept = max(len(last) * 3 // 4, min(len(last) - 3 * RATE, 9 * RATE))
    return last[:kept], last[kept:]


def _log_uniform(span: tuple[float, float], random: Generator) -> float:
    return float(np.exp(random.uniform(*np.log(span))))
