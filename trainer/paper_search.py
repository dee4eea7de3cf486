"""The selection paper's two searches, on its own task."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from locutor.trainer.codebook import Codebook, lbg, lloyd, to_int8
from locutor.trainer.feature_search import SearchPlan, select_features, weight_features
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.genetic import Fitness
from locutor.trainer.label_task import Histograms, LabelTask, log_posterior, recognition_rate
from locutor.trainer.options import Method
from locutor.trainer.run import Run

Columns = NDArray[np.intp]
Weights = NDArray[np.float64]

REFINING_FRAMES = 64  # for each codeword
REFINING_PASSES = 2
STARTING_EPOCHS = 2


@dataclass(frozen=True)
class Plan:
    selection: SearchPlan
    weighting: SearchPlan
    codebook: CodebookPlan
    seconds: float  # of speech to search on, at most
    # The raw recognition rate as the fitness, random first generations, and an LBG codebook for each candidate.
    to_the_letter: bool = False

    def measure(self, enrolment: Histograms, validation: Histograms) -> float:
        return (recognition_rate if self.to_the_letter else log_posterior)(enrolment, validation)


PLANS = {
    "quick": Plan(SearchPlan(12, 5), SearchPlan(10, 6, averaged=True), CodebookPlan(4, 2, 1, 2, 100_000), 3_000),
    "normal": Plan(SearchPlan(24, 12), SearchPlan(24, 20, averaged=True), CodebookPlan(12, 4, 3, 5, 500_000), 12_800),
    "full": Plan(SearchPlan(), SearchPlan(), CodebookPlan(max_frames=1_000_000), 24_000, to_the_letter=True),
}


def select(task: LabelTask, count: int, size: int, plan: Plan, run: Run) -> Columns:
    candidates = task.enrolment.features.shape[1]
    start = None if plan.to_the_letter else np.arange(count)  # the first candidates are the paper's best
    return select_features(selection_fitness(task, size, plan, run), candidates, count, plan.selection, run, start)


def selection_fitness(task: LabelTask, size: int, plan: Plan, run: Run) -> Fitness:
    """Judges columns with the codebook of all candidates, cut down to them."""
    whole = starting_codebook(task, np.arange(task.enrolment.features.shape[1]), size, plan, run)
    return lambda columns: plan.measure(*task.histograms(whole[:, columns], columns))


def weight(task: LabelTask, columns: Columns, size: int, plan: Plan, run: Run) -> Weights:
    start = None if plan.to_the_letter else np.ones(len(columns))
    fitness = weighting_fitness(task, columns, size, plan, run)
    return weight_features(fitness, len(columns), plan.weighting, run, start)


def weighting_fitness(task: LabelTask, columns: Columns, size: int, plan: Plan, run: Run) -> Fitness:
    """Judges weights with a codebook of their own."""
    features, scale = task.enrolment.features, task.scale
    if plan.to_the_letter:
        return lambda weights: plan.measure(
            *task.histograms(lbg(scale.frames(features, columns, weights), size), columns, weights)
        )
    sample = features[run.random("refining").permutation(len(features))[: REFINING_FRAMES * size]]
    unweighted = starting_codebook(task, columns, size, plan, run)

    def fitness(weights: Weights) -> float:
        codebook = lloyd(to_int8(unweighted * weights), scale.frames(sample, columns, weights), REFINING_PASSES)
        return plan.measure(*task.histograms(codebook, columns, weights))

    return fitness


def starting_codebook(task: LabelTask, columns: Columns, size: int, plan: Plan, run: Run) -> Codebook:
    """A codebook of unweighted features. A few epochs of LVQ match LBG in a tenth of its time."""
    frames = task.scale.frames(task.enrolment.features, columns)
    method: Method = "lbg" if plan.to_the_letter else "lvq"
    return design_codebook(frames, size, method, replace(plan.codebook, epochs=STARTING_EPOCHS), run)
