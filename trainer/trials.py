"""Try a model of any recipe on a corpus's validation speech, through the device's own runtime."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from locutor.audio import RATE, Clip
from locutor.device import Model, Recognizer
from locutor.device.arrays import Samples
from locutor.device.errors import EnrolmentError
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.evaluation import Evaluation, evaluate
from locutor.trainer.run import Run

SPEAKERS, REPORTED_SPEAKERS = 64, 200
SECONDS_EACH = 100
UTTERANCES_EACH = 8


def short_error(model: Model, corpus: Corpus, run: Run) -> float:
    """The identification error on clips of a second, on which models err often enough to be told apart."""

    def seconds(utterances: list[Samples]) -> list[Samples]:
        return [part[:RATE] for samples in utterances[:UTTERANCES_EACH] for part in np.array_split(samples, 3)]

    percent = _try(model, corpus, corpus.some_speakers(SPEAKERS, run), seconds, run).figures()["error"]
    if percent is None:
        raise too_little_speech(corpus.folder)
    return percent / 100


def validate(model: Model, corpus: Corpus, run: Run) -> Evaluation:
    """For a report. Speakers enrol afresh, since those in a trained model have heard the held-out speech too."""
    if corpus.validation and model.speakers:
        return evaluate(Recognizer(model), corpus.validation)
    return _try(model, corpus, corpus.some_speakers(REPORTED_SPEAKERS, run), list, run)


def _try(
    model: Model, corpus: Corpus, names: Sequence[str], clipper: Callable[[list[Samples]], list[Samples]], run: Run
) -> Evaluation:
    home, clips, results = Recognizer.new(model), [], []
    for name in names:
        with suppress(EnrolmentError):  # someone with too little speech still serves as a guest
            home.enroll(name, *corpus.voice(name, SECONDS_EACH, run).enrolment, force=True)
    for name in names:
        for number, samples in enumerate(clipper(corpus.voice(name, SECONDS_EACH, run).validation), 1):
            clips.append(Clip(name, "", Path(f"{name}, held-out utterance {number}")))
            results.append(home.identify(samples))
    return Evaluation(home.speakers, clips, results)
