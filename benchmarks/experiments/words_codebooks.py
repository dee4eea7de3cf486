"""The GA+LVQ paper's experiment: word error with each codebook designer, on 12 cepstra and one codebook."""

from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import Table
from locutor.device import stages
from locutor.device.front_end import FrontEnd
from locutor.device.twin.words import Viterbi
from locutor.trainer import paper
from locutor.trainer.channel import Channels
from locutor.trainer.codebook import distortion
from locutor.trainer.ga_lvq import CodebookPlan
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.train import label, train_words

SEEDS = 5
PAPER = WordDesign(
    streams=(" ".join(f"c{index}" for index in range(1, 13)),),
    standardised=False,
    states=10,
    passes=8,
    plan=CodebookPlan(max_frames=40_000),
    copies=0,
    mean_share=1,
    look_ahead=200,  # the whole utterance's mean
    filler=None,
)


def measure(design, train, test, seed):
    """The word error in percent, and the distortion, both on `test`."""
    trained = train_words(train, paper.FRONT_END, design, Channels(), Run(seed))
    front_end, streams = FrontEnd(paper.FRONT_END.bands, trained.words.features), trained.streams
    features, errors = [stages.extract(front_end, clip) for _, clip in test], []
    for (word, _), own in zip(test, features, strict=True):
        viterbi = Viterbi(trained.words.vocabulary)
        viterbi.add(label(streams, own))
        errors.append(viterbi.decide()[0] != word)
    frames = stages.weigh(np.concatenate(features), range(12), streams.offset, streams.gain)
    return 100 * np.mean(errors), distortion(streams.codebooks[0], frames)


def run(args):
    train, test = (read_voices(args.speech / "words" / part) for part in ("train", "test"))
    rows = []
    for codewords, method in product((32, 64), ("lvq", "lbg", "ga-lvq")):
        design = replace(PAPER, codewords=codewords, codebook=method)
        errors, distortions = np.transpose([measure(design, train, labelled(test), seed) for seed in range(SEEDS)])
        error = f"{errors.mean():.1f} ± {errors.std(ddof=1) / len(errors) ** 0.5:.1f}"
        rows.append([codewords, method.upper().replace("-", "+"), error, f"{distortions.mean():.0f}"])
    header = [
        "Codewords",
        "Designer",
        "Word error, %, with its standard error over five seeds",
        "Distortion on the test clips",
    ]
    yield Table("words-codebooks", header, rows, labels=2)
