"""How often a choice of features gives an owner's clip the right name in simulated homes, at the guest rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from locutor.device.arrays import Float32Array, Floats
from locutor.device.stages import extract
from locutor.export.quantize import Calibration
from locutor.trainer.codebook import assign, lbg, lloyd, sum_rows, to_int8
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.robust.background import Background, Columns
from locutor.trainer.robust.directions import LEAST_FRAMES, Features, nuisance_directions
from locutor.trainer.robust.vectors import supervectors, without
from locutor.trainer.run import Run, on_all_cores

NUISANCE = 12
PEOPLE = 6
MOST_ENROLMENT_FRAMES, MOST_CLIP_FRAMES = 1200, 300
SOFTNESS = 0.5  # In guests' deviations. A hard decision would leave the search nothing to climb.


class HeardHome(NamedTuple):
    enrolments: list[Features]
    clips: list[Features]
    speaker: NDArray[np.intp]  # Of each clip, as is the next.
    names: list[str]


@dataclass(frozen=True)
class Evaluator:
    background: Background
    homes: Sequence[HeardHome]

    @classmethod
    def of(cls, background: Background, simulator: Simulator, count: int, purpose: str, run: Run) -> "Evaluator":
        """Without the homes that have too little speech for a guest."""

        def hear(number: int) -> HeardHome:
            home = simulator.homes(PEOPLE, run.random(f"{purpose} {number}"))[number % 2]
            enrolments: list[Features] = []
            clips, speaker, names = [], [], []
            for name, person in zip(home.names, home.people, strict=True):
                first, *later = (extract(background.front_end, each) for each in (person.enrolment, *person.clips))
                later = [clip[:MOST_CLIP_FRAMES].copy() for clip in later if len(clip) >= LEAST_FRAMES]
                if later and len(first) >= LEAST_FRAMES:
                    clips += later
                    speaker += [len(enrolments)] * len(later)
                    names += [name] * len(later)
                    enrolments.append(first[:MOST_ENROLMENT_FRAMES].copy())
            return HeardHome(enrolments, clips, np.array(speaker), names)

        return cls(background, [home for home in on_all_cores(hear, range(count)) if len(home.enrolments) > 1])

    @property
    def names(self) -> list[str]:
        """Of each clip's speaker."""
        return [name for home in self.homes for name in home.names]

    def cells(self, columns: Columns, weights: ArrayLike, size: int, draw: int = 0) -> NDArray[np.integer]:
        """A partition of the frames from which any other features' codebook starts warm. Each draw gives another."""
        sample = self.background.sample(columns, weights)
        return assign(lbg(sample[draw % 2 :: 2 + draw // 2], size), sample)[0]

    def named(self, columns: Columns, weights: ArrayLike, cells: NDArray[np.integer], size: int) -> Floats:
        """For each clip, from 0 to 1: whether its speaker beats both the threshold and everyone else in the home.

        In place of the rule's network, it takes the mean and the spread of each home's guests as known.
        """
        background, sample = self.background, self.background.sample(columns, weights)
        sizes = np.maximum(np.bincount(cells, minlength=size), 1)[:, None]
        codebook = lloyd(to_int8(sum_rows(sample.astype(np.int32), cells, size) / sizes), sample, 1)
        model = background.bare_model(columns, weights, codebook)

        def vectors(utterances: Sequence[Features]) -> Float32Array:
            return supervectors(model, (features.take(columns, 1) for features in utterances))

        centre, nuisance = nuisance_directions(vectors(background.before), vectors(background.after), NUISANCE)
        owners, rivals, guests = [], [], []
        for home in self.homes:
            cosines = (vectors(home.clips) - centre) @ without(nuisance, vectors(home.enrolments) - centre).T
            own = home.speaker[:, None] == np.arange(len(home.enrolments))
            scores = (cosines - cosines[~own].mean()) / (cosines[~own].std() + 1e-6)
            owners.append(scores[own])
            rivals.append(scores.max(1, initial=-np.inf, where=~own))
            guests.append(scores[~own])
        threshold = np.quantile(np.concatenate(guests), 1 - Calibration.guest_rate)
        return np.asarray(expit((np.concatenate(owners) - np.concatenate(rivals).clip(threshold)) / SOFTNESS))
