"""Whether some speech may be a speaker's, by the model's own calibration."""

from locutor.device.constants import SAME_VOICE_GUESTS, SHARES
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.decision import decide
from locutor.device.twin.enroll import recall
from locutor.device.twin.fixed import log2
from locutor.device.twin.rule import threshold
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics

_CERTAIN = 2**20


def join(model: Model, statistics: Statistics, speaker: Speaker) -> None:
    """Adds a record, so that the statistics can be scored and written even if they hold nothing else."""
    recall(model, statistics, speaker)
    statistics.counts[0] = max(statistics.counts[0], 1)


def joined(model: Model, *speakers: Speaker) -> Statistics:
    statistics = Statistics(model)
    for speaker in speakers:
        join(model, statistics, speaker)
    return statistics


def can_be_scored(statistics: Statistics) -> bool:
    """False where a made-up record has given more counts than its frames hold."""
    return bool(2 * statistics.counts.sum() <= 3 * SHARES * statistics.frames)


def margin_q8(model: Model, speech: Statistics, speaker: Speaker) -> int:
    """By how many bits the speech passes as this speaker's. Short speech needs less."""
    rule, score = model.rule, _CERTAIN
    if can_be_scored(speech):
        (score,) = decide(rule, Scorer(model, [speaker]), speech, SAME_VOICE_GUESTS).scores
    leniency = max(int(log2(rule.wanted_enrolment) - log2(speech.frames)), 0)
    return score + leniency - threshold(rule, SAME_VOICE_GUESTS, 1)
