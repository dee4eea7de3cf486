"""The paper recipe's test error through the C runtime, beside the same models in floats and a control.

The control has no GA: 12 cepstra and the energy, unweighted, and an LBG codebook.
"""

from functools import cache, partial

import numpy as np
from scipy import fft, ndimage, signal

from benchmarks.common.experiment import CODEWORDS, STATICS, Experiment, with_interval
from benchmarks.common.experiment import add_arguments as add_arguments
from benchmarks.common.tables import Table
from benchmarks.common.timing import timed
from locutor.audio import load
from locutor.device import Model, Recognizer, stages
from locutor.device.blocks import from_blocks
from locutor.device.twin.bands import FilterBank
from locutor.device.twin.gate import Gate
from locutor.export.summary import feature_names
from locutor.trainer.evaluation import evaluate
from locutor.trainer.ga_lvq import design_codebook
from locutor.trainer.label_task import SMOOTHING
from locutor.trainer.metrics import misranked
from locutor.trainer.options import Options
from locutor.trainer.paper import FRONT_END, PaperRecipe
from locutor.trainer.run import Run
from locutor.trainer.split import Split
from locutor.trainer.train import enroll_everyone, train

SEEDS = (0, 1, 2)


def control(corpus, run):
    recipe = PaperRecipe(corpus, Options("paper"), run, Split.of(corpus, run))
    frames = recipe.task.scale.frames(recipe.task.enrolment.features, STATICS)
    codebook = design_codebook(frames, CODEWORDS, "lbg", recipe.plan.codebook, run)
    return enroll_everyone(recipe.assemble(STATICS, np.ones(len(STATICS)), codebook), corpus, run)


def kept_frames(samples):
    """Which frames hold sound, and which of those pass the device's gate."""
    settings, levels = FRONT_END.features, FilterBank(FRONT_END.bands).push(samples)
    gate = Gate(settings, settings.gate_before + settings.gate_after)
    return levels.sound, np.r_[gate.step(levels.loudness), gate.step_past_end()][settings.gate_before :]


@cache
def float_candidates(path):
    """The 38 candidates by the textbook, each up to a scale and an offset, on the frames that the device keeps."""
    samples = load(path)
    sound, kept = kept_frames(samples)
    frames = np.lib.stride_tricks.sliding_window_view(np.diff(samples.astype(float), prepend=samples[0]), 400)
    amplitudes = np.abs(fft.rfft(frames[::160][sound] * signal.windows.hamming(400), 512))
    corners, hertz = np.geomspace(760, 8700, 26) - 700, fft.rfftfreq(512, 1 / 16000)
    bands = amplitudes @ np.array([np.interp(hertz, corners[n : n + 3], [0, 1, 0]) for n in range(24)]).T + 1e-3
    cepstra = fft.dct(np.log(bands), norm="ortho")[:, 1:13]
    statics = np.c_[cepstra - cepstra[kept].mean(axis=0), np.log(bands.sum(axis=1))]
    deltas = ndimage.correlate1d(statics, np.arange(-2, 3), axis=0, mode="nearest")
    doubles = ndimage.correlate1d(deltas[:, :12], np.arange(-2, 3), axis=0, mode="nearest")
    return np.c_[statics, deltas, doubles][kept]


def wrong_in_floats(model, enrolment, trials):
    """With the model's selection, weights and codewords, but float features, distances and tables."""
    book, columns = model.codebook, list(map(feature_names(FRONT_END).index, feature_names(model.front_end)))
    fixed = np.concatenate([stages.extract(model.front_end, load(clip.path)) for clip in enrolment])
    fixed = stages.weigh(fixed, range(len(columns)), book.offset, book.gain)
    features = [float_candidates(clip.path)[:, columns] for clip in (*enrolment, *trials)]
    enrolled = np.concatenate(features[: len(enrolment)])
    gain = fixed.std(axis=0) / enrolled.std(axis=0)
    offset = fixed.mean(axis=0) - gain * enrolled.mean(axis=0)
    codewords = from_blocks(book.planes)[:, : len(columns)] / -2
    half_lengths = (codewords**2).sum(axis=1) / 2
    labels = (((x * gain + offset) @ codewords.T - half_lengths).argmax(axis=1) for x in features)
    known, tried = np.split([np.bincount(row, minlength=book.size) for row in labels], [len(enrolment)])
    counts = np.equal.outer(model.names, [clip.label for clip in enrolment]).astype(float) @ known + SMOOTHING
    scores = tried @ np.log(counts / counts.sum(axis=1, keepdims=True)).T
    return np.array(model.names)[scores.argmax(axis=1)] != [clip.label for clip in trials]


def wrong_in_c(model, trials):
    outcome = evaluate(Recognizer(model, "c"), trials)
    return misranked(outcome.scores, outcome.truth)


def run(args):
    experiment = Experiment("paper_accuracy", args)
    corpus, trials = experiment.corpus, experiment.test_clips
    speaker = np.unique([clip.label for clip in trials], return_inverse=True)[1]

    def searched(run):
        model, seconds = timed(partial(train, corpus, Options("paper"), run))
        print(f"Seed {run.seed}: {seconds:.0f} processor seconds:", *feature_names(model.front_end))
        return np.frombuffer(model.to_bytes(), np.uint8)

    models = {
        f"All three searches, seed {seed}": Model.from_bytes(experiment.step(f"seed-{seed}", searched, seed).tobytes())
        for seed in SEEDS
    }
    models["Control without a GA: cepstra and energy, unweighted, LBG"] = control(corpus, Run())
    rows, errors = [], []
    for name, model in models.items():
        errors.append(100 * np.bincount(speaker, wrong_in_c(model, trials)) / np.bincount(speaker))
        rows.append(
            [name, with_interval(errors[-1]), f"{100 * wrong_in_floats(model, corpus.clips, trials).mean():.2f}"]
        )
    yield Table("paper-accuracy", ["Model", "Error in C", "In floats"], rows)
    gain = with_interval(np.mean(errors[:-1], 0) - errors[-1], "+")
    yield f"The searches' mean less the control, in points: {gain}"
