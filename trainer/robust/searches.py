"""GA selection and weighting for `robust` and `tiny`.

Their fitness is flat and noisy, so a search readily finds luck. What it finds replaces its starting point only if
a second evaluator, with other speakers and channels, agrees.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from locutor.trainer.feature_search import SearchPlan, select_features, weight_features
from locutor.trainer.robust.candidates import CANDIDATES, rule_of_thumb_weights, usual_choice, weight_knots
from locutor.trainer.robust.fitness import Columns, Evaluator
from locutor.trainer.run import Run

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
        opinion = partial(_gain, self.second_judge(), self.codewords, start, found)
        gain = float(self.run.map(opinion, np.arange(SECOND_OPINIONS)[:, None]).mean())
        outcome = "keeping it" if gain > 0 else "keeping the starting point"
        self.run.say(f"On a second trial, the {search} changes the fitness by {gain:+.4f}: {outcome}.")
        return gain > 0


def _between(knots: NDArray[np.float64], factors: NDArray[np.float64]) -> Weights:
    weights: Weights = knots @ factors
    return weights / float(np.sqrt(np.mean(weights**2)))


def _selection_fitness(evaluator: Evaluator, cells: NDArray[np.integer], size: int, columns: Columns) -> float:
    return evaluator.fitness(columns, rule_of_thumb_weights(evaluator.background.scale, columns), cells, size)


def _weighting_fitness(
    evaluator: Evaluator,
    cells: NDArray[np.integer],
    size: int,
    columns: Columns,
    knots: NDArray[np.float64],
    factors: Weights,
) -> float:
    return evaluator.fitness(columns, _between(knots, factors), cells, size)


def _gain(
    evaluator: Evaluator,
    size: int,
    start: tuple[Columns, Weights],
    found: tuple[Columns, Weights],
    draw: NDArray[np.intp],
) -> float:
    evaluator = evaluator.on_other_frames(int(draw[0]))
    before, after = (evaluator.fitness(*choice, evaluator.cells(*choice, size), size) for choice in (start, found))
    return after - before
