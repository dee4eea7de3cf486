"""The figures of an evaluation, each defined once, with every speaker counted any number of times.

Counting each speaker once gives the figure itself. Counting them as often as they were drawn gives a resample of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Numbers = NDArray[np.intp]
Counts = NDArray[np.float64]  # (speakers, resamples)

P_TARGET = 0.01  # the prior at which VoxCeleb's results are given

# Each figure's key and its name for people. All but the detection cost are percentages.
FIGURES = {
    "error": "Identification error",
    "eer": "Equal error rate",
    "min_dcf": "Minimum detection cost",
    "owners_named": "Owners named",
    "owners_misnamed": "Owners given another's name",
    "guests_named": "Guests named",
}
HIGHER_IS_BETTER = {"owners_named"}


@dataclass(frozen=True)
class Metric:
    of: Callable[[Counts], Scores]  # (resamples,), and NaN where the speakers who count cannot measure it
    speakers: int  # how many it rests on


@dataclass(frozen=True)
class Metrics:
    population: int  # speakers are numbered below this
    by_key: Mapping[str, Metric]

    def figures(self) -> dict[str, float | None]:
        """None for a figure that the clips cannot measure."""
        values = {key: metric.of(np.ones((self.population, 1)))[0] for key, metric in self.by_key.items()}
        return {key: None if np.isnan(value) else float(value) for key, value in values.items()}


def share(outcomes: NDArray[np.bool_], speakers: Numbers, population: int) -> Metric:
    """The percentage of clips with some outcome."""
    hits, clips = (np.bincount(those, minlength=population) for those in (speakers[outcomes], speakers))
    return Metric(lambda counts: _ratio(100 * hits @ counts, clips @ counts), int(np.count_nonzero(clips)))


class Detection:
    """Trials, each of a clip's speaker against a speaker who enrolled. Equal scores pass or fail together."""

    def __init__(
        self, scores: Scores, targets: NDArray[np.bool_], speakers: Numbers, enrolled: Numbers, population: int
    ) -> None:
        # The error curve bends only at targets' scores, so each of those has a bin, and so has each gap between them.
        edges = np.unique(scores[targets])
        bins, size = (
            np.searchsorted(edges, scores, "left") + np.searchsorted(edges, scores, "right"),
            2 * len(edges) + 1,
        )
        groups, group = np.unique(bins[~targets] * population + speakers[~targets], return_inverse=True)
        self._targets = _tally(bins[targets], speakers[targets], size, population)
        self._rivals = _tally(group, enrolled[~targets], len(groups), population)
        self._groups = _tally(groups // population, np.arange(len(groups)), size, len(groups))
        self._group_speakers = groups % population
        self._target_speakers = len(np.unique(speakers[targets]))

    def error_rates(self, counts: Counts) -> tuple[Scores, Scores]:
        """The shares of targets missed and of non-targets accepted, as (thresholds, resamples), at rising thresholds.

        A trial counts as often as its speaker was drawn, and a non-target one also as often as the one who enrolled.
        """
        in_bins = self._targets @ counts, self._groups @ (self._rivals @ counts * counts[self._group_speakers])
        own, others = (np.pad(trials.cumsum(0), [(1, 0), (0, 0)]) for trials in in_bins)
        return _ratio(own, own[-1]), 1 - _ratio(others, others[-1])

    def equal_error_rate(self, counts: Counts) -> Scores:
        """The share at which both errors are as common, on straight lines between the curve's points."""
        missed, accepted = self.error_rates(counts)
        excess, resamples = missed - accepted, np.arange(counts.shape[1])
        after = (excess >= 0).argmax(0)
        (low, high), (below, above) = (each[[after - 1, after], resamples] for each in (missed, excess))
        rates: Scores = low + _ratio((low - high) * below, above - below)
        return rates

    def min_dcf(self, counts: Counts, p_target: float) -> Scores:
        """NIST's detection cost at the best threshold, with both errors costing 1, over that of ignoring the speech."""
        missed, accepted = self.error_rates(counts)
        costs: Scores = (p_target * missed + (1 - p_target) * accepted).min(0) / min(p_target, 1 - p_target)
        return costs

    def metrics(self, p_target: float) -> dict[str, Metric]:
        return {
            "eer": Metric(lambda counts: 100 * self.equal_error_rate(counts), self._target_speakers),
            "min_dcf": Metric(lambda counts: self.min_dcf(counts, p_target), self._target_speakers),
        }


def misranked(scores: Scores, truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each owner's clip of (clips, enrolled), whether someone else scores as high as its speaker."""
    rivals = np.where(truth, -np.inf, scores).max(1, initial=-np.inf)
    return np.asarray(scores[truth] <= rivals[truth.any(1)])


def ranking_metrics(
    scores: Scores,
    truth: NDArray[np.bool_],
    speakers: Numbers,
    enrolled: Numbers,
    population: int,
    p_target: float = P_TARGET,
) -> dict[str, Metric]:
    """The figures that need no threshold. `speakers` numbers the rows' speakers, and `enrolled` the columns'."""
    sides = speakers.repeat(len(enrolled)), np.tile(enrolled, len(speakers))
    return {
        "error": share(misranked(scores, truth), speakers[truth.any(1)], population),
        **Detection(scores.ravel(), truth.ravel(), *sides, population).metrics(p_target),
    }


def naming_metrics(
    owners: NDArray[np.bool_], right: NDArray[np.bool_], named: NDArray[np.bool_], speakers: Numbers, population: int
) -> dict[str, Metric]:
    """From whether each clip is an owner's, gets its speaker's name, and gets any name."""
    return {
        "owners_named": share(right[owners], speakers[owners], population),
        "owners_misnamed": share((named & ~right)[owners], speakers[owners], population),
        "guests_named": share(named[~owners], speakers[~owners], population),
    }


def error_rates(own: Scores, others: Scores) -> tuple[Scores, Scores]:
    """The shares of `own` rejected and of `others` accepted, as the threshold rises."""
    missed, accepted = _pooled(own, others).error_rates(np.ones((1, 1)))
    return missed[:, 0], accepted[:, 0]


def equal_error_rate(own: Scores, others: Scores) -> float:
    """The share at which as many true scores are rejected as false ones accepted."""
    return float(_pooled(own, others).equal_error_rate(np.ones((1, 1)))[0])


def as_text(key: str, value: float, sign: str = "") -> str:
    return {"min_dcf": f"{value:{sign}.3f}", "eer": f"{value:{sign}.2f}%"}.get(key, f"{value:{sign}.1f}%")


def _pooled(own: Scores, others: Scores) -> Detection:
    scores = np.r_[own, others]
    one_speaker = np.zeros(len(scores), np.intp)
    return Detection(scores, np.arange(len(scores)) < len(own), one_speaker, one_speaker, 1)


def _tally(rows: Numbers, columns: Numbers, *shape: int) -> Any:
    """A sparse matrix of how often each pair occurs, with which one product sums the trials of many resamples."""
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _ratio(part: NDArray[Any], whole: NDArray[Any]) -> Scores:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(part / whole)
