"""The selection paper's task: name each validation utterance from speakers' frequencies of labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax

from locutor.device.arrays import Samples
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract, label
from locutor.trainer.codebook import Codebook, sum_rows
from locutor.trainer.corpus import Corpus, too_little_speech
from locutor.trainer.run import Run, on_all_cores
from locutor.trainer.scale import Scale
from locutor.trainer.utterances import Utterances

SMOOTHING = 1  # added to each count
TEMPERATURE = 16  # Sounds outlast frames, so a sum over frames overstates the evidence.
SECONDS_EACH = 60  # A corpus too large to search on whole gives up speakers before it gives up this.
LEAST_FRAMES = 30


@dataclass(frozen=True)
class Histograms:
    """How often each label occurs in some utterances."""

    counts: NDArray[np.float32]  # (utterances, codewords)
    part: Utterances

    @classmethod
    def of(cls, part: Utterances, labels: NDArray[Any], size: int) -> "Histograms":
        cells = np.arange(0, len(part.lengths) * size, size).repeat(part.lengths)
        cells += labels
        counts = np.bincount(cells, minlength=len(part.lengths) * size)
        return cls(counts.reshape(-1, size).astype(np.float32), part)

    def tables(self) -> NDArray[np.float32]:
        """log P(label | speaker), as (speakers, codewords)."""
        counts = sum_rows(self.counts, self.part.speaker, self.part.speakers) + SMOOTHING
        tables: NDArray[np.float32] = np.log(counts / counts.sum(axis=1, keepdims=True))
        return tables


@dataclass(frozen=True)
class LabelTask:
    enrolment: Utterances
    validation: Utterances
    scale: Scale

    @classmethod
    def read(cls, corpus: Corpus, front_end: FrontEnd, seconds: float, run: Run) -> "LabelTask":
        """From about `seconds` of the corpus at most."""
        names = corpus.some_speakers(round(seconds / SECONDS_EACH), run)

        def features(utterances: list[Samples]) -> list[NDArray[np.int16]]:
            extracted = (extract(front_end, samples) for samples in utterances)
            return [frames for frames in extracted if len(frames) >= LEAST_FRAMES]

        with run.progress("features", len(names)) as bar:

            def read(name: str) -> tuple[list[NDArray[np.int16]], list[NDArray[np.int16]]]:
                voice = corpus.voice(name, seconds / len(names), run)
                bar.update()
                return features(voice.enrolment), features(voice.validation)

            voices = [voice for voice in on_all_cores(read, names) if voice[0]]
        if len(voices) < 2 or not any(tried for _, tried in voices):
            raise too_little_speech(corpus.folder)
        enrolment, validation = map(Utterances.of, zip(*voices, strict=True))
        return cls(enrolment, validation, Scale.of(enrolment.features))

    def histograms(self, codebook: Codebook, columns: NDArray[np.intp], weights: ArrayLike = 1) -> list[Histograms]:
        """Of the enrolment and of the validation."""
        return [
            Histograms.of(part, label(codebook, self.scale.frames(part.features, columns, weights)), len(codebook))
            for part in (self.enrolment, self.validation)
        ]


def named_rightly(enrolment: Histograms, trials: Histograms) -> NDArray[np.bool_]:
    right: NDArray[np.bool_] = (trials.counts @ enrolment.tables().T).argmax(axis=1) == trials.part.speaker
    return right


def recognition_rate(enrolment: Histograms, validation: Histograms) -> float:
    """The paper's fitness. It moves in steps of one utterance, so a search chases its noise."""
    return float(named_rightly(enrolment, validation).mean())


def log_posterior(enrolment: Histograms, validation: Histograms) -> float:
    """The mean log probability of the right speaker, with each part tried against the other's tables."""
    right = []
    for known, trials in ((enrolment, validation), (validation, enrolment)):
        posteriors = log_softmax(trials.counts @ known.tables().T / TEMPERATURE, axis=1)
        answerable = np.flatnonzero(np.isin(trials.part.speaker, known.part.speaker))
        right.append(posteriors[answerable, trials.part.speaker[answerable]])
    return float(np.concatenate(right).mean(dtype=np.float64))
