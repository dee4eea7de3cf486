"""A trainer's floats -> the sections of a model. A value that does not fit raises ModelError."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.codebook import Codebook, euclidean_planes
from locutor.device.constants import CURVE_POINTS, FRAMES_PER_SECOND, OCTAVE, SHARES
from locutor.device.rule import MILLION, Rule
from locutor.device.speakers import Tables

CURVE_ARGUMENTS = 2.0 ** np.arange(CURVE_POINTS)


@dataclass(frozen=True)
class Calibration:
    """The floats of a `Rule`, with scores in bits. A curve is one number, or one for each of CURVE_ARGUMENTS.

    The defaults decide nothing well: they only let a trainer read raw scores, as 64 times their value.
    """

    table_weight: float = 1
    clip_gain: ArrayLike = 64
    clip_offset: ArrayLike = 0
    enrolment_gain: ArrayLike = 1
    enrolment_offset: ArrayLike = 0
    threshold: ArrayLike = 0
    guest_rate: float = 0.03
    least_seconds: float = 0.4
    least_enrolment_seconds: float = 3
    wanted_enrolment_seconds: float = 20


def _fixed(values: ArrayLike, one: float) -> NDArray[np.int16]:
    """Still floats, but whole: the section that takes them checks their range and converts them."""
    return np.rint(np.multiply(values, one))


def quantize_codebook(offset: ArrayLike, gain: ArrayLike, codewords: NDArray[np.int8]) -> Codebook:
    """`offset` and `gain` as `stages.weigh` takes them. (size, searched) codewords cover the first features."""
    planes, bias = euclidean_planes(codewords)
    return Codebook(_fixed(offset, 1), _fixed(gain, 1), codewords.shape[1], bias, planes)


def quantize_tables(
    counts: ArrayLike, smoothing: float = 0.5, neighbours: int = 1, sharpness: float = 0
) -> Tables:
    """`counts` are everyone's frames at each codeword. A frame's shares are softmax(-sharpness * distance²)."""
    smoothed = np.add(counts, smoothing)
    return Tables(
        neighbours=neighbours,
        sharpness=round(sharpness * np.log2(np.e) * OCTAVE * 256),
        smoothing=round(smoothing * SHARES),
        background=_fixed(np.log2(smoothed / smoothed.sum()), OCTAVE),
    )


def quantize_rule(calibration: Calibration) -> Rule:
    def curve(values: ArrayLike, one: float) -> NDArray[np.int16]:
        return _fixed(np.broadcast_to(values, CURVE_POINTS), one)

    return Rule(
        guests_per_million=round(calibration.guest_rate * MILLION),
        least_frames=round(calibration.least_seconds * FRAMES_PER_SECOND),
        least_enrolment=round(calibration.least_enrolment_seconds * FRAMES_PER_SECOND),
        wanted_enrolment=round(calibration.wanted_enrolment_seconds * FRAMES_PER_SECOND),
        table_weight=round(calibration.table_weight * 2**12),
        clip_gain=curve(calibration.clip_gain, 2**6),
        clip_offset=curve(calibration.clip_offset, OCTAVE),
        enrolment_gain=curve(calibration.enrolment_gain, 2**12),
        enrolment_offset=curve(calibration.enrolment_offset, OCTAVE),
        threshold=curve(np.clip(calibration.threshold, -127, 127), OCTAVE),
    )
