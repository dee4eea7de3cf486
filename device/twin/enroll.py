"""Statistics -> a speaker's record."""

from copy import copy
from dataclasses import replace

import numpy as np

from locutor.device.constants import COUNT_LIMIT, LEAST_FREE_SPEECH, OCTAVE, SHARES, TABLE_STEP_BITS
from locutor.device.model import Model
from locutor.device.speakers import Speaker, Tables
from locutor.device.twin.fixed import Ints, clamp, exp2, log2, round_shift
from locutor.device.twin.pool import to_unit_length
from locutor.device.twin.probes import is_non_speech
from locutor.device.twin.statistics import Statistics
from locutor.device.twin.voiceprint import recall_sums, with_slopes


def _log_smoothed_total(settings: Tables, frames: int) -> Ints:
    return log2(frames * SHARES + len(settings.background) * settings.smoothing)


def _recall_counts(settings: Tables, earlier: Speaker) -> Ints:
    log_share = np.minimum((earlier.table.astype(np.int32) << TABLE_STEP_BITS) + settings.background, 0)
    smoothed = round_shift(exp2(_log_smoothed_total(settings, earlier.frames) + log_share + OCTAVE), 1)
    return np.maximum(smoothed - settings.smoothing, 0)


def _table(settings: Tables, counts: Ints, frames: int) -> Ints:
    log_share = log2(counts + settings.smoothing) - _log_smoothed_total(settings, frames)
    return clamp(round_shift(log_share - settings.background, TABLE_STEP_BITS), -127, 127)


def recall(model: Model, statistics: Statistics, speaker: Speaker) -> None:
    """Adds the speech that made a record."""
    statistics.counts = statistics.counts + _recall_counts(model.tables, speaker)
    statistics.frames += speaker.frames
    if model.slopes:
        statistics.sums = recall_sums(model.slopes, statistics.sums, speaker)
    if statistics.pool:
        own, large = np.split(speaker.embedding.astype(np.int64), [statistics.pool.encoder.dimensions])
        statistics.pool = statistics.pool.with_recalled(own, speaker.frames)
        statistics.large = statistics.large + large * speaker.frames


def is_phrase(model: Model, statistics: Statistics, earlier: Speaker | None, are_takes: bool) -> bool:
    """Whether the speech, with any earlier record, is all takes of one phrase, which a guest would say too."""
    frames, had = statistics.frames, earlier.frames if earlier else 0
    may_be_a_take = frames < LEAST_FREE_SPEECH and frames + had < model.rule.wanted_enrolment
    return bool(model.rule.phrase_margin and (not earlier or earlier.phrase) and (are_takes or may_be_a_take))


def write_speaker(model: Model, statistics: Statistics, name: str, phrase: bool = False) -> Speaker:
    counts, sums, frames = statistics.counts, statistics.sums, statistics.frames
    table = _table(model.tables, counts, frames).astype(np.int8)
    no_slopes = np.empty(0, np.int8), np.empty(0, np.uint8), np.empty(0, np.int16)
    speaker = Speaker(model.identity, name, min(frames, COUNT_LIMIT), 0, 0, 0, phrase, 0, table, *no_slopes)
    if statistics.pool:
        speaker = replace(speaker, embedding=np.r_[statistics.pool.embedding(), to_unit_length(statistics.large)])
    return with_slopes(speaker, model.slopes, counts, sums) if model.slopes else speaker


def enroll(model: Model, statistics: Statistics, name: str, earlier: Speaker | None) -> Speaker | None:
    if statistics.frames < (model.rule.least_frames if earlier else model.rule.least_enrolment):
        return None
    if is_non_speech(model, statistics):
        return None
    phrase = is_phrase(model, statistics, earlier, False)
    if earlier:
        recall(model, statistics := copy(statistics), earlier)
    return write_speaker(model, statistics, name, phrase)
