"""The encoder's input and layers, and how long it learns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from locutor.device.front_end import FrontEnd
from locutor.trainer import front_end as design
from locutor.trainer.robust.candidates import GATE, MEAN_MEMORY, PRIOR_FRAMES, design_bands
from locutor.trainer.robust.recipe import SIZES

BANDS = SIZES["phone"].bands


def _front_end() -> FrontEnd:
    """Each band against the frame's mean level, which itself takes the place of the lowest band."""
    matrix = np.pad(np.eye(BANDS) - 1 / BANDS, [(0, 0), (0, 1)])
    matrix[0, :BANDS] = 1 / BANDS
    bands = [design.Candidate(band, mean_share=255 / 256 if band else 1) for band in range(BANDS)]
    features = design.design_features(matrix, bands, GATE, PRIOR_FRAMES, mean_memory=MEAN_MEMORY)
    return FrontEnd(design_bands(BANDS), features)


FRONT_END = _front_end()


class Convolution(NamedTuple):
    """Pairs are (time, frequency)."""

    channels: int
    kernel: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    dilation: int = 1
    residual: bool = False


LAYERS = (
    Convolution(32, (4, 4), stride=(2, 2)),
    Convolution(32, (3, 3), stride=(2, 1)),
    Convolution(48, (3, 3), stride=(1, 2)),
    Convolution(48, (3, 3), residual=True),
    Convolution(64, (3, 3), stride=(1, 2)),
    Convolution(256, (1, 8), stride=(1, 8)),
    Convolution(512, (1, 1)),
)
DIMENSIONS = 192


@dataclass(frozen=True)
class Schedule:
    steps: int
    groups: int  # In a batch.
    fresh: int  # Groups made for each step. The rest of a batch are replayed, since making them is the slow part.
    replayed: int  # The latest groups, from which batches are drawn.
    rate: float = 0.004  # At its peak.


SCHEDULES = {
    "quick": Schedule(1_500, 4, 1, 256),
    "normal": Schedule(10_000, 8, 2, 1024),
    "full": Schedule(45_000, 32, 1, 16384),
}
# From a trained encoder. `normal` takes half an hour on one core.
GOING_ON = {
    "quick": Schedule(4, 1, 1, 4, rate=0.0006),
    "normal": Schedule(2_000, 16, 2, 2048, rate=0.0006),
    "full": Schedule(20_000, 32, 4, 8192, rate=0.0012),
}
