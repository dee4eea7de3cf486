"""The codeword search and one selection fitness, beside the same steps on faiss and NumPy. Needs faiss-cpu."""

import faiss
import numpy as np

from benchmarks.common.experiment import CODEWORDS, STATICS, Experiment
from benchmarks.common.experiment import add_arguments as add_arguments
from benchmarks.common.tables import Table
from benchmarks.common.timing import race
from locutor.device.runtimes import kernels_in_use
from locutor.device.stages import label
from locutor.trainer.label_task import SMOOTHING, recognition_rate
from locutor.trainer.paper_search import PLANS, starting_codebook
from locutor.trainer.run import Run

ROUNDS = 5


def faiss_labels(codebook, frames):
    index = faiss.IndexFlatL2(codebook.shape[1])
    index.add(codebook)
    return index.search(frames, 1)[1][:, 0]


def faiss_fitness(task, codebook, standardised):
    counts = []
    for part, frames in zip((task.enrolment, task.validation), standardised, strict=True):
        labels = faiss_labels(codebook[:, STATICS], frames.take(STATICS, axis=1))
        rows = part.speaker if part is task.enrolment else np.arange(len(part.lengths))
        cells = (rows * CODEWORDS).repeat(part.lengths) + labels
        counts.append(
            np.bincount(cells, minlength=(rows[-1] + 1) * CODEWORDS).astype(np.float32).reshape(-1, CODEWORDS)
        )
    known, tried = counts[0] + SMOOTHING, counts[1]
    scores = tried @ np.log(known / known.sum(axis=1, keepdims=True)).T
    return np.mean(scores.argmax(axis=1) == task.validation.speaker)


def compare(ours, theirs):
    """The best seconds of each, after checking that they agree."""
    assert np.mean(ours() == theirs()) > 0.99  # a tie may go either way
    return np.array([*race({"ours": ours, "theirs": theirs}, ROUNDS).values()])


def run(args):
    task, _ = Experiment("training_speed", args).tasks()
    faiss.omp_set_num_threads(1)
    candidates = np.arange(task.enrolment.features.shape[1])
    whole = starting_codebook(task, candidates, CODEWORDS, PLANS["normal"], Run())
    codebook, frames = whole[:, STATICS], task.scale.frames(task.enrolment.features, STATICS)
    floats = codebook.astype(np.float32), frames.astype(np.float32)
    search = compare(lambda: label(codebook, frames), lambda: faiss_labels(*floats)) / len(frames) * 1e9

    parts = [
        task.scale.frames(part.features, candidates).astype(np.float32) for part in (task.enrolment, task.validation)
    ]
    fitness = 1e3 * compare(
        lambda: round(recognition_rate(*task.histograms(whole[:, STATICS], STATICS)), 2),
        lambda: round(faiss_fitness(task, whole.astype(np.float32), parts), 2),
    )
    rows = {"Codeword search, ns a frame": search, "One selection fitness, ms": fitness}
    yield f"faiss uses {faiss.SIMDConfig.get_level_name()}."
    yield Table(
        f"training-speed --kernels {kernels_in_use()}",
        ["Step", "Locutor", f"faiss {faiss.__version__}", "Ratio"],
        [[name, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}"] for name, (ours, theirs) in rows.items()],
    )
