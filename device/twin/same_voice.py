"""Whether some speech may be a speaker's, by the model's own calibration."""

from dataclasses import replace

from locutor.device.constants import (
    COUNT_LIMIT,
    MOST_LENIENT_GUESTS,
    SAME_PERSON_GUESTS,
    SAME_VOICE_GUESTS,
    SEGMENT_FRAMES,
    SHARES,
    SLIGHT_SHARE,
)
from locutor.device.model import Model
from locutor.device.speakers import Speaker
from locutor.device.twin.decision import decide
from locutor.device.twin.enroll import is_phrase, recall, write_speaker
from locutor.device.twin.history import Change, Person, Version, same_record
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


def _lenient_rate(frames: int, enough: int) -> int:
    return min(SAME_VOICE_GUESTS * enough // min(max(frames, 1), enough), MOST_LENIENT_GUESTS)


def may_be(model: Model, speech: Statistics, speaker: Speaker) -> bool:
    """At a guest rate that rises as the speech, or the speaker's, gets shorter."""
    rate = _lenient_rate(min(speech.frames, speaker.frames), model.rule.wanted_enrolment)
    return passes(model, speech, speaker, rate)


def _may_join(model: Model, speech: Statistics, version: Version, are_takes: bool) -> bool:
    """A phrase is a full enrolment for more takes of it. For other speech it proves no more than one take does."""
    frames, known, wanted = speech.frames, version.record.frames, model.rule.wanted_enrolment
    if frames < SEGMENT_FRAMES and SLIGHT_SHARE * frames < known:
        return True
    if version.takes and are_takes:
        wanted = min(known, wanted)
    elif version.takes:
        known //= version.takes
    return passes(model, speech, version.record, _lenient_rate(min(frames, known), wanted))


def belongs(model: Model, person: Person, added: Speaker, are_takes: bool) -> bool:
    """Whether an addition may be theirs: by itself, and with each run of short ones that it ends."""
    run = [added]
    for before in reversed(person.versions):
        if not _may_join(model, joined(model, *run), before, are_takes):
            return False
        if before.change != Change.CHECKED or not before.added or before.added.frames >= model.rule.wanted_enrolment:
            break
        run.insert(0, before.added)
    return True


def find_voice(model: Model, record: Speaker) -> Speaker | None:
    """Someone whose voice this surely is."""
    if same := next((each for each in model.speakers if same_record(each, record)), None):
        return same
    if not model.speakers or not can_be_scored(speech := joined(model, record)):
        return None
    best = model.speakers[decide(model.rule, Scorer(model, model.speakers), speech, SAME_PERSON_GUESTS).best]
    return best if passes(model, speech, best, SAME_PERSON_GUESTS) else None


def with_speech(model: Model, person: Person, speech: Statistics, addition: Version) -> Person:
    """`addition.added` is a record of the speech."""
    earlier = person.present
    recall(model, both := speech.copy(), earlier.record)
    takes = min(addition.takes + earlier.takes, COUNT_LIMIT) if addition.takes and earlier.takes else 0
    record = write_speaker(model, both, "", is_phrase(model, speech, earlier.record, addition.takes > 0))
    return person.with_version(replace(addition, id=earlier.id, takes=takes, record=record))


def with_record(model: Model, person: Person, addition: Version) -> Person | None:
    """None if it is someone else's."""
    assert addition.added
    if addition.change == Change.CHECKED and not belongs(model, person, addition.added, addition.takes > 0):
        return None
    return with_speech(model, person, joined(model, addition.added), addition)
