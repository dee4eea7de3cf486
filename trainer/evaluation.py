"""How well a model names the speakers of labelled clips. Whoever is not enrolled counts as a guest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from locutor.audio import Clip, stream
from locutor.device import AudioError, Result
from locutor.device.names import find_name
from locutor.trainer.metrics import P_TARGET, Metrics, Scores, naming_metrics, ranking_metrics


class Identifier(Protocol):
    @property
    def speakers(self) -> Sequence[str]: ...

    def identify(self, audio: Iterable[NDArray[np.int16]], /) -> Result: ...


@dataclass(frozen=True)
class Evaluation:
    speakers: Sequence[str]
    clips: Sequence[Clip]
    results: Sequence[Result]
    unreadable: Sequence[str] = ()  # why each clip that is left out could not be read

    @cached_property
    def scores(self) -> Scores:
        """(clips, speakers), and -inf where a clip got no scores."""
        rows = [[result.scores.get(name, -np.inf) for name in self.speakers] for result in self.results]
        return np.array(rows, float).reshape(len(self.clips), len(self.speakers))

    @cached_property
    def truth(self) -> NDArray[np.bool_]:
        """(clips, speakers): whose each clip is. A guest's row is all false."""
        return self._marks([clip.label for clip in self.clips])

    @cached_property
    def answers(self) -> NDArray[np.bool_]:
        """(clips, speakers): the name that each clip was given, if any."""
        return self._marks([result.speaker for result in self.results])

    @cached_property
    def owners(self) -> NDArray[np.bool_]:
        """(clips,): whether an enrolled person speaks."""
        return np.asarray(self.truth.any(1))

    def figures(self) -> dict[str, float | None]:
        """The values of `metrics.FIGURES`, and None for one that these clips cannot measure."""
        return self.metrics().figures()

    def metrics(self, p_target: float = P_TARGET) -> Metrics:
        # In order of name, so that models with the same speakers in any order are resampled alike.
        everyone, numbers = np.unique([*self.speakers, *(clip.label for clip in self.clips)], return_inverse=True)
        enrolled, speakers = np.split(numbers, [len(self.speakers)])
        right, named = np.asarray((self.answers & self.truth).any(1)), np.asarray(self.answers.any(1))
        ranking = ranking_metrics(self.scores, self.truth, speakers, enrolled, len(everyone), p_target)
        return Metrics(len(everyone), ranking | naming_metrics(self.owners, right, named, speakers, len(everyone)))

    def scored_pairs(self) -> Iterator[tuple[str, str, float]]:
        for clip, scores in zip(self.clips, self.scores, strict=True):
            for name, score in zip(self.speakers, scores.tolist(), strict=True):
                yield name, str(clip.path), score

    def _marks(self, names: Sequence[str | None]) -> NDArray[np.bool_]:
        column = {name: i for i, name in enumerate(self.speakers)}
        return np.equal.outer([-1 if n is None else column.get(n, -1) for n in names], range(len(column)))


def evaluate(recognizer: Identifier, clips: Iterable[Clip]) -> Evaluation:
    heard, results, unreadable = [], [], []
    names = recognizer.speakers

    @cache
    def as_enrolled(label: str) -> str:
        return label if (place := find_name(names, label)) is None else names[place]

    for clip in clips:
        try:
            results.append(recognizer.identify(stream(clip.path)))
            heard.append(replace(clip, label=as_enrolled(clip.label)))
        except AudioError as error:
            unreadable.append(str(error))
    return Evaluation(names, heard, results, unreadable)


def percent(outcomes: NDArray[np.bool_] | np.bool_) -> float | None:
    return 100 * float(outcomes.mean()) if outcomes.size else None
