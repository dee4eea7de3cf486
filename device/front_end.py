"""The sections of a model that turn PCM into features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import BINS, CONTEXT, LANES, MAX_BANDS, MAX_CANDIDATES, MAX_STATICS, NOISE_STEPS
from locutor.device.schema import Record, array, number, require

_PER_FEATURE = range(1, MAX_CANDIDATES + 1)


@dataclass(frozen=True, eq=False)
class Bands(Record):
    """Spectrum -> the level of each band, with steady noise and echo taken out."""

    TAG = b"BAND"

    magnitude: int = number(0, 1)  # Sum amplitudes, not powers.
    # Band b rises over the bins from edges[b] up to edges[b + 1], and falls from there up to edges[b + 2].
    edges: NDArray[np.uint16] = array(np.uint16, range(3, MAX_BANDS + 3), within=(0, BINS))
    ramp: NDArray[np.int16] = array(np.int16, BINS, within=(0, 32767))  # Each bin's rising weight, Q15.
    voice_start: int = number(0, MAX_BANDS)  # The bands of the gate's second level.
    voice_stop: int = number(0, MAX_BANDS)
    noise_rise: int = number(0, 1024)
    echo_drop: int = number(0, 32767)  # A block of frames masks the next at this much below its own level.
    noise_table: NDArray[np.int16] = array(np.int16, NOISE_STEPS, within=(-4096, 4096))

    def __post_init__(self) -> None:
        super().__post_init__()
        require(np.all(self.edges[:-1] <= self.edges[1:]), "band edges are out of order")
        require(self.voice_start <= self.voice_stop <= self.count, "the voice bands do not exist")

    @property
    def count(self) -> int:
        return len(self.edges) - 2


@dataclass(frozen=True, eq=False)
class Features(Record):
    """Levels -> statics -> the chosen statics and deltas of the frames that pass the gate, less their mean."""

    TAG = b"FEAT"

    statics: int = number(1, MAX_STATICS)
    # Blocks of a Q15 matrix with a column for each band and a last one for the frame's whole level.
    matrix: NDArray[np.int16] = array(np.int16, range(1, MAX_STATICS // LANES + 1), range(1, MAX_BANDS), LANES, 2)
    gate_margin: int = number(-1, 32767)  # At -1 every frame is loud.
    gate_rise: int = number(0, 1024)
    gate_run: int = number(1, 64)
    gate_before: int = number(CONTEXT, 64)
    gate_after: int = number(0, 1024)
    source: NDArray[np.uint8] = array(np.uint8, _PER_FEATURE)
    order: NDArray[np.uint8] = array(np.uint8, _PER_FEATURE, within=(0, 2))  # Static, delta or double delta.
    mean_prior: NDArray[np.int16] = array(np.int16, _PER_FEATURE)
    mean_share: NDArray[np.int16] = array(np.int16, _PER_FEATURE, within=(0, 256))  # Q8.
    prior_frames: int = number(0, 256)
    # After this many frames the mean starts afresh, or forgets half of them if frames are waiting for it.
    mean_memory: int = number(64, 32768)
    look_ahead: int = number(0, 1024)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(len(self.matrix) == -(-self.statics // LANES), "the matrix has the wrong number of rows")
        require(self.source.max() < self.statics, "a feature comes from a static that does not exist")
        lengths = {len(self.order), len(self.mean_prior), len(self.mean_share)}
        require(lengths == {self.count}, "the features' settings differ in length")

    @property
    def count(self) -> int:
        return len(self.source)

    @property
    def ram_bytes(self) -> int:
        """What lct_features_alloc takes."""
        rings = (self.gate_before + CONTEXT + 1) * self.statics, self.count * self.look_ahead
        return 4 * (sum((length + 1) // 2 for length in rings) + self.count)


@dataclass(frozen=True)
class FrontEnd:
    bands: Bands
    features: Features

    def __post_init__(self) -> None:
        require(self.features.matrix.shape[1] == self.bands.count // 2 + 1, "the matrix does not fit the bands")

    @cached_property
    def sections(self) -> bytes:
        return self.bands.section + self.features.section
