"""Similarities -> log odds, and a name or the reason for none."""

from typing import NamedTuple

import numpy as np

from locutor.device.answers import Status
from locutor.device.constants import MAX_HIDDEN, MAX_PROBES, MOST_LOG_SPREAD, OCTAVE
from locutor.device.rule import Probe, Rule
from locutor.device.twin.probes import probe_speaker
from locutor.device.twin.rule import interpolate, threshold
from locutor.device.twin.score import Scorer
from locutor.export.tflite.graph import Tensor
from locutor.export.tflite.score import Inputs

_CODES = {status: code for code, status in enumerate(Status)}


class Decision(NamedTuple):
    status: Tensor  # In the order of `Status`.
    speaker: Tensor  # -1 unless the status is `match`.
    confidence: Tensor
    scores: Tensor
    likeliest_probability: Tensor


def decide(scorer: Scorer, similarities: Tensor, inputs: Inputs, frames: Tensor) -> Decision:
    rule, count = scorer.model.rule, len(scorer.speakers)
    heard = frames.minimum(1)
    leading, leaders = similarities.top(min(count, 2))
    best = leaders[:, :1]
    scores = _normalise(scorer, similarities, leading, best, inputs) * heard
    leading_scores = scores.take(leaders.reshape(-1), axis=1)
    best_score = leading_scores[:, :1]

    judged = (frames > rule.least_frames - 0.5).astype(np.float32)
    passes = best_score > (threshold(rule, rule.guests_per_million, count) + 0.5) / OCTAVE
    match = passes.astype(np.float32) * judged
    outcomes = {Status.MATCH: match, Status.UNKNOWN: judged - match, Status.TOO_SHORT: heard - judged}
    status = frames.like(_CODES[Status.NO_SPEECH])
    for outcome, flag in outcomes.items():
        status += flag * (_CODES[outcome] - _CODES[Status.NO_SPEECH])

    odds = leading_scores.clip(-16, 31).exp2()
    best_odds, all_odds = odds.max(1) * heard, odds.sum(1) + count
    confidence = (best_odds * match + outcomes[Status.UNKNOWN] * count) / all_odds
    speaker = (best + 1) * match.astype(np.int32) - 1
    return Decision(status.astype(np.int32), speaker, confidence, scores, best_odds / all_odds)


def _normalise(scorer: Scorer, similarities: Tensor, leading: Tensor, best: Tensor, inputs: Inputs) -> Tensor:
    """By the mean and spread of the similarity that a guest, heard as this clip was, would have with the best."""
    model, rule, count = scorer.model, scorer.model.rule, len(scorer.speakers)
    graph, clip = similarities.graph, _probe(rule, inputs)
    of_speakers = np.array([probe_speaker(model, speaker) for speaker in scorer.speakers]) / 2**10
    speaker = graph.constant(of_speakers).take(best.reshape(-1))

    mean, log_spread = _predict_guests(rule, clip, speaker)
    is_best = graph.constant(1) - (best.astype(np.float32) - np.arange(count)).apply("ABS").minimum(1)
    rivals = leading[:, :1] - is_best * (leading[:, :1] * 2 - leading.sum(1))
    guest_weight, rival_weight = (interpolate(curve, count) / 2**12 for curve in (rule.guest_weight, rule.rival_weight))
    non_speech = clip[:, Probe.NON_SPEECH : Probe.NON_SPEECH + 1].maximum(0) * (rule.non_speech_weight / OCTAVE)
    margins = [rule.phrase_margin / OCTAVE * bool(speaker.phrase) for speaker in scorer.speakers]
    spread, words = log_spread.exp2(), graph.constant(np.c_[margins]).take(best.reshape(-1))
    excess = ((rivals - mean) / spread - words - interpolate(rule.rival_margin, count) / OCTAVE).maximum(0)
    leads = (similarities - mean * guest_weight) / spread - excess * (rival_weight if count > 1 else 0)
    scores: Tensor = leads + rule.odds_offset / OCTAVE - words - non_speech
    return scores


def _predict_guests(rule: Rule, clip: Tensor, speaker: Tensor) -> tuple[Tensor, Tensor]:
    """Their mean, and log2 of their spread."""
    layer = np.zeros((MAX_HIDDEN, 3, MAX_PROBES))
    units = len(rule.hidden_matrix)
    layer[:units, :, : rule.probe_count] = rule.hidden_matrix.reshape(units, 3, rule.probe_count) / 2**15
    of_clip, of_speaker, of_both = layer.swapaxes(0, 1)
    hidden = clip.dot_rows(of_clip) + speaker.dot_rows(of_speaker) + (clip * speaker).limit(2**5).dot_rows(of_both)
    outputs = hidden.clip(0, 2**5).dot_rows(rule.outputs / 2**12)
    return outputs[:, :1], outputs[:, 1:].limit(MOST_LOG_SPREAD / OCTAVE)


def _probe(rule: Rule, inputs: Inputs) -> Tensor:
    """(1, MAX_PROBES), from the inputs in parts, each with its length."""
    stops = np.cumsum([length for _, length in inputs])
    matrix = np.zeros((MAX_PROBES, stops[-1] + 1))
    if rule.probes.size:
        matrix[: len(rule.probe_matrix)] = rule.probe_matrix[:, : stops[-1] + 1] / 2**10
    *blocks, bias = np.hsplit(matrix, stops)
    first, *others = (part.dot_rows(block) for (part, _), block in zip(inputs, blocks, strict=True))
    return sum(others, first + bias.T).limit(2**5)
