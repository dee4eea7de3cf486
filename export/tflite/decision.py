"""Raw scores -> log odds, and a name or the reason for none."""

from typing import NamedTuple

import numpy as np

from locutor.device.answers import Status
from locutor.device.constants import CURVE_POINTS, OCTAVE
from locutor.device.model import Model
from locutor.device.rule import Rule
from locutor.device.twin.rule import threshold
from locutor.device.twin.score import Scorer
from locutor.export.tflite.graph import Tensor

_CODES = {status: code for code, status in enumerate(Status)}


class Decision(NamedTuple):
    status: Tensor  # In the order of `Status`.
    speaker: Tensor  # -1 unless the status is `match`.
    confidence: Tensor
    scores: Tensor


def decide(model: Model, scorer: Scorer, raw: Tensor, frames: Tensor) -> Decision:
    rule, count = model.rule, len(model.speakers)
    heard = frames.minimum(1)
    scores = (_calibrate(rule, raw, frames.maximum(1)) + scorer.enrolment_offsets / OCTAVE) * heard
    best_score, best = scores.top(1)

    judged = (frames > rule.least_frames - 0.5).astype(np.float32)
    passes = best_score > (threshold(rule, rule.guests_per_million, count) + 0.5) / OCTAVE
    match = passes.astype(np.float32) * judged
    outcomes = {Status.MATCH: match, Status.UNKNOWN: judged - match, Status.TOO_SHORT: heard - judged}
    status = frames.like(_CODES[Status.NO_SPEECH])
    for outcome, flag in outcomes.items():
        status += flag * (_CODES[outcome] - _CODES[Status.NO_SPEECH])

    odds = scores.clip(-16, 31).exp2()
    confidence = (odds.max(1) * match + outcomes[Status.UNKNOWN] * count) / (odds.sum(1) + count)
    speaker = (best + 1) * match.astype(np.int32) - 1
    return Decision(status.astype(np.int32), speaker, confidence, scores)


def _calibrate(rule: Rule, raw: Tensor, frames: Tensor) -> Tensor:
    nearness = (frames.like(1) - (frames.log2() - np.arange(CURVE_POINTS)).apply("ABS")).maximum(0)
    return raw * (nearness * (rule.clip_gain / 2**6)).sum(1) + (nearness * (rule.clip_offset / OCTAVE)).sum(1)
