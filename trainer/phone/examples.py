"""What the encoder learns from: speakers at several speeds, in groups that share their channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.device.errors import LocutorError
from locutor.device.stages import extract
from locutor.trainer.channel import ANYWHERE, Channels
from locutor.trainer.corpus import Corpus, cut, load_sounds
from locutor.trainer.front_end import without_mean
from locutor.trainer.phone.design import FRONT_END
from locutor.trainer.run import Run, on_all_cores

GROUP_SPEAKERS = 8
FRAMES = 240
EXCERPT_SAMPLES = 3 * RATE
LEAST_FRAMES = 40
SPEEDS = {1: 0.28, 0.9: 0.22, 1.1: 0.22, 0.8: 0.14, 1.2: 0.14}  # And their odds. Each makes new speakers.
RECORDED_ODDS = 0.12
MOST_SECONDS = 100 * 3600  # Of the corpus, which is held in memory.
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

    voices: Sequence[Samples]
    channels: Sequence[Channels]
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, names: Sequence[str], run: Run) -> "Examples":
        def voice(name: str) -> Samples:
            pieces = [samples for _, samples in cut(corpus.speakers[name], MOST_SECONDS / len(names), run)]
            bar.update()
            return np.concatenate([np.zeros(0, np.int16), *pieces])

        with run.progress("reading", len(names)) as bar:
            voices = [heard for heard in on_all_cores(voice, names) if len(_features(heard)) >= LEAST_FRAMES]
        if len(voices) < GROUP_SPEAKERS:
            raise LocutorError(
                f"{corpus.folder}: {len(voices)} of its speakers are left to teach an encoder,"
                f" which takes {GROUP_SPEAKERS} at least, and thousands to be of use"
            )
        noises, rooms = load_sounds(corpus.noise), load_sounds(corpus.rooms)
        return cls(voices, [replace(kind, noises=noises, rooms=rooms) for kind in (HARSH, MILD)], run.seed)

    @property
    def classes(self) -> int:
        return len(self.voices) * len(SPEEDS)

    def mean_features(self, groups: int) -> NDArray[np.floating]:
        mean: NDArray[np.floating] = np.mean([self[place][0].mean((0, 1, 2)) for place in range(groups)], 0)
        return mean

    def __getitem__(self, place: int) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
        """Features with their mean left in, as (2, speakers, frames, bands), and the speakers' classes.

        Each half has one channel, so that a clip sounds like the strangers beside it and unlike its own other half.
        """
        random = np.random.default_rng([self.seed, place])
        speed_index = random.choice(len(SPEEDS), p=list(SPEEDS.values()))
        speed = list(SPEEDS)[speed_index]
        chosen = random.choice(len(self.voices), GROUP_SPEAKERS, replace=False, p=self._odds)
        pairs = [_two_excerpts(self.voices[speaker], speed, random) for speaker in chosen]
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
        """Between giving every speaker an equal share, and every second."""
        weights: NDArray[np.float64] = np.sqrt([len(voice) for voice in self.voices])
        return weights / float(weights.sum())


def _features(samples: Samples) -> NDArray[np.int16]:
    return extract(_WITH_ITS_MEAN, samples)


def _looped_features(heard: Samples, spoken: Samples) -> NDArray[np.int16]:
    """A channel may drown the speech, and then it is taken as spoken."""
    features = _features(heard)
    if len(features) < LEAST_FRAMES:
        features = _features(spoken)
    return np.resize(features, (FRAMES, features.shape[1]))


def _two_excerpts(voice: Samples, speed: float, random: Generator) -> list[Samples]:
    """They overlap as little as they can, or the words would give the speaker away."""
    length, first = round(EXCERPT_SAMPLES * speed), random.integers(len(voice))
    apart = random.integers(length, len(voice) - length) if len(voice) > 2 * length else len(voice) // 2
    excerpts = [voice.take(np.arange(start, start + length), mode="wrap") for start in (first, first + apart)]
    return excerpts if speed == 1 else [_at_speed(excerpt, speed) for excerpt in excerpts]


def _at_speed(samples: Samples, speed: float) -> Samples:
    changed = soxr.resample(samples.astype(np.float32), RATE * speed, RATE, "MQ")  # On integers it would dither.
    rounded: Samples = np.rint(changed).clip(-32768, 32767).astype(np.int16)
    return rounded
