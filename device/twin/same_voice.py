"""Whether some speech may be a speaker's, by the model's own calibration."""

from locutor.device.constants import MOST_LENIENT_GUESTS, SAME_VOICE_GUESTS, SHARES
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.decision import decide
from locutor.device.twin.enroll import recall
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


def score_q8(model: Model, speech: Statistics, speaker: Speaker) -> int:
    if not can_be_scored(speech):
        return _CERTAIN
    return decide(model.rule, Scorer(model, [speaker]), speech, SAME_VOICE_GUESTS).scores[0]


def passes(model: Model, speech: Statistics, speaker: Speaker, guests_per_million: int) -> bool:
    return score_q8(model, speech, speaker) > threshold(model.rule, guests_per_million, 1)


def may_be(model: Model, speech: Statistics, speaker: Speaker) -> bool:
    """At a guest rate that rises as the speech, or the speaker's, gets shorter."""
    wanted = model.rule.wanted_enrolment
    guests = SAME_VOICE_GUESTS * wanted // min(speech.frames, speaker.frames, wanted)
    return passes(model, speech, speaker, min(guests, MOST_LENIENT_GUESTS))
