"""What the papers' experiments share: their task, results that outlive an interruption, and intervals."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from locutor.audio import find_clips
from locutor.trainer.corpus import Corpus
from locutor.trainer.label_task import LabelTask, named_rightly
from locutor.trainer.paper import FRONT_END
from locutor.trainer.run import Run

CODEWORDS = 1024
STATICS = np.arange(13)  # the 12 cepstra and the energy


def add_arguments(parser):
    parser.add_argument("--work", type=Path, default="build", help="it resumes from a folder of its name in here")


class Experiment:
    def __init__(self, name, args):
        self.speech, self.work = args.speech, args.work / name
        self.corpus = Corpus.find(self.speech / "paper/train", self.speech / "paper/validation")
        self.test_clips = find_clips(self.speech / "paper/test")

    def tasks(self):
        """The task on validation, for searching, and on the test clips, for reporting."""
        corpora = self.corpus, replace(self.corpus, validation=self.test_clips)
        return [LabelTask.read(corpus, FRONT_END, 100 * len(corpus.speakers), Run()) for corpus in corpora]

    def step(self, name, compute, seed=0):
        """The array that `compute(run)` gives, now or in an earlier run of the benchmark."""
        run = Run(seed, self.work / name / "checkpoints")
        return Run(checkpoints=self.work / name).map(lambda _: compute(run), np.zeros((1, 0)))[0]


def errors_by_speaker(enrolment, trials):
    """In percent, from two tallies."""
    speaker = trials.part.speaker
    return 100 * np.bincount(speaker, ~named_rightly(enrolment, trials)) / np.bincount(speaker)


def with_interval(by_speaker, sign=""):
    """The mean and its 95% interval. The bootstrap draws whole speakers, whose clips fail together."""
    means = np.random.default_rng(0).choice(by_speaker, (10_000, len(by_speaker))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{np.mean(by_speaker):{sign}.2f} ({low:{sign}.1f} to {high:{sign}.1f})"
