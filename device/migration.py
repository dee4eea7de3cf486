"""Format 1 -> format 2. Only the rule changes, so the model's identity and every speaker's record stay valid."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.device.blocks import to_blocks
from locutor.device.constants import COUNT_LIMIT, CURVE_POINTS, LANES, MAX_CODEWORDS, MAX_HIDDEN, OCTAVE
from locutor.device.rule import MILLION, Input, Probe, Rule
from locutor.device.schema import Record, array, number, require
from locutor.device.slopes import Slopes

REFITTED = Path(__file__).with_name("models") / "format-1"  # Rules for its built-in models, by their identity.

_OCTAVES = np.arange(CURVE_POINTS)
_LEAST_HOUSEHOLD = 5  # Format 1 gave fewer speakers the threshold of this many.
_POOREST = 2  # What its probe measured on a telephone line.
_TYPICAL_CLIP = 8  # As a point of a curve: 2.6 s.


@dataclass(frozen=True, eq=False)
class _Rule(Record):
    TAG = b"RULE"

    guests_per_million: int = number(1, MILLION)
    least_frames: int = number(1, COUNT_LIMIT)
    least_enrolment: int = number(1, COUNT_LIMIT)
    wanted_enrolment: int = number(1, COUNT_LIMIT)
    table_weight: int = number(-32767, 32767)
    weights: NDArray[np.int32] = array(np.int32, 4)  # Of terms that format 2 has no place for.
    noisy_margin: int = number(-32767, 32767)  # Q15.
    lone_margin: int = number(-32767, 32767)
    closeness: NDArray[np.int32] = array(np.int32, 2)
    clip_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    clip_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    enrolment_gain: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    enrolment_offset: NDArray[np.int16] = array(np.int16, CURVE_POINTS)
    threshold: NDArray[np.int16] = array(np.int16, CURVE_POINTS)  # Over the speakers divided by the guest rate.


@dataclass(frozen=True, eq=False)
class _Probes(Record):
    """The last fields of format 1's slopes: a poor channel, unusual codewords, non-speech and noise."""

    TAG = b"SLOP"

    weights: NDArray[np.int16] = array(np.int16, 4, range(1, MAX_CODEWORDS + 1))  # Q11.
    bias: NDArray[np.int32] = array(np.int32, 4)  # Q15.


def refitted_rule_path(identity: int) -> Path:
    return REFITTED / f"{identity % 2**32:08x}.rule"


def upgrade_rule(section: bytes | memoryview, slopes: Slopes | None, identity: int) -> Rule:
    """A built-in model gets the rule that was refitted for it, and any other its own calibration in today's terms."""
    old = _Rule.read(section)
    if (refitted := refitted_rule_path(identity)).exists():
        return replace(Rule.read(refitted.read_bytes()), guests_per_million=old.guests_per_million)
    rule = _same_calibration(old)
    return _for_slopes(rule, old, slopes) if slopes else rule


def _curve(values: ArrayLike) -> NDArray[np.int16]:
    return np.asarray(np.rint(np.broadcast_to(values, CURVE_POINTS)).clip(-32768, 32767), np.int16)


def _same_calibration(old: _Rule) -> Rule:
    """Without slopes this gives the same scores, and at the model's own guest rate the same threshold."""
    rarity, household = np.log2(MILLION / old.guests_per_million), np.log2(_LEAST_HOUSEHOLD)
    by_size = np.interp(np.maximum(_OCTAVES, household) + rarity, _OCTAVES, old.threshold)
    by_rate = np.interp(household + _OCTAVES, _OCTAVES, old.threshold) - by_size[0]
    return Rule(
        old.guests_per_million,
        old.least_frames,
        old.least_enrolment,
        old.wanted_enrolment,
        old.table_weight,
        background_weight=0,
        channel_weight=0,
        embedding_weight=0,
        non_speech_weight=0,
        odds_offset=0,
        clip_gain=old.clip_gain,
        clip_offset=old.clip_offset,
        enrolment_gain=old.enrolment_gain,
        enrolment_offset=old.enrolment_offset,
        guest_weight=_curve(0),
        rival_weight=_curve(0),
        rival_margin=_curve(0),
        threshold=_curve(by_size),
        rate_margin=_curve(by_rate),
        outputs=np.zeros((2, MAX_HIDDEN), np.int16),
        probes=np.empty((0, 0, LANES, 2), np.int16),
        hidden=np.empty((0, 0, LANES, 2), np.int16),
    )


def _for_slopes(rule: Rule, old: _Rule, slopes: Slopes) -> Rule:
    """Format 1 took from each similarity what a guest would score, or else the others' mean and a margin.

    The rival now stands for the others, with a margin that grows with their number. A poor channel's margin is
    the one hidden unit: the product of a probe in the clip and in the enrolment.
    """
    probes = _Probes.from_body(slopes.unknown_fields)
    require(probes.weights.shape[1] == slopes.shape[0], "the probes do not fit the directions")
    poor, _, non_speech, noisy = np.c_[
        probes.weights / 2**11, np.zeros((4, slopes.nuisance + len(Input) - 1)), probes.bias / 2**15
    ]
    bits = max(old.clip_gain[_TYPICAL_CLIP] / 2**6, 0)  # For a cosine of 1.
    half = np.eye(1, len(poor), len(poor) - 1)[0] / 2
    rows = np.zeros((LANES, len(poor)))
    rows[Probe.NON_SPEECH] = non_speech * 16  # With the weight below: between its cost in a clip and in a stream.
    rows[Probe.NOISY], rows[Probe.NARROW_BAND] = noisy - half, poor - noisy - 2 * half
    rows[len(Probe)] = poor * np.sqrt(bits * max(old.noisy_margin + old.lone_margin, 0) / 2**15) / _POOREST
    hidden, outputs = np.zeros((LANES, 3 * LANES), np.int16), np.zeros_like(rule.outputs)
    hidden[0, 2 * LANES + len(Probe)], outputs[0, 0] = 32767, 2**12
    # Guests' similarity is 0 on average, so their median score shows what was taken from it.
    offset = int(old.clip_offset[_TYPICAL_CLIP])
    guest = int(np.clip(offset - int(old.threshold[1]), 0, 32767))
    return replace(
        rule,
        non_speech_weight=int(min(bits * OCTAVE / 4, 32767)),
        odds_offset=max(offset - guest, -32767),
        clip_offset=_curve(0),
        guest_weight=_curve(2**12),
        rival_weight=_curve(2**12),
        rival_margin=_curve(guest * _OCTAVES / 4),
        outputs=outputs,
        probes=to_blocks(np.rint(rows * 2**10).clip(-32767, 32767).astype(np.int16)),
        hidden=to_blocks(hidden),
    )
