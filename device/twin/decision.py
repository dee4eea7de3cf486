"""Every speaker's score -> a name, or the reason for none."""

from locutor.device.answers import Status
from locutor.device.engine import Decision
from locutor.device.rule import Rule
from locutor.device.twin.rule import calibrate, odds, share_q15, threshold
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics


def decide(rule: Rule, scorer: Scorer, statistics: Statistics, guests_per_million: int, doubt: int = 1) -> Decision:
    frames = statistics.frames
    if not frames:
        return Decision(Status.NO_SPEECH, -1, 0, 0, [])
    scores = calibrate(rule, scorer.raw_scores_q15(statistics, doubt), frames, scorer.enrolment_offsets)
    count, each_odds = len(scores), odds(scores)
    best, guest_odds = int(scores.argmax()) if count else -1, max(count, 1) << 16
    all_odds = guest_odds + int(each_odds.sum())
    if frames < rule.least_frames:
        status, confidence = Status.TOO_SHORT, 0
    elif count and scores[best] > threshold(rule, guests_per_million, count):
        status, confidence = Status.MATCH, share_q15(int(each_odds[best]), all_odds)
    else:
        status, confidence = Status.UNKNOWN, share_q15(guest_odds, all_odds)
    return Decision(status, best, confidence, frames, scores.tolist())
