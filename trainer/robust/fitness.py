"""How well a choice of features tells held-out speakers apart, across recordings and channels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax

from locutor.trainer.codebook import Codebook, assign, lbg, lloyd, sum_rows, to_int8
from locutor.trainer.robust.hearings import Channel, Hearing
from locutor.trainer.robust.vectors import Statistics, gather, nuisance_directions, without
from locutor.trainer.scale import Scale

Columns = NDArray[np.intp]

CODEBOOK_FRAMES = 40_000
NUISANCE = 8
TRIES_EACH = 4  # Utterances of a speaker, in each channel.
# Cosines times this are about log odds. A softer scale rewards parting the speakers who are already far apart.
SHARPNESS = 45


@dataclass(frozen=True)
class Clips:
    features: NDArray[np.int16]  # (frames, candidates), end to end
    lengths: NDArray[np.intp]
    speaker: NDArray[np.intp]

    @classmethod
    def of(cls, voices: list[list[Hearing]]) -> "Clips":
        parts = [hearing.features for voice in voices for hearing in voice]
        speaker = np.repeat(np.arange(len(voices)), [*map(len, voices)])
        return cls(np.concatenate(parts), np.array([*map(len, parts)]), speaker)


def split_for_trial(voice: list[Hearing]) -> tuple[list[Hearing], list[Hearing]]:
    """What enrols a speaker, and what tries them: other recordings, or else the end of the only one, degraded."""
    recorded, degraded = (
        [hearing for hearing in voice if hearing.channel is kind]
        for kind in (Channel.RECORDED, Channel.RANDOM)
    )
    if enrolment := [hearing for hearing in recorded if hearing.recording < recorded[-1].recording]:
        later = [
            [hearing for hearing in part if hearing.recording == recorded[-1].recording]
            for part in (recorded, degraded)
        ]
        return enrolment, later[0][:TRIES_EACH] + later[1][:TRIES_EACH]
    kept = (len(recorded) + 1) // 2
    return recorded[:kept], degraded[kept:]


@dataclass(frozen=True)
class Judge:
    """The codebook and the nuisance come from `background`; the speakers who are judged have no part in them."""

    scale: Scale
    background: Clips
    enrolments: Clips
    tries: Clips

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

        def statistics(clips: Clips) -> Statistics:
            return gather(codebook, self.scale.frames(clips.features, columns, weights), clips.lengths)

        background = statistics(self.background).vectors()
        centre = background.mean(0)
        nuisance = nuisance_directions(
            background, self.background.speaker, min(NUISANCE, len(background) // 8)
        )
        speakers = without(
            nuisance, statistics(self.enrolments).pooled(self.enrolments.speaker).vectors() - centre
        )
        cosines = (statistics(self.tries).vectors() - centre) @ speakers.T
        return float(log_softmax(SHARPNESS * cosines, 1)[np.arange(len(cosines)), self.tries.speaker].mean())

    def _sample(self) -> NDArray[np.int16]:
        return self.background.features[:: len(self.background.features) // CODEBOOK_FRAMES + 1]
