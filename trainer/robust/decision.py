"""Fits a model's rule to speakers whom its directions never saw, scored by the device's own arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from locutor.device import Model
from locutor.device.constants import HOUSEHOLD, SHARES
from locutor.device.slopes import Slopes
from locutor.device.twin.enroll import enroll
from locutor.device.twin.score import Scorer
from locutor.device.twin.statistics import Statistics as DeviceStatistics
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration, quantize_rule
from locutor.trainer.calibration import log_odds_line, margin_for_few, thresholds
from locutor.trainer.robust.directions import Voice
from locutor.trainer.robust.vectors import Statistics

Floats = NDArray[np.float64]

FOLDS, SHUFFLES = 3, 3
MOST_SPEAKERS = 150
TRIES_EACH = 10
ENOUGH_OTHER_RECORDINGS = 100  # Tries, for the odds to rest on them alone.
STEEPEST = 150  # Bits for a cosine of 1.


def clip_gain(frames: ArrayLike) -> Floats:
    """Guests' cosines grow with the length of the clip, and likewise with that of the enrolment."""
    return np.asarray((280 / np.clip(frames, 50, 2000)) ** 0.21)


ENROLMENT_GAIN = (2600 / CURVE_ARGUMENTS.clip(256, 8192)) ** (1 / 8)


def calibrate(
    model: Model,
    voices: Sequence[Voice],
    fit: Callable[[Sequence[Voice]], Slopes],
    settings: Calibration,
    random: Generator,
) -> Calibration:
    """Sets the curves. `settings.noisy_margin` is the whole lead over the others that a noisy room asks for."""
    settings = replace(settings, enrolment_gain=ENROLMENT_GAIN)
    in_quiet = replace(settings, room_margin=-0.99, noisy_margin=0, lone_margin=0, least_enrolment_seconds=0.01)
    model = replace(model, rule=quantize_rule(in_quiet))
    fullest = np.argsort([-voice.recorded.counts.sum() for voice in voices], kind="stable")[:MOST_SPEAKERS]
    count = min(FOLDS, len(fullest) // 2)
    folds = [fold for _ in range(SHUFFLES) for fold in np.array_split(random.permutation(fullest), count)]

    def try_fold(fold: NDArray[np.intp]) -> Floats:
        others = [voice for index, voice in enumerate(voices) if index not in fold]
        return np.hstack([*_trials(replace(model, slopes=fit(others or voices)), [voices[index] for index in fold])])

    scores, same_speaker, same_recording = np.hstack([*map(try_fold, folds)])
    guests, own = scores[same_speaker == 0], scores[same_speaker > same_recording]
    if len(own) < ENOUGH_OTHER_RECORDINGS:
        own = np.r_[own, scores[same_recording == 1]]
    slope, intercept = log_odds_line(own, guests, STEEPEST)
    limits = thresholds(guests, len(fullest)) + margin_for_few(own, guests, len(voices))
    usual_limit = np.interp(np.log2(HOUSEHOLD / settings.guest_rate), np.log2(CURVE_ARGUMENTS), limits)
    return replace(
        settings,
        clip_gain=slope * clip_gain(CURVE_ARGUMENTS),
        clip_offset=intercept,
        threshold=slope * limits + intercept,
        noisy_margin=max(settings.noisy_margin - settings.room_margin - float(usual_limit), 0),
    )


def _trials(model: Model, voices: Sequence[Voice]) -> Iterator[Floats]:
    """For each try, three rows with a column for each speaker: the score, and whether speaker and recording match."""
    heard = DeviceStatistics(model)

    def as_heard(statistics: Statistics, chosen: NDArray[np.intp]) -> DeviceStatistics:
        heard.counts = np.rint(SHARES * statistics.counts[chosen].sum(0)).astype(np.int64)
        heard.sums[:, : statistics.sums.shape[2]] = np.rint(SHARES * statistics.sums[chosen].sum(0))
        heard.frames = int(heard.counts.sum()) // SHARES
        return heard

    enrolments = [np.flatnonzero(voice.recording == 0)[: max(len(voice.recording) - 1, 1)] for voice in voices]
    speakers = [
        enroll(model, as_heard(voice.recorded, used), "", None) for voice, used in zip(voices, enrolments, strict=True)
    ]
    scorer = Scorer(model, [speaker for speaker in speakers if speaker])
    enrolled = np.flatnonzero([speaker is not None for speaker in speakers])  # The rest serve as guests.
    for index, (voice, used) in enumerate(zip(voices, enrolments, strict=True)):
        own = enrolled == index
        for clip in np.arange(len(voice.recording))[-TRIES_EACH:]:
            raw = scorer.raw_scores_q15(as_heard(voice.recorded, clip[None])) / 2**15
            rows = np.array([raw * clip_gain(heard.frames), own, own * (voice.recording[clip] == 0)])
            yield rows[:, ~own] if clip in used and len(voice.recording) > 1 else rows
