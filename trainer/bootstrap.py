"""How far figures would move with other speakers. One person's clips fail together, so speakers are resampled."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from locutor.trainer.metrics import FIGURES, HIGHER_IS_BETTER, Metrics, Scores, as_text

LEVEL = 0.95
RESAMPLES = 1000
AT_ONCE = 20  # resamples, which bounds the memory
LEAST_SPEAKERS = 5  # of fewer, resamples say nothing about other people


@dataclass(frozen=True)
class Estimate:
    value: float | None  # None where the clips cannot measure it
    interval: tuple[float, float] | None  # None also where too few speakers do

    def text(self, key: str, sign: str = "") -> str:
        return "not measured" if self.value is None else as_text(key, self.value, sign)

    def interval_text(self, key: str, sign: str = "") -> str:
        return " to ".join(as_text(key, end, sign) for end in self.interval or ()).replace("% ", " ")


@dataclass(frozen=True)
class Comparison:
    name: str  # of the other model
    theirs: dict[str, Estimate]
    differences: dict[str, Estimate]  # ours less theirs

    def verdict(self, key: str) -> str:
        """About our model."""
        if (interval := self.differences[key].interval) is None:
            return "too few speakers"
        if interval[0] <= 0 <= interval[1]:
            return "within noise"
        return "better" if (interval[0] > 0) == (key in HIGHER_IS_BETTER) else "worse"

    def table(self, name: str, ours: Mapping[str, Estimate]) -> list[list[str]]:
        """A heading, and a row for each of our figures that was measured."""
        rows = [["", name, self.name, "Difference", "Its interval", "Verdict"]]
        for key, estimate in ours.items():
            if estimate.value is not None:
                difference = self.differences[key]
                texts = [estimate.text(key), self.theirs[key].text(key), difference.text(key, "+")]
                rows.append([FIGURES[key], *texts, difference.interval_text(key, "+"), self.verdict(key)])
        return rows


class Bootstrap:
    """The draws depend only on the number of speakers, so two models on the same clips are paired."""

    def __init__(self, metrics: Metrics) -> None:
        size, random = metrics.population, np.random.default_rng(0)
        self._speakers = {key: metric.speakers for key, metric in metrics.by_key.items()}
        self._values = metrics.figures()
        parts: dict[str, list[Scores]] = {key: [] for key, count in self._speakers.items() if count >= LEAST_SPEAKERS}
        for _ in range(RESAMPLES // AT_ONCE if parts else 0):
            counts = random.multinomial(size, np.full(size, 1 / size), AT_ONCE).T.astype(float, order="C")
            for key in parts:
                parts[key].append(metrics.by_key[key].of(counts))
        self._resamples = {key: np.concatenate(parts.get(key, [np.zeros(0)])) for key in self._values}

    def estimates(self) -> dict[str, Estimate]:
        return {key: self._estimate(key, value, self._resamples[key]) for key, value in self._values.items()}

    def compare(self, name: str, other: "Bootstrap") -> Comparison:
        differences = {}
        for key, ours in self._values.items():
            theirs = other._values[key]
            value = None if ours is None or theirs is None else ours - theirs
            differences[key] = self._estimate(key, value, self._resamples[key] - other._resamples[key])
        return Comparison(name, other.estimates(), differences)

    def _estimate(self, key: str, value: float | None, resamples: Scores) -> Estimate:
        """Plain percentiles are too close for few speakers, so they are moved out as Student's t would be."""
        if value is None or np.isnan(resamples).all():
            return Estimate(value, None)
        from scipy.special import ndtr, stdtrit

        count = self._speakers[key]
        tail = ndtr(math.sqrt(count / (count - 1)) * stdtrit(count - 1, (1 - LEVEL) / 2))
        low, high = np.nanquantile(resamples, [tail, 1 - tail]).round(9).tolist()
        return Estimate(value, (low, high))
