"""Try a model of any recipe on a corpus's validation speech, through the device's own runtime."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.audio import RATE, Clip
from locutor.device import Model, Recognizer, Result
from locutor.device.errors import EnrolmentError, LocutorError
from locutor.device.stages import extract
from locutor.trainer.corpus import Corpus, Samples
from locutor.trainer.evaluation import Evaluation, evaluate
from locutor.trainer.run import Run, on_all_cores

Clipper = Callable[[list[Samples]], list[Samples]]

SPEAKERS, REPORTED_SPEAKERS = 64, 200
SECONDS_EACH = 100
CLIPS_EACH = 4
LONG_CLIP_UTTERANCES = 6
ENROLMENT_UTTERANCES = (2, 5, None)


@dataclass(frozen=True)
class Trials:
    """Clips of about one length against speakers with about one amount of enrolment."""

    scores: NDArray[np.float64]  # (clips, speakers)
    own: NDArray[np.bool_]  # (clips, speakers)
    clip_frames: float
    enrolment_frames: float

    def error(self) -> float:
        """The share of enrolled speakers' clips on which someone else scores at least as high."""
        rivals = np.where(self.own, -np.inf, self.scores).max(axis=1)
        return float(np.mean(self.scores[self.own] <= rivals[self.own.any(axis=1)]))


def short_trials(model: Model, corpus: Corpus, run: Run) -> Trials:
    """Clips of a second, on which models err often enough to be told apart."""

    def seconds(utterances: list[Samples]) -> list[Samples]:
        return [part[:RATE] for samples in utterances[: 2 * CLIPS_EACH] for part in np.array_split(samples, 3)]

    return _try(model, corpus, [None], [seconds], run)[0]


def trials_of_every_length(model: Model, corpus: Corpus, run: Run) -> list[Trials]:
    """Clips from half a second to twenty seconds, against short and long enrolments."""
    clippers: list[Clipper] = [
        lambda utterances: [_middle(samples, RATE // 2) for samples in utterances[:CLIPS_EACH]],
        lambda utterances: [_middle(samples, RATE * 5 // 4) for samples in utterances[:CLIPS_EACH]],
        lambda utterances: utterances[:CLIPS_EACH],
        lambda utterances: [np.concatenate(utterances[:LONG_CLIP_UTTERANCES])] if utterances else [],
    ]
    return _try(model, corpus, ENROLMENT_UTTERANCES, clippers, run)


def validate(model: Model, corpus: Corpus, run: Run) -> Evaluation:
    """For a report. Speakers enrol afresh, since those in a trained model have heard the held-out speech too."""
    if corpus.validation and model.speakers:
        return evaluate(Recognizer(model), corpus.validation)
    names = corpus.some_speakers(REPORTED_SPEAKERS, run)
    (home,) = _homes(model, corpus, names, [None], run)
    clips, results = [], []
    for name in names:
        for number, samples in enumerate(corpus.voice(name, SECONDS_EACH, run).validation, 1):
            clips.append(Clip(name, "", Path(f"{name}, held-out utterance {number}")))
            results.append(home.identify(samples))
    return Evaluation(home.speakers, clips, results)


@dataclass(frozen=True)
class _Heard:
    name: str
    clipper: int
    frames: int
    results: list[Result]  # one for each size of enrolment


def _homes(
    model: Model, corpus: Corpus, names: Sequence[str], sizes: Sequence[int | None], run: Run
) -> list[Recognizer]:
    """For each size, everyone enrolled with that many utterances."""
    homes = [Recognizer.new(model) for _ in sizes]
    for name in names:
        enrolment = corpus.voice(name, SECONDS_EACH, run).enrolment
        for home, size in zip(homes, sizes, strict=True):
            with suppress(EnrolmentError):  # someone with too little speech still serves as a guest
                home.enroll(name, *enrolment[:size], force=True)
    return homes


def _try(
    model: Model, corpus: Corpus, sizes: Sequence[int | None], clippers: Sequence[Clipper], run: Run
) -> list[Trials]:
    names = corpus.some_speakers(SPEAKERS, run)
    homes = _homes(model, corpus, names, sizes, run)

    def hear(name: str) -> list[_Heard]:
        validation = corpus.voice(name, SECONDS_EACH, run).validation
        return [
            _Heard(name, index, frames, [home.identify(clip) for home in homes])
            for index, clipper in enumerate(clippers)
            for clip in clipper(validation)
            if (frames := len(extract(model.front_end, clip)))
        ]

    heard = [clip for clips in on_all_cores(hear, names) for clip in clips]
    table = []
    for size, home in enumerate(homes):
        for index in range(len(clippers)):
            clips = [clip for clip in heard if clip.clipper == index]
            own = np.array([[clip.name == name for name in home.speakers] for clip in clips], bool)
            if own.any() and not own.all():
                scores = np.array([list(clip.results[size].scores.values()) for clip in clips])
                enrolled = np.median([speaker.frames for speaker in home.model.speakers])
                table.append(Trials(scores, own, float(np.median([clip.frames for clip in clips])), float(enrolled)))
    if not table:
        raise too_little_speech(corpus)
    return table


def too_little_speech(corpus: Corpus) -> LocutorError:
    return LocutorError(f"{corpus.folder}: too little speech to train on: two speakers need about 10 s each")


def _middle(samples: Samples, length: int) -> Samples:
    return samples[max(len(samples) - length, 0) // 2 :][:length]
