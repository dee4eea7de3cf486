"""Utterances before and after simulated channels, with every candidate feature: what a model is shaped on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device import Model
from locutor.device.constants import NEIGHBOURS
from locutor.device.front_end import FrontEnd
from locutor.device.model import Notes
from locutor.export import quantize
from locutor.trainer.codebook import Codebook, Frames
from locutor.trainer.front_end import select
from locutor.trainer.robust.directions import Features
from locutor.trainer.robust.vectors import RELEVANCE, SHARPNESS
from locutor.trainer.scale import Scale

Columns = NDArray[np.intp]

SAMPLE_FRAMES = 40_000


@dataclass(frozen=True)
class Background:
    front_end: FrontEnd
    before: Sequence[Features]
    after: Sequence[Features]
    scale: Scale
    frames: Features  # A sample of both.

    @classmethod
    def of(cls, front_end: FrontEnd, pairs: Sequence[tuple[Features, Features]]) -> "Background":
        before, after = zip(*pairs, strict=True)
        frames = np.concatenate([*before, *after])
        return cls(front_end, before, after, Scale.of(frames), frames[:: len(frames) // SAMPLE_FRAMES + 1].copy())

    def sample(self, columns: Columns, weights: ArrayLike) -> Frames:
        return self.scale.frames(self.frames, columns, weights)

    def bare_model(self, columns: Columns, weights: ArrayLike, codebook: Codebook) -> Model:
        """It gathers statistics as the finished one will, and has no directions or rule."""
        return Model(
            select(self.front_end, columns),
            quantize.quantize_codebook(*self.scale.offset_and_gain(columns, weights), codebook),
            quantize.quantize_tables(np.ones(len(codebook)), neighbours=NEIGHBOURS, sharpness=SHARPNESS),
            quantize.quantize_rule(quantize.Calibration()),
            Notes("", ""),
            quantize.quantize_slopes(np.zeros(codebook.shape), np.zeros((0, *codebook.shape)), RELEVANCE),
        )
