"""A trainer's floats -> the sections of a model. A value that does not fit raises ModelError."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.blocks import to_blocks
from locutor.device.codebook import Codebook, euclidean_planes
from locutor.device.constants import CURVE_POINTS, FRAMES_PER_SECOND, MAX_HIDDEN, OCTAVE, SHARES
from locutor.device.rule import MILLION, Rule
from locutor.device.slopes import Slopes
from locutor.device.speakers import Tables

Floats = NDArray[np.floating[Any]]
CURVE_ARGUMENTS = 2.0 ** np.arange(CURVE_POINTS)
PROBE_LIMIT, HIDDEN_LIMIT = 32767 / 2**10, 32767 / 2**15
MOST_BACKGROUND_WEIGHT = 32767 / 2**12


class Network(NamedTuple):
    """Predicts guests: outputs @ max(hidden @ [clip's probes, speaker's probes, their products], 0)."""

    probes: Floats  # (probes, the model's probe inputs)
    hidden: Floats  # (units, 3 * probes)
    outputs: Floats  # (2, units): the mean, and log2 of the spread.

    @classmethod
    def blank(cls, inputs: int = 0, probes: int = 0, units: int = 0) -> "Network":
        return cls(np.zeros((probes, inputs)), np.zeros((units, 3 * probes)), np.zeros((2, units)))

    def within_limits(self) -> "Network":
        """The same function, with each probe and unit scaled down as far as its weights need."""
        of_probes = np.maximum(np.abs(self.probes).max(1, initial=0) / PROBE_LIMIT, 1)
        hidden = self.hidden * np.r_[of_probes, of_probes, of_probes**2]
        of_units = np.maximum(np.abs(hidden).max(1, initial=0) / HIDDEN_LIMIT, 1)
        return Network(self.probes / of_probes[:, None], hidden / of_units[:, None], self.outputs * of_units)


@dataclass(frozen=True)
class Calibration:
    """The floats of a `Rule`, with scores in bits. A curve is one number, or one for each of CURVE_ARGUMENTS.

    The defaults decide nothing well: they only let a trainer read similarities, as 64 times their value.
    """

    table_weight: float = 1
    background_weight: float = 0
    channel_weight: float = 0
    embedding_weight: float = 0
    non_speech_weight: float = 0
    odds_offset: float = 0
    phrase_margin: float = 0
    clip_gain: ArrayLike = 64
    clip_offset: ArrayLike = 0
    enrolment_gain: ArrayLike = 1
    enrolment_offset: ArrayLike = 0
    guest_weight: ArrayLike = 0
    rival_weight: ArrayLike = 0
    rival_margin: ArrayLike = 0
    threshold: ArrayLike = 0
    rate_margin: ArrayLike = 0
    network: Network = field(default_factory=Network.blank)
    guest_rate: float = 0.05
    least_seconds: float = 0.4
    least_enrolment_seconds: float = 1
    wanted_enrolment_seconds: float = 20


def _fixed(values: ArrayLike, one: float) -> NDArray[np.int16]:
    """Still floats, but whole: the section that takes them checks their range and converts them."""
    return np.rint(np.multiply(values, one))


def quantize_codebook(offset: ArrayLike, gain: ArrayLike, codewords: NDArray[np.int8]) -> Codebook:
    """`offset` and `gain` as `stages.weigh` takes them."""
    planes, bias = euclidean_planes(codewords)
    return Codebook(_fixed(offset, 1), _fixed(gain, 1), bias, planes)


def quantize_tables(counts: ArrayLike, smoothing: float = 0.5, neighbours: int = 1, sharpness: float = 0) -> Tables:
    """`counts` are everyone's frames at each codeword. A frame's shares are softmax(-sharpness * distance²)."""
    smoothed = np.add(counts, smoothing)
    return Tables(
        neighbours=neighbours,
        sharpness=round(sharpness * np.log2(np.e) * OCTAVE * 256),
        smoothing=round(smoothing * SHARES),
        background=_fixed(np.log2(smoothed / smoothed.sum()), OCTAVE),
    )


def quantize_slopes(centre: Floats, nuisance: Floats, relevance: float) -> Slopes:
    """`centre` is (codewords, features), and `nuisance` an orthonormal stack of that shape."""
    directions = np.concatenate([centre[None], nuisance])
    directions = np.pad(directions, [(0, 0), (0, 0), (0, centre.shape[1] % 2)])
    steps = np.abs(directions).max(2) / 7
    units = np.maximum(np.rint(steps.max(1) / 255 * 2**30), 1)
    scales = np.rint(steps * 2**30 / units[:, None]).clip(1, 255)
    sizes = (scales * units[:, None] / 2**30)[..., None]
    entries = np.rint(directions / sizes).clip(-7, 7).astype(np.int8)
    stored = (entries * sizes).reshape(len(entries), -1)
    return Slopes(
        relevance=round(relevance * SHARES),
        overshoot=0,
        nuisance=len(nuisance),
        units=units.astype(np.int32),
        along_centre=_fixed(stored @ stored[0], 2**15),
        scales=scales.astype(np.uint8),
        nibbles=entries[:, 0::2] & 15 | entries[:, 1::2] << 4,
    )


def quantize_rule(calibration: Calibration) -> Rule:
    def curve(values: ArrayLike, one: float) -> NDArray[np.int16]:
        return _fixed(np.broadcast_to(values, CURVE_POINTS), one)

    probes, hidden, outputs = calibration.network.within_limits()
    return Rule(
        guests_per_million=round(calibration.guest_rate * MILLION),
        least_frames=round(calibration.least_seconds * FRAMES_PER_SECOND),
        least_enrolment=round(calibration.least_enrolment_seconds * FRAMES_PER_SECOND),
        wanted_enrolment=round(calibration.wanted_enrolment_seconds * FRAMES_PER_SECOND),
        table_weight=round(calibration.table_weight * 2**12),
        background_weight=round(calibration.background_weight * 2**12),
        channel_weight=round(calibration.channel_weight * 2**12),
        embedding_weight=round(calibration.embedding_weight * 2**12),
        non_speech_weight=round(calibration.non_speech_weight * OCTAVE),
        odds_offset=round(calibration.odds_offset * OCTAVE),
        clip_gain=curve(calibration.clip_gain, 2**6),
        clip_offset=curve(calibration.clip_offset, OCTAVE),
        enrolment_gain=curve(calibration.enrolment_gain, 2**12),
        enrolment_offset=curve(calibration.enrolment_offset, OCTAVE),
        guest_weight=curve(calibration.guest_weight, 2**12),
        rival_weight=curve(calibration.rival_weight, 2**12),
        rival_margin=curve(calibration.rival_margin, OCTAVE),
        threshold=curve(np.clip(calibration.threshold, -127, 127), OCTAVE),
        rate_margin=curve(np.clip(calibration.rate_margin, -127, 127), OCTAVE),
        outputs=_fixed(np.pad(outputs, [(0, 0), (0, MAX_HIDDEN - len(hidden))]), 2**12).clip(-32767, 32767),
        probes=to_blocks(_fixed(probes, 2**10)),
        hidden=to_blocks(_fixed(hidden, 2**15)),
        phrase_margin=round(calibration.phrase_margin * OCTAVE),
    )
