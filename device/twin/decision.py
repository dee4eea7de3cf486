"""Every speaker's similarity -> scores -> a name, or the reason for none."""

import numpy as np

from locutor.device.answers import Status
from locutor.device.constants import OCTAVE
from locutor.device.engine import Decision
from locutor.device.rule import Probe, Rule
from locutor.device.twin.fixed import Ints, clamp, exp2
from locutor.device.twin.guests import predict_guests
from locutor.device.twin.probes import clip_inputs, clip_supervector, probe, probe_speaker
from locutor.device.twin.rule import interpolate, odds, share_q15, threshold
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics


def normalise(rule: Rule, similarities: Ints, rivals: Ints, clip: Ints, speaker: Ints, is_phrase: bool) -> Ints:
    """By the mean and spread of the similarity that a guest, heard as this clip was, would have with this speaker."""
    (mean_q8, log_spread), count = predict_guests(rule, clip, speaker), len(similarities)
    gain_q12, words_q8 = exp2(12 * OCTAVE - log_spread), rule.phrase_margin * is_phrase
    leads = (similarities - (mean_q8 * interpolate(rule.guest_weight, count) >> 12)) * gain_q12 >> 12
    excess = clamp(((rivals - mean_q8) * gain_q12 >> 12) - interpolate(rule.rival_margin, count) - words_q8, 0, 32767)
    offset_q8 = rule.odds_offset - words_q8 - (max(clip[Probe.NON_SPEECH], 0) * rule.non_speech_weight >> 10)
    scores: Ints = leads - (excess * interpolate(rule.rival_weight, count) >> 12) + offset_q8
    return scores


def _score_speakers(rule: Rule, scorer: Scorer, statistics: Statistics) -> tuple[Ints, list[int]]:
    """The scores, and the places of the best speaker and of any runner-up."""
    vector = clip_supervector(scorer.model, statistics)
    similarities = scorer.similarities(statistics, vector)
    leaders = np.argsort(-similarities, kind="stable")[:2].tolist()
    rivals = np.full_like(similarities, similarities[leaders[0]])
    rivals[leaders[0]] = similarities[leaders[1:]].max(initial=-32768)
    likeliest = scorer.speakers[leaders[0]]
    probes = probe(rule, clip_inputs(statistics, vector)), probe_speaker(scorer.model, likeliest)
    return normalise(rule, similarities, rivals, *probes, bool(likeliest.phrase)), leaders


def decide(rule: Rule, scorer: Scorer, statistics: Statistics, guests_per_million: int) -> Decision:
    frames, count = statistics.frames, len(scorer.speakers)
    if not frames:
        return Decision(Status.NO_SPEECH, -1, 0, 0, [])
    scores, leaders = _score_speakers(rule, scorer, statistics) if count else (np.empty(0, np.int64), [])
    leaders_odds, best, guest_odds = odds(scores[leaders]), leaders[0] if count else -1, max(count, 1) << 16
    all_odds = guest_odds + int(leaders_odds.sum())
    best_probability = share_q15(int(leaders_odds[:1].sum()), all_odds)
    if frames < rule.least_frames:
        status, confidence = Status.TOO_SHORT, 0
    elif count and scores[best] > threshold(rule, guests_per_million, count):
        status, confidence = Status.MATCH, best_probability
    else:
        status, confidence = Status.UNKNOWN, share_q15(guest_odds, all_odds)
    return Decision(status, best, confidence, frames, scores.tolist(), best_probability)
