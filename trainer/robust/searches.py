"""GA selection and weighting for `robust` and `tiny`.

Their fitness is flat and noisy, so a search readily finds luck. What it finds replaces its starting point only if
it wins by more than noise in the homes of other speakers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from locutor.device.arrays import Floats
from locutor.trainer.feature_search import SearchPlan, select_features, weight_features
from locutor.trainer.robust.background import Columns
from locutor.trainer.robust.candidates import CANDIDATES, rule_of_thumb_weights, usual_choice, weight_knots
from locutor.trainer.robust.fitness import Evaluator
from locutor.trainer.run import Run
from locutor.trainer.significance import Gain

Weights = NDArray[np.float64]

SECOND_OPINIONS = 4  # Each on a codebook of its own, since codebooks bring much of the noise.


@dataclass(frozen=True)
class Searches:
    judge: Evaluator
    second_judge: Callable[[], Evaluator]  # Made only when needed.
    codewords: int
    run: Run

    def select(self, count: int, plan: SearchPlan) -> Columns:
        evaluator, start = self.judge, usual_choice(count)
        cells = evaluator.cells(start, rule_of_thumb_weights(evaluator.background.scale, start), self.codewords)
        fitness = partial(_selection_fitness, evaluator, cells, self.codewords)
        found = select_features(fitness, len(CANDIDATES), count, plan, self.run, start)
        rivals = [(columns, rule_of_thumb_weights(evaluator.background.scale, columns)) for columns in (start, found)]
        return found if self._holds("selection", *rivals) else start

    def weight(self, columns: Columns, plan: SearchPlan) -> Weights:
        """The genes are a few factors between which all weights follow smoothly: one each would only add noise."""
        evaluator, start = self.judge, rule_of_thumb_weights(self.judge.background.scale, columns)
        knots = weight_knots(columns) * start[:, None]
        cells = evaluator.cells(columns, start, self.codewords)
        fitness = partial(_weighting_fitness, evaluator, cells, self.codewords, columns, knots)
        found = _between(knots, weight_features(fitness, knots.shape[1], plan, self.run, np.ones(knots.shape[1])))
        return found if self._holds("weighting", (columns, start), (columns, found)) else start

    def _holds(self, search: str, start: tuple[Columns, Weights], found: tuple[Columns, Weights]) -> bool:
        judge = self.second_judge()
        gains = self.run.map(partial(_gains, judge, self.codewords, start, found), np.arange(SECOND_OPINIONS)[:, None])
        gain = Gain.of(gains.mean(0), judge.names)
        outcome = "keeping it" if gain.is_real else "keeping the starting point"
        self.run.say(f"Among other speakers, the {search} changes the owners named by {gain}: {outcome}.")
        return gain.is_real


def _between(knots: NDArray[np.float64], factors: NDArray[np.float64]) -> Weights:
    weights: Weights = knots @ factors
    return weights / float(np.sqrt(np.mean(weights**2)))


def _selection_fitness(evaluator: Evaluator, cells: NDArray[np.integer], size: int, columns: Columns) -> float:
    return float(
        evaluator.named(columns, rule_of_thumb_weights(evaluator.background.scale, columns), cells, size).mean()
    )


def _weighting_fitness(
    evaluator: Evaluator,
    cells: NDArray[np.integer],
    size: int,
    columns: Columns,
    knots: NDArray[np.float64],
    factors: Weights,
) -> float:
    return float(evaluator.named(columns, _between(knots, factors), cells, size).mean())


def _gains(
    evaluator: Evaluator,
    size: int,
    start: tuple[Columns, Weights],
    found: tuple[Columns, Weights],
    draw: NDArray[np.intp],
) -> Floats:
    before, after = (
        evaluator.named(*choice, evaluator.cells(*choice, size, draw[0]), size) for choice in (start, found)
    )
    return after - before
