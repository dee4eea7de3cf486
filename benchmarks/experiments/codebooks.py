"""LVQ, LBG and GA+LVQ compared on distortion, unused codewords and recognition. Needs scikit-learn.

First at the codebook paper's scale, beside k-means; then with the paper recipe's codebook size and effort.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.common.experiment import CODEWORDS, STATICS, Experiment, errors_by_speaker, with_interval
from benchmarks.common.experiment import add_arguments as add_arguments
from benchmarks.common.tables import Table
from benchmarks.common.timing import timed
from locutor.trainer.codebook import distortion, to_int8, unused
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.paper_search import PLANS

FRAMES, FEATURES, SIZE = 391_144, 12, 64
PAPER = CodebookPlan(population=50, epochs=10, rounds=4, generations=10)


def k_means(frames, run):
    """The best of ten runs, each until no label changes, with its centres rounded as the others' are."""
    fitted = KMeans(SIZE, n_init=10, tol=0, max_iter=5000, random_state=run.seed).fit(frames.astype(np.float32))
    print(f"k-means before rounding: {fitted.inertia_ / len(frames):.2f}")
    return to_int8(fitted.cluster_centers_)


def measure(design, frames, test, columns, run):
    """Distortion, unused codewords, processor seconds, then each speaker's error."""
    codebook, seconds = timed(partial(design, run))
    errors = errors_by_speaker(*test.histograms(codebook, columns))
    return np.r_[distortion(codebook, frames), unused(codebook, frames), seconds, errors]


def compare(experiment, designs, frames, test, columns, seeds):
    rows = []
    for name, design in designs.items():
        one = partial(measure, design, frames, test, columns)
        results = np.mean([experiment.step(f"{name}-{len(columns)}-{seed}", one, seed) for seed in seeds], axis=0)
        rows.append([name, f"{results[0]:.2f}", f"{results[1]:g}", f"{results[2]:.1f}", with_interval(results[3:])])
    header = ["Designer", "Distortion", "Unused", "Processor seconds", "Speaker error, %"]
    return Table(f"codebooks-{len(columns)}-features", header, rows)


def designers(frames, size, plan):
    return {
        "LVQ": partial(design_codebook, frames, size, "lvq", plan),
        "LBG": partial(design_codebook, frames, size, "lbg", plan),
        "GA+LVQ": partial(design_codebook, frames, size, "ga-lvq", plan),
        "GA+LVQ, no generations": partial(design_codebook, frames, size, "ga-lvq", replace(plan, generations=0)),
    }


def run(args):
    experiment = Experiment("codebooks", args)
    _, test = experiment.tasks()
    cepstra = STATICS[:FEATURES]
    frames = test.scale.frames(test.enrolment.features[:FRAMES], cepstra)
    designs = designers(frames, SIZE, PAPER) | {"k-means, best of ten": partial(k_means, frames)}
    yield compare(experiment, designs, frames, test, cepstra, seeds=[0])
    frames = test.scale.frames(test.enrolment.features, STATICS)
    yield compare(experiment, designers(frames, CODEWORDS, PLANS["normal"].codebook), frames, test, STATICS, range(3))
