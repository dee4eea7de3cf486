"""How well a choice of features tells held-out speakers apart, across recordings and channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax

from locutor.device.front_end import FrontEnd
from locutor.trainer.codebook import Codebook, assign, lbg, lloyd, sum_rows, to_int8
from locutor.trainer.robust.hearings import PLAIN_AND_DEGRADED, Channel, Ear, Hearing
from locutor.trainer.robust.vectors import Statistics, gather, nuisance_directions, without
from locutor.trainer.run import on_all_cores
from locutor.trainer.scale import Scale
from locutor.trainer.trials import too_little_speech
from locutor.trainer.utterances import Utterances

Columns = NDArray[np.intp]

CODEBOOK_FRAMES = 40_000
NUISANCE = 8
TRIES_EACH = 16
# Cosines times this are about log odds. A softer scale rewards parting the speakers who are already far apart.
SHARPNESS = 45


def _features(voices: Sequence[list[Hearing]]) -> Utterances:
    return Utterances.of([[hearing.features for hearing in voice] for voice in voices])


def _split(voice: list[Hearing], random: Generator) -> tuple[list[Hearing], list[Hearing]]:
    """What enrols a speaker, and what tries them: other recordings, or else the end of the only one, degraded."""
    first = voice[random.integers(len(voice))].recording
    enrolment = [hearing for hearing in voice if hearing.recording == first and hearing.channel is Channel.RECORDED]
    if others := [hearing for hearing in voice if hearing.recording != first]:
        return enrolment, [others[index] for index in random.permutation(len(others))[:TRIES_EACH]]
    kept = (len(enrolment) + 1) // 2
    return enrolment[:kept], [hearing for hearing in voice if hearing.channel is Channel.RANDOM][kept:]


@dataclass(frozen=True)
class Judge:
    """The codebook and the nuisance come from `background`; the speakers who are judged have no part in them."""

    scale: Scale
    background: Utterances
    enrolments: Utterances
    tries: Utterances
    first_frame: int = 0  # Of the sample of the background that makes codebooks.

    @classmethod
    def of(cls, ear: Ear, front_end: FrontEnd, names: Sequence[str], most: int) -> "Judge":
        """Up to `most` speakers are judged: first those with several recordings, who show how a voice changes."""

        def hear(some: Sequence[str], seconds: float) -> list[list[Hearing]]:
            return on_all_cores(partial(ear.hear, front_end, seconds=seconds, channels=PLAIN_AND_DEGRADED), some)

        random = ear.run.random(f"speakers for {ear.purpose}")
        names = [names[index] for index in random.permutation(len(names))]
        names.sort(key=lambda name: len({clip.recording for clip in ear.corpus.all_clips(name)}) == 1)
        judged = min(most, max(len(names) // 2, 2))
        trials = [trial for voice in hear(names[:judged], 22) if voice and all(trial := _split(voice, random))]
        background = [voice for voice in hear(names[judged : 2 * judged] or names, 11) if voice]
        if len(trials) < 2 or not background:
            raise too_little_speech(ear.corpus)
        clips, (enrolments, tries) = _features(background), zip(*trials, strict=True)
        return cls(Scale.of(clips.features), clips, _features(enrolments), _features(tries))

    def on_other_frames(self, draw: int) -> "Judge":
        return replace(self, first_frame=draw)

    def starting_codebook(self, columns: Columns, weights: ArrayLike, size: int) -> Codebook:
        return lbg(self.scale.frames(self._sample(), columns, weights), size)

    def cells(self, columns: Columns, weights: ArrayLike, size: int) -> NDArray[np.integer]:
        """A partition of the frames from which any other features' codebook starts warm."""
        codebook = self.starting_codebook(columns, weights, size)
        return assign(codebook, self.scale.frames(self._sample(), columns, weights))[0]

    def fitness(self, columns: Columns, weights: ArrayLike, cells: NDArray[np.integer], size: int) -> float:
        """The mean log probability of the right name."""
        sample = self.scale.frames(self._sample(), columns, weights)
        sizes = np.maximum(np.bincount(cells, minlength=size), 1)[:, None]
        codebook = lloyd(to_int8(sum_rows(sample.astype(np.int32), cells, size) / sizes), sample, 1)

        def statistics(clips: Utterances) -> Statistics:
            return gather(codebook, self.scale.frames(clips.features, columns, weights), clips.lengths)

        background = statistics(self.background).vectors()
        centre = background.mean(0)
        nuisance = nuisance_directions(background, self.background.speaker, min(NUISANCE, len(background) // 8))
        speakers = without(nuisance, statistics(self.enrolments).pooled(self.enrolments.speaker).vectors() - centre)
        cosines = (statistics(self.tries).vectors() - centre) @ speakers.T
        return float(log_softmax(SHARPNESS * cosines, 1)[np.arange(len(cosines)), self.tries.speaker].mean())

    def _sample(self) -> NDArray[np.int16]:
        return self.background.features[self.first_frame :: len(self.background.features) // CODEBOOK_FRAMES + 1]
