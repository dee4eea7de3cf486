"""How many owners a choice of features names in simulated homes, at the guest rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from locutor.device.arrays import Float32Array
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.export.quantize import Calibration
from locutor.trainer.codebook import Codebook, assign, lbg, lloyd, sum_rows, to_int8
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.robust.directions import LEAST_FRAMES, Features, channel_directions
from locutor.trainer.robust.vectors import accumulate, without
from locutor.trainer.run import Run, on_all_cores
from locutor.trainer.scale import Scale
from locutor.trainer.utterances import Utterances

Columns = NDArray[np.intp]

CODEBOOK_FRAMES = 40_000
NUISANCE = 12
PEOPLE = 6
MOST_ENROLMENT_FRAMES, MOST_CLIP_FRAMES = 1200, 300
SOFTNESS = 0.5  # Of the threshold, in guests' deviations. A hard one would leave the search nothing to climb.


@dataclass(frozen=True)
class Background:
    """Utterances before and after shared channels. They make the codebook and the directions."""

    scale: Scale
    utterances: Utterances  # Each channel's count as two speakers: before, and after.
    first_frame: int = 0  # Of the sample that makes codebooks.

    @classmethod
    def of(cls, channels: Sequence[Sequence[tuple[Features, Features]]]) -> "Background":
        utterances = Utterances.of([side for pairs in channels for side in zip(*pairs, strict=True)])
        return cls(Scale.of(utterances.features), utterances)

    def sample(self, columns: Columns, weights: ArrayLike) -> NDArray[np.int8]:
        features = self.utterances.features
        return self.scale.frames(features[self.first_frame :: len(features) // CODEBOOK_FRAMES + 1], columns, weights)

    def vectors(self, clips: Utterances, columns: Columns, weights: ArrayLike, codebook: Codebook) -> Float32Array:
        return accumulate(codebook, self.scale.frames(clips.features, columns, weights), clips.lengths).vectors()

    def means(self, columns: Columns, weights: ArrayLike, codebook: Codebook) -> Float32Array:
        """(channels, 2, codewords * features)"""
        side, sides = self.utterances.speaker, self.utterances.speakers
        sums = sum_rows(self.vectors(self.utterances, columns, weights, codebook), side, sides)
        return np.asarray(sums / np.bincount(side)[:, None], np.float32).reshape(sides // 2, 2, -1)


@dataclass(frozen=True)
class Evaluator:
    """The people in its homes have no part in the background."""

    background: Background
    enrolments: Utterances  # Their `speaker` is the home,
    clips: Utterances  # ...and theirs the enrolment.

    @classmethod
    def of(
        cls, background: Background, simulator: Simulator, front_end: FrontEnd, homes: int, purpose: str, run: Run
    ) -> "Evaluator | None":
        """None if no home has speech enough for a guest."""

        def features_of(number: int) -> list[list[Features]]:
            people = simulator.homes(PEOPLE, run.random(f"{purpose} {number}"))[number % 3 == 0].people
            heard = [[extract(front_end, audio) for audio in (each.enrolment, *each.clips)] for each in people]
            kept = [
                [first[:MOST_ENROLMENT_FRAMES], *(clip[:MOST_CLIP_FRAMES] for clip in rest)] for first, *rest in heard
            ]
            return [person for person in kept if len(person) > 1 and min(map(len, person)) >= LEAST_FRAMES]

        heard = [home for home in on_all_cores(features_of, range(homes)) if len(home) > 1]
        if not heard:
            return None
        enrolments = Utterances.of([[person[0] for person in home] for home in heard])
        return cls(background, enrolments, Utterances.of([person[1:] for home in heard for person in home]))

    def on_other_frames(self, draw: int) -> "Evaluator":
        return replace(self, background=replace(self.background, first_frame=draw))

    def cells(self, columns: Columns, weights: ArrayLike, size: int) -> NDArray[np.integer]:
        """A partition of the frames from which any other features' codebook starts warm."""
        sample = self.background.sample(columns, weights)
        return assign(lbg(sample, size), sample)[0]

    def fitness(self, columns: Columns, weights: ArrayLike, cells: NDArray[np.integer], size: int) -> float:
        """In place of the rule's probes, it takes the mean and the spread of each home's guests as known."""
        background, sample = self.background, self.background.sample(columns, weights)
        sizes = np.maximum(np.bincount(cells, minlength=size), 1)[:, None]
        codebook = lloyd(to_int8(sum_rows(sample.astype(np.int32), cells, size) / sizes), sample, 1)
        centre, nuisance = channel_directions(background.means(columns, weights, codebook), NUISANCE)
        speakers, clips = (
            background.vectors(side, columns, weights, codebook) - centre for side in (self.enrolments, self.clips)
        )
        cosines = clips @ without(nuisance, speakers).T

        home, speaker = self.enrolments.speaker, self.clips.speaker
        clip, other = np.nonzero((home[speaker, None] == home) & (speaker[:, None] != np.arange(len(home))))
        guests, counts = cosines[clip, other], np.bincount(home[other])
        mean = np.bincount(home[other], guests) / counts
        spread = np.sqrt(np.bincount(home[other], (guests - mean[home[other]]) ** 2) / counts) + 1e-6
        threshold = np.quantile((guests - mean[home[other]]) / spread[home[other]], 1 - Calibration.guest_rate / 2)
        owners = (cosines[np.arange(len(clips)), speaker] - mean[home[speaker]]) / spread[home[speaker]]
        return float(expit((owners - threshold) / SOFTNESS).mean())
