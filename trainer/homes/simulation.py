"""Draws homes: who lives or visits there, the channel that they share, and what each of them says."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.trainer.channel import ANYWHERE, Channel
from locutor.trainer.channel.signals import Signal
from locutor.trainer.homes.kinds import ANYTHING, AS_RECORDED
from locutor.trainer.homes.population import Person, Population, draw_people
from locutor.trainer.homes.sounds import non_speech

WORSE_LATER, OTHER_CHANNEL = CHANGES = "worse later", "another channel"
CHILDREN_ODDS, CHILDREN_PACE = 0.15, (1.1, 1.5)  # Sped up, adults have a child's pitch and formants.
ENROLMENT_SECONDS = (6, 70)
HOME_SECONDS = 600  # Of all enrolments together, at most.
SENTENCE_SECONDS, LONGEST_PAUSE = 3, 1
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
    voice_similarities: NDArray[np.floating]  # (residents, residents): how alike they sound.

    @cached_property
    def _odds(self) -> NDArray[np.float64]:
        return np.array(
            [
                min(person.seconds, 30) ** 2 * (RECORDED_TWICE_ODDS if len(person.recordings) > 1 else 1)
                for person in self.population.residents
            ]
        )

    def homes(self, size: int, random: Generator) -> tuple[Home, Home]:
        """The same people saying the same things: all through one channel, and with a change after they enrolled.

        Audio that both homes have is the same object.
        """
        (kind, channel), (_, other) = (draw_channel(self.population, random) for _ in range(2))
        family_size = int(random.choice(FAMILY_SIZES))
        pace = random.uniform(*CHILDREN_PACE) if random.random() < CHILDREN_ODDS else 1
        pause, seconds = draw_pause(random), _log_uniform(ENROLMENT_SECONDS, random)
        residents = self._people(size, family_size, random)
        seconds = min(seconds, HOME_SECONDS / size)
        said = [_speak(self.population.residents[index], seconds, pace, random) for index in residents]
        noise = _at_pace(non_speech(self.population.kinds[ANYTHING] or ANYWHERE, random), pace)

        def through(samples: Samples, *channels: Channel | None) -> Samples:
            heard = with_pauses(samples, pause) if any(channels) else samples
            for each in filter(None, channels):
                heard = each.apply(heard, random)
            return heard

        people = [
            Spoken(through(enrolment, channel), [through(clip, channel) for clip in clips], apart)
            for enrolment, clips, apart in said
        ]
        shared = Home(kind, channel, family_size, residents[0], people, through(noise, channel))
        if channel and random.random() < 0.5:
            people = [heard._replace(enrolment=own.enrolment) for heard, own in zip(people, said, strict=True)]
            return shared, replace(shared, kind=WORSE_LATER, channel=None, people=people)
        later = other, channel if random.random() < 0.5 else None  # The device may be the same, in another place.
        people = [
            heard._replace(clips=[through(clip, *later) for clip in own.clips])
            for heard, own in zip(people, said, strict=True)
        ]
        return shared, replace(shared, kind=OTHER_CHANNEL, people=people, noise=through(noise, *later))

    def _people(self, size: int, family_size: int, random: Generator) -> list[int]:
        people: list[int] = []
        while len(people) < min(size, len(self._odds)):
            others = np.setdiff1d(np.arange(len(self._odds)), people)
            (founder,) = draw_people(others, self._odds, 1, random)
            nearest = others[np.argsort(-self.voice_similarities[founder, others], kind="stable")]
            kin = nearest[: max(round(_log_uniform(KIN_SHARE, random) * len(self._odds)), family_size)]
            people += [*draw_people(kin, self._odds, family_size, random)] if family_size > 1 else [founder]
        return [*random.permutation(people[:size])]


def draw_channel(population: Population, random: Generator) -> tuple[str, Channel | None]:
    name, kind = list(population.kinds.items())[random.integers(len(population.kinds))]
    return (name, kind.draw(random)) if kind else (AS_RECORDED, None)


def draw_pause(random: Generator) -> int:
    """In samples. Half of all homes have none, like a corpus."""
    return max(round(RATE * random.uniform(-LONGEST_PAUSE, LONGEST_PAUSE)), 0)


def with_pauses(samples: Samples, pause: int) -> Samples:
    """Around each sentence. In them the room is heard alone, and what passes the gate is the same for everyone."""
    sentences = np.array_split(samples, max(len(samples) // (SENTENCE_SECONDS * RATE), 1))
    return np.concatenate([np.pad(sentence, pause) for sentence in sentences])


def excerpt(samples: Samples, seconds: float, random: Generator) -> Samples:
    length = round(seconds * RATE)
    return samples[random.integers(max(len(samples) - length, 0) + 1) :][:length]


def _speak(person: Person, seconds: float, pace: float, random: Generator) -> Spoken:
    enrolment, rest = _split(person, random)
    lengths = [_log_uniform(span, random) for span in CLIP_SECONDS if len(rest) > 1.5 * span[0] * RATE]
    return Spoken(
        _at_pace(excerpt(enrolment, seconds * random.uniform(0.7, 1.4), random), pace),
        [_at_pace(excerpt(rest, length, random), pace) for length in lengths[: 2 + (random.random() < 0.3)]],
        len(person.recordings) > 1,
    )


def _at_pace(samples: Samples | Signal, pace: float) -> Samples:
    paced = samples if pace == 1 else soxr.resample(samples.astype(np.float32), RATE * pace, RATE, "LQ")
    return np.rint(paced).clip(-32767, 32767).astype(np.int16)


def _split(person: Person, random: Generator) -> tuple[Samples, Samples]:
    """The speech to enrol with, and that for clips: another recording, or else the end of the only one."""
    *first, last = (person.recordings[index] for index in random.permutation(len(person.recordings)))
    if first:
        return np.concatenate(first), last
    kept = max(len(last) * 3 // 4, min(len(last) - 3 * RATE, 9 * RATE))
    return last[:kept], last[kept:]


def _log_uniform(span: tuple[float, float], random: Generator) -> float:
    return float(np.exp(random.uniform(*np.log(span))))
