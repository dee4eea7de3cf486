"""A front end described in hertz, decibels and seconds -> the integers that the device runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device import constants
from locutor.device.blocks import from_blocks, to_blocks
from locutor.device.front_end import Bands, Features, FrontEnd

_STEPS_PER_DB = constants.OCTAVE / (10 * np.log10(2))
_BIN_HERTZ = np.arange(constants.BINS) * constants.SAMPLE_RATE / (2 * constants.BINS)


@dataclass(frozen=True)
class BandDesign:
    count: int
    low_hertz: float
    high_hertz: float
    knee_hertz: float = 700  # Bands are even below it and logarithmic above; 700 gives the mel scale.
    magnitude: bool = False
    voice_hertz: tuple[float, float] = (125, 1000)
    noise_subtracted: float = 0  # Times the noise floor.
    noise_residue: float = 0.1  # The least share of a band's power that subtraction leaves.
    noise_rise_db_per_second: float = 4.3
    echo_db: float | None = None  # Also subtract each 40 ms, this much weaker, from the next.


@dataclass(frozen=True)
class GateDesign:
    margin_db: float | None = 9  # None keeps every frame but digital silence.
    rise_db_per_second: float = 19
    run: int = 4  # Loud frames in a row that open the gate. A click has three at most.
    before: int = 10
    after: int = 5


@dataclass(frozen=True)
class Candidate:
    source: int  # A row of the matrix.
    order: int = 0  # Static, delta or double delta.
    mean_share: float = 0


def design_bands(design: BandDesign) -> Bands:
    knee = design.knee_hertz
    corners = np.geomspace(design.low_hertz + knee, design.high_hertz + knee, design.count + 2) - knee
    edges = np.searchsorted(_BIN_HERTZ, corners)
    position = np.interp(_BIN_HERTZ, corners, np.arange(len(corners)))
    segment = np.searchsorted(edges, np.arange(constants.BINS), side="right") - 1
    voice_start, voice_stop = np.searchsorted(corners[1:-1], design.voice_hertz)
    steps = np.arange(constants.NOISE_STEPS) - constants.NOISE_ORIGIN + 0.5
    noise_share = 2 ** (-steps * 2**constants.NOISE_STEP_BITS / constants.OCTAVE)
    kept = np.maximum(1 - design.noise_subtracted * noise_share, design.noise_residue)
    return Bands(
        magnitude=design.magnitude,
        edges=edges.astype(np.uint16),
        ramp=np.rint(32767 * np.clip(position - segment, 0, 1)).astype(np.int16),
        voice_start=voice_start,
        voice_stop=voice_stop,
        noise_rise=round(
            design.noise_rise_db_per_second * _STEPS_PER_DB * constants.NOISE_BLOCK / constants.FRAMES_PER_SECOND
        ),
        echo_drop=32767 if design.echo_db is None else round(design.echo_db * _STEPS_PER_DB),
        # The table's last entry serves all louder bands, so it is the one that changes nothing.
        noise_table=np.rint(constants.OCTAVE * np.log2(kept / kept[-1])).astype(np.int16),
    )


def cepstral_matrix(bands: int, cepstra: Sequence[int], energy: bool = False) -> NDArray[np.float64]:
    """Rows of the orthonormal DCT, and optionally a last row for the frame's whole level: (statics, bands + 1)."""
    index = np.array(cepstra)[:, None]
    rows = np.cos(np.pi * index * (np.arange(bands) + 0.5) / bands) * np.sqrt(np.where(index, 2, 1) / bands)
    matrix = np.pad(rows, [(0, energy), (0, 1)])
    matrix[len(cepstra) :, bands] = 1
    return matrix


def row_scales(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """Device units per unit of `matrix @ log2(power)`, as large as 32-bit sums and 16-bit statics allow."""
    gain = np.minimum(3.9 / np.abs(matrix).sum(1), 0.99 / np.abs(matrix).max(1))
    scales: NDArray[np.float64] = constants.OCTAVE * np.minimum(gain, 2 / np.maximum(np.abs(matrix.sum(1)), 1e-9))
    return scales


def design_features(
    matrix: NDArray[np.float64],
    candidates: Sequence[Candidate],
    gate: GateDesign,
    prior_frames: int = 0,
    look_ahead: int = 0,
    mean_memory: int = 4096,
) -> Features:
    """`matrix` is (statics, bands + 1). The mean's prior starts at zero: see `with_mean_prior`."""
    scaled = matrix * row_scales(matrix)[:, None] / constants.OCTAVE * 2**constants.MATRIX_BITS
    # Rounding the running total keeps a row's sum, so a row that ignores loudness still does.
    rounded = np.diff(np.rint(scaled.cumsum(1)), prepend=0).astype(np.int16)
    return Features(
        statics=len(matrix),
        matrix=to_blocks(rounded),
        gate_margin=-1 if gate.margin_db is None else round(gate.margin_db * _STEPS_PER_DB),
        gate_rise=round(gate.rise_db_per_second * _STEPS_PER_DB / constants.FRAMES_PER_SECOND),
        gate_run=gate.run,
        gate_before=gate.before,
        gate_after=gate.after,
        source=np.array([candidate.source for candidate in candidates]),
        order=np.array([candidate.order for candidate in candidates]),
        mean_prior=np.zeros(len(candidates), np.int16),
        mean_share=np.array([round(256 * candidate.mean_share) for candidate in candidates]),
        prior_frames=prior_frames,
        mean_memory=mean_memory,
        look_ahead=look_ahead,
    )


def without_mean(front_end: FrontEnd) -> FrontEnd:
    """The same features with their mean left in, from which to measure a prior."""
    features = front_end.features
    return FrontEnd(front_end.bands, replace(features, mean_share=np.zeros_like(features.mean_share), look_ahead=0))


def with_mean_prior(front_end: FrontEnd, corpus_mean: ArrayLike) -> FrontEnd:
    return FrontEnd(front_end.bands, replace(front_end.features, mean_prior=np.rint(corpus_mean)))


def select(front_end: FrontEnd, columns: ArrayLike) -> FrontEnd:
    """The front end that makes only these candidates, in this order, and no static that they do not need."""
    features, chosen = front_end.features, np.asarray(columns)
    rows, source = np.unique(features.source[chosen], return_inverse=True)
    kept = {name: getattr(features, name)[chosen] for name in ("order", "mean_prior", "mean_share")}
    matrix = to_blocks(from_blocks(features.matrix)[rows])
    return FrontEnd(
        front_end.bands, replace(features, statics=len(rows), matrix=matrix, source=source.astype(np.uint8), **kept)
    )
