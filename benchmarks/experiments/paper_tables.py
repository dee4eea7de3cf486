"""Tables 1 to 4 of the selection paper, with random and greedy controls.

The searches start at random or from no weighting, and see only the training and validation clips. Every figure
is a test error in percent, averaged over three codebooks.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.common.experiment import CODEWORDS, STATICS, Experiment, errors_by_speaker, with_interval
from benchmarks.common.experiment import add_arguments as add_arguments
from benchmarks.common.tables import Table
from locutor.device.stages import label
from locutor.export.summary import feature_names
from locutor.trainer import paper_search
from locutor.trainer.feature_search import SearchPlan, select_features
from locutor.trainer.ga_lvq import design_codebook
from locutor.trainer.label_task import Histograms
from locutor.trainer.paper import FRONT_END
from locutor.trainer.run import Run

NAMES = np.array(feature_names(FRONT_END))
PLAN = replace(paper_search.PLANS["normal"], weighting=SearchPlan(20, 15, averaged=True))
SELECTION = SearchPlan(40, 25, mutation=0.05)
RANDOM_SUBSETS = 5
# The paper's own errors on Albayzin, without weights.
PAPER = {13: 5.45, 12: 5.39, 10: 6.25, 8: 9.13, 6: 16.23, 4: 30.94, 2: 73.16}


def histograms(task, codebook, frames):
    parts = zip((task.enrolment, task.validation), frames, strict=True)
    return [Histograms.of(part, label(codebook, rows), CODEWORDS) for part, rows in parts]


def errors(task, frames, seeds=range(3)):
    codebooks = [design_codebook(frames[0], CODEWORDS, "lvq", PLAN.codebook, Run(seed)) for seed in seeds]
    return np.mean([errors_by_speaker(*histograms(task, codebook, frames)) for codebook in codebooks], axis=0)


def weighted(task, columns, weights=1):
    return [task.scale.frames(part.features, columns, weights) for part in (task.enrolment, task.validation)]


def greedy_order(fitness, run):
    """Forward selection: each step adds the feature that helps most."""
    chosen = []
    while len(chosen) < max(PAPER):
        subsets = np.array([[*chosen, new] for new in range(len(NAMES)) if new not in chosen])
        chosen = list(subsets[run.map(fitness, subsets).argmax()])
    return chosen


def run(args):
    experiment = Experiment("paper_tables", args)
    step, (task, test) = experiment.step, experiment.tasks()
    fitness = paper_search.selection_fitness(task, CODEWORDS, PLAN, Run())

    def measured(name, columns, weights=1):
        return step(f"error-{name}", lambda _: errors(test, weighted(test, columns, weights)))

    def at_random(count, run):
        subsets = [run.random(f"{count}-{n}").permutation(len(NAMES))[:count] for n in range(RANDOM_SUBSETS)]
        return np.mean([errors(test, weighted(test, subset), [0]) for subset in subsets], axis=0)

    greedy = step("greedy", partial(greedy_order, fitness))
    subsets, rows = {}, []
    for count, theirs in PAPER.items():
        subsets[count] = step(f"select-{count}", partial(select_features, fitness, len(NAMES), count, SELECTION))
        ours, rival = measured(count, subsets[count]), measured(f"greedy-{count}", greedy[:count])
        random = step(f"random-{count}", partial(at_random, count))
        figures = (with_interval(ours), with_interval(rival), with_interval(ours - rival, "+"), with_interval(random))
        rows.append([count, theirs, *figures, " ".join(NAMES[subsets[count]])])
    yield Table("selection", ["K", "Paper", "GA", "Greedy", "GA less greedy", "Random", "The GA's features"], rows)
    yield f"Greedy order: {' '.join(NAMES[greedy])}"

    weights, rows = {}, []
    subsets = {38: np.arange(len(NAMES)), "12 cepstra": STATICS[:12], "12 cepstra and E": STATICS, **subsets}
    for name, columns in subsets.items():
        weights[name] = step(
            "weights-" + "-".join(map(str, columns)), partial(paper_search.weight, task, columns, CODEWORDS, PLAN)
        )
        plain, better = measured(name, columns), measured(f"weighted-{name}", columns, weights[name])
        rows.append([name, with_interval(plain), with_interval(better), with_interval(better - plain, "+")])
    yield Table("weighting", ["K", "Without weights", "With", "Difference"], rows)
    for name in (38, "12 cepstra and E"):
        scaled = np.rint(240 * weights[name] / weights[name].max()).astype(int)
        yield Table(f"weights-of-{len(scaled)}", ["", *NAMES[subsets[name]]], [["Here", *scaled]])
