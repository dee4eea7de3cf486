"""What the encoder learns from: speakers at several speeds, in groups that share their channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.device.stages import extract
from locutor.trainer.channel import ANYWHERE, Channels
from locutor.trainer.channel.signals import at_pace
from locutor.trainer.front_end import without_mean
from locutor.trainer.people import Person, draw_people
from locutor.trainer.phone.design import FRONT_END

GROUP_SPEAKERS = 8
FRAMES = 240
EXCERPT_SAMPLES = 3 * RATE
LEAST_FRAMES = 40
SPEEDS = {1: 0.3, 0.9: 0.18, 1.1: 0.18, 0.8: 0.1, 1.2: 0.14, 1.35: 0.1}  # And their odds. Each makes new speakers.
RECORDED_ODDS = 0.12
KIN, KIN_ODDS = 100, 0.7  # Most groups come from one voice's nearest, since a home's people sound alike.
HARSH = replace(ANYWHERE, hiss_snr_db=(8, 55), clatter_odds=0.4, clatter_snr_db=(5, 30), low_pass_odds=0.25)
MILD = replace(
    ANYWHERE,
    room_odds=0.35,
    hiss_snr_db=(15, 60),
    clatter_snr_db=(10, 30),
    colour_db=9,
    high_pass_odds=0.25,
    low_pass_odds=0.08,
    suppressor_odds=0.05,
    compressor_odds=0.05,
    codec_odds=0.08,
)
_WITH_ITS_MEAN = without_mean(FRONT_END)


@dataclass(frozen=True)
class Examples:
    """An endless sequence of groups, each of which follows from the seed and its place."""

    people: Sequence[Person]
    channels: Sequence[Channels]
    seed: int
    kin: NDArray[np.intp] | None = None  # (people, nearest voices)

    @classmethod
    def of(cls, people: Sequence[Person], noises: Sequence[Samples], rooms: Sequence[Samples], seed: int) -> "Examples":
        audible = [person for person in people if _is_audible(person)]
        return cls(audible, [replace(kind, noises=noises, rooms=rooms) for kind in (HARSH, MILD)], seed)

    @property
    def classes(self) -> int:
        return len(self.people) * len(SPEEDS)

    def with_kin(self, voices: NDArray[np.floating]) -> "Examples":
        """`voices` has a unit vector for each person."""
        return replace(self, kin=np.argsort(-voices @ voices.T, kind="stable")[:, :KIN].copy())

    def mean_features(self, groups: int) -> NDArray[np.floating]:
        mean: NDArray[np.floating] = np.mean([self[place][0].mean((0, 1, 2)) for place in range(groups)], 0)
        return mean

    def as_recorded(self, person: int) -> NDArray[np.int16]:
        """One person's features in each of their classes: (speeds, 2, frames, bands)."""
        random = np.random.default_rng([self.seed, person])
        pairs = (_two_excerpts(self.people[person], speed, random) for speed in SPEEDS)
        return np.array([[_looped_features(excerpt, excerpt) for excerpt in pair] for pair in pairs])

    def __getitem__(self, place: int) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """Features with their mean left in, as (2, speakers, frames, bands), and the speakers' classes.

        Each half has one channel, so that a clip sounds like the strangers beside it and unlike its own other half.
        """
        random = np.random.default_rng([self.seed, place])
        speed_index = random.choice(len(SPEEDS), p=list(SPEEDS.values()))
        among = np.arange(len(self.people))
        if self.kin is not None and random.random() < KIN_ODDS:
            among = self.kin[draw_people(among, self._odds, 1, random)[0]]
        chosen = draw_people(among, self._odds, GROUP_SPEAKERS, random)
        pairs = [_two_excerpts(self.people[speaker], list(SPEEDS)[speed_index], random) for speaker in chosen]
        halves = []
        for excerpts in zip(*pairs, strict=True):
            heard = list(excerpts)
            if random.random() >= RECORDED_ODDS:
                channel = self.channels[place % len(self.channels)].draw(random)
                heard = [channel.apply(samples, random) for samples in excerpts]
            halves.append(list(map(_looped_features, heard, excerpts)))
        return np.array(halves), chosen * len(SPEEDS) + speed_index

    @cached_property
    def _odds(self) -> NDArray[np.float64]:
        """Between giving every recording an equal share, and every second."""
        return np.array([np.sqrt([*map(len, person.recordings)]).sum() for person in self.people])


def _is_audible(person: Person) -> bool:
    """Whether there is speech for two excerpts."""
    return len(_features(person.recordings[0][: 4 * EXCERPT_SAMPLES])) >= 4 * LEAST_FRAMES


def _features(samples: Samples) -> NDArray[np.int16]:
    return extract(_WITH_ITS_MEAN, samples)


def _looped_features(heard: Samples, spoken: Samples) -> NDArray[np.int16]:
    """A channel may drown the speech, and then it is taken as spoken."""
    features = _features(heard)
    if len(features) < LEAST_FRAMES:
        features = _features(spoken)
    return np.resize(features, (FRAMES, features.shape[1]))


def _two_excerpts(person: Person, speed: float, random: Generator) -> list[Samples]:
    """From two recordings where there are two. They never overlap, or the words would give the speaker away."""
    sources = [person.recordings[index] for index in random.permutation(len(person.recordings))[:2]]
    if len(sources) == 1:
        sources = np.array_split(np.roll(sources[0], random.integers(len(sources[0]))), 2)
    length = round(EXCERPT_SAMPLES * speed)
    return [at_pace(source[random.integers(max(len(source) - length, 0) + 1) :][:length], speed) for source in sources]
