"""A trainer's floats -> the sections of a model. A value that does not fit raises ModelError."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.codebook import Codebook, euclidean_planes
from locutor.device.constants import CURVE_POINTS, FRAMES_PER_SECOND, OCTAVE, SHARES
from locutor.device.rule import MILLION, Rule
from locutor.device.slopes import Slopes
from locutor.device.speakers import Tables

Floats = NDArray[np.floating[Any]]
CURVE_ARGUMENTS = 2.0 ** np.arange(CURVE_POINTS)


@dataclass(frozen=True)
class Calibration:
    """The floats of a `Rule`, with scores in bits. A curve is one number, or one for each of CURVE_ARGUMENTS.

    The defaults decide nothing well: they only let a trainer read raw scores, as 64 times their value.
    """

    table_weight: float = 1
    oddness_weight: float = 0
    stranger_weight: float = 0
    noise_allowance: float = 0
    room_margin: float = -0.99
    noisy_margin: float = 0
    lone_margin: float = 0
    usual_closeness: float = 0
    close_stranger_share: float = 0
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


def quantize_slopes(
    centre: Floats,
    nuisance: Floats,
    voices: Floats,
    probes: Floats,
    probe_bias: ArrayLike,
    relevance: float,
    overshoot: float,
) -> Slopes:
    """`centre` is (codewords, features), and the directions are orthonormal stacks of that shape.

    Noisiness, oddness, voicelessness and din are `probes @ sqrt(counts / frames) + probe_bias`.
    """
    directions = np.concatenate([centre[None], nuisance, voices])
    directions = np.pad(directions, [(0, 0), (0, 0), (0, centre.shape[1] % 2)])
    steps = np.abs(directions).max(2) / 7
    units = np.maximum(np.rint(steps.max(1) / 255 * 2**30), 1)
    scales = np.rint(steps * 2**30 / units[:, None]).clip(1, 255)
    sizes = (scales * units[:, None] / 2**30)[..., None]
    entries = np.rint(directions / sizes).clip(-7, 7).astype(np.int8)
    stored = (entries * sizes).reshape(len(entries), -1)
    return Slopes(
        relevance=round(relevance * SHARES),
        overshoot=round(overshoot * 2**15),
        nuisance=len(nuisance),
        units=units.astype(np.int32),
        along_centre=_fixed(stored @ stored[0], 2**15),
        scales=scales.astype(np.uint8),
        nibbles=entries[:, 0::2] & 15 | entries[:, 1::2] << 4,
        probes=_fixed(probes, 2**11),
        probe_bias=_fixed(probe_bias, 2**15).astype(np.int32),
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
        oddness_weight=round(calibration.oddness_weight * 2**12),
        stranger_weight=round(calibration.stranger_weight * 2**12),
        noise_allowance=round(calibration.noise_allowance * 2**15),
        room_margin=round(calibration.room_margin * 2**15),
        noisy_margin=round(calibration.noisy_margin * 2**15),
        lone_margin=round(calibration.lone_margin * 2**15),
        usual_closeness=round(calibration.usual_closeness * 2**15),
        close_stranger_share=round(calibration.close_stranger_share * 2**12),
        clip_gain=curve(calibration.clip_gain, 2**6),
        clip_offset=curve(calibration.clip_offset, OCTAVE),
        enrolment_gain=curve(calibration.enrolment_gain, 2**12),
        enrolment_offset=curve(calibration.enrolment_offset, OCTAVE),
        threshold=curve(np.clip(calibration.threshold, -127, 127), OCTAVE),
    )
