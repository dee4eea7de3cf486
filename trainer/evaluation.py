"""How well a model names the speakers of labelled clips. Whoever is not enrolled counts as a guest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from locutor.audio import Clip, stream
from locutor.device import AudioError, Result

Scores = NDArray[np.float64]

# Each figure's key and its name for people. All are percentages.
FIGURES = {
    "error": "Identification error",
    "eer": "Equal error rate",
    "owners_named": "Owners named",
    "owners_misnamed": "Owners given another's name",
    "guests_named": "Guests named",
}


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
        """The values of `FIGURES`, and None for one that these clips cannot measure."""
        owners, right = self.owners, self.answers[self.truth]
        own, others = self.scores[self.truth], self.scores[~self.truth]
        rivals = np.where(self.truth, -np.inf, self.scores).max(1, initial=-np.inf)
        return {
            "error": percent(own <= rivals[owners]),
            "eer": 100 * equal_error_rate(own, others) if own.size and others.size else None,
            "owners_named": percent(right),
            "owners_misnamed": percent(self.answers[owners].any(1) & ~right),
            "guests_named": percent(self.answers[~owners].any(1)),
        }

    def _marks(self, names: Sequence[str | None]) -> NDArray[np.bool_]:
        column = {name: i for i, name in enumerate(self.speakers)}
        return np.equal.outer([-1 if n is None else column.get(n, -1) for n in names], range(len(column)))


def evaluate(recognizer: Identifier, clips: Iterable[Clip]) -> Evaluation:
    heard, results, unreadable = [], [], []
    for clip in clips:
        try:
            results.append(recognizer.identify(stream(clip.path)))
            heard.append(clip)
        except AudioError as error:
            unreadable.append(str(error))
    return Evaluation(recognizer.speakers, heard, results, unreadable)


def error_rates(own: Scores, others: Scores) -> tuple[Scores, Scores]:
    """The shares of `own` rejected and of `others` accepted, as the threshold rises through every score."""
    thresholds = np.unique(np.r_[own, others, np.inf])
    rejected = np.searchsorted(np.sort(own), thresholds) / own.size
    return rejected, 1 - np.searchsorted(np.sort(others), thresholds) / others.size


def equal_error_rate(own: Scores, others: Scores) -> float:
    """The share at which as many true scores are rejected as false ones accepted."""
    rejected, accepted = error_rates(own, others)
    closest = np.abs(rejected - accepted).argmin()
    return float(rejected[closest] + accepted[closest]) / 2


def percent(outcomes: NDArray[np.bool_] | np.bool_) -> float | None:
    return 100 * float(outcomes.mean()) if outcomes.size else None
