"""A speaker's utterances, as recorded and through random channels, as the front end hears them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from locutor.audio import RATE, load
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.channel import Channels
from locutor.trainer.corpus import Corpus, Samples, cut
from locutor.trainer.run import Run

LEAST_FRAMES = 50
MOST_RECORDINGS = 3
MICROPHONE_ODDS = 0.7
TELEPHONE_ODDS = 0.04
LOW_PASS_ODDS = 0.25
SHARED_TELEPHONE_ODDS = 0.25


class Channel(IntEnum):
    RECORDED = 0
    RANDOM = 1  # Another for each utterance: how one voice varies.
    HOME = 2  # One poor channel for a whole recording: what a household's enrolments may have in common.
    NO_VOICE = 3  # A noise in place of an utterance: what must get no name.
    TELEPHONE = 4  # Takes the place of some homes' channels.


PLAIN_AND_DEGRADED = Channel.RECORDED, Channel.RANDOM


class Hearing(NamedTuple):
    recording: int
    channel: Channel
    features: NDArray[np.int16]


@dataclass(frozen=True)
class Ear:
    corpus: Corpus
    run: Run
    channels: Channels
    purpose: str = "channels"  # Another draws other channels.

    @classmethod
    def of(cls, corpus: Corpus, run: Run) -> "Ear":
        noises, rooms = ([load(path) for path in paths] for paths in (corpus.noise, corpus.rooms))
        return cls(
            corpus,
            run,
            Channels(noises, rooms, room_odds=0.6, colour_db=0, hiss_snr_db=(5, 65), clatter_snr_db=(5, 30)),
        )

    def hear(self, front_end: FrontEnd, name: str, seconds: float, channels: Sequence[Channel]) -> list[Hearing]:
        """About `seconds` of each of the speaker's first recordings, through each of `channels`."""
        clips = self.corpus.all_clips(name)
        recordings = list(dict.fromkeys(clip.recording for clip in clips))[:MOST_RECORDINGS]
        pieces = cut([clip for clip in clips if clip.recording in recordings], seconds * len(recordings), self.run)
        random, hearings = self.run.random(f"{self.purpose} of {name}"), []
        for recording, group in groupby(pieces, key=lambda piece: piece[0]):
            utterances = [samples for _, samples in group]
            for asked in channels:
                by_telephone = asked is Channel.HOME and random.random() < SHARED_TELEPHONE_ODDS
                channel = Channel.TELEPHONE if by_telephone else asked
                heard = (extract(front_end, samples) for samples in self._through(channel, utterances, random))
                hearings += [Hearing(recording, channel, frames) for frames in heard if len(frames) >= LEAST_FRAMES]
        return hearings

    def _through(self, channel: Channel, utterances: list[Samples], random: Generator) -> Iterator[Samples]:
        if channel is Channel.RECORDED:
            yield from utterances
        elif channel is Channel.RANDOM:
            for samples in utterances:
                yield _microphone(self.channels.degrade(samples, random), random.random() < TELEPHONE_ODDS, random)
        elif channel is Channel.NO_VOICE:
            for _ in utterances[::3]:
                noise = self.channels.clatter(RATE * int(random.integers(1, 4)), random)
                noise *= 8000 / max(np.abs(noise).max(), 1e-9)
                yield self.channels.degrade(np.pad(noise, RATE // 2), random)
        else:
            padded = [np.pad(samples, RATE // 2) for samples in utterances]
            whole, by_telephone = np.concatenate(padded), channel is Channel.TELEPHONE
            if not by_telephone:
                whole = replace(self.channels, room_odds=0.9, hiss_snr_db=(9, 24), clatter_odds=0.2).degrade(
                    whole, random
                )
            yield from np.split(
                _microphone(whole, by_telephone, random), np.cumsum([*map(len, padded[:-1])], dtype=int)
            )


def _microphone(samples: Samples, by_telephone: bool, random: Generator) -> Samples:
    """Most microphones colour the sound and lose the bass, and a telephone loses the treble too."""
    hertz = np.r_[0, np.geomspace(110, 5500, 7) * random.uniform(0.8, 1.25, 7), RATE / 2]
    gains_db = np.r_[-30, random.uniform(-15, 0), random.uniform(-9, 9, 7)]
    heard = samples.astype(np.float32)
    if random.random() < MICROPHONE_ODDS:
        response = signal.firwin2(255, hertz, 10 ** (gains_db / 20), fs=RATE)
        heard = signal.oaconvolve(heard, response.astype(np.float32), "same")
    if by_telephone:
        heard = signal.sosfilt(signal.ellip(10, 0.5, 80, random.uniform(3300, 3800), fs=RATE, output="sos"), heard)
    elif random.random() < LOW_PASS_ODDS:  # As converters and radio links do.
        edge, depth_db = RATE / 2 - random.triangular(400, 400, 4000), random.uniform(30, 80)
        heard = signal.sosfilt(signal.ellip(8, 0.5, depth_db, edge, fs=RATE, output="sos"), heard)
    fitted: Samples = np.rint(heard * (32000 / max(np.abs(heard).max(), 32000))).astype(np.int16)
    return fitted
