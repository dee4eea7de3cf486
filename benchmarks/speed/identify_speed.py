"""Identification through the Python API beside librosa's MFCC alone and Resemblyzer, on one core."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common.speech import add_models, crowd, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table
from benchmarks.common.timing import on_each, race, seconds_of
from benchmarks.peers import make_peer, to_floats
from benchmarks.peers.mfcc import librosa_mfcc
from locutor.audio import RATE
from locutor.device import Recognizer
from locutor.device.runtimes import kernels_in_use


def add_arguments(parser):
    add_models(parser, "robust", "tiny")


def best_of_two(job):
    """In a row. During the others' turns a virtual machine may take back librosa's memory, which doubles its time."""
    return min(seconds_of(job), seconds_of(job))


def run(args):
    voices = read_voices(args.speech / "home/enrol")
    speech = np.concatenate([clip for _, clip in labelled(read_voices(args.speech / "home/clean"))])
    encoder = make_peer("resemblyzer", args.speech)
    embeddings = np.array([encoder.enroll(clips[:1]) for clips in voices.values()])
    models, rows = {Path(base).stem: enroll_all(base, voices) for base in args.models}, []

    for seconds, speakers in [(1, 1), (3, 10), (3.55, 10), (3, 1000), (600, 10)]:
        length = round(seconds * RATE)
        clips = [speech[n * length :][:length] for n in range(1 if seconds > 60 else 20)]
        rivals = {"librosa": on_each(librosa_mfcc, map(to_floats, clips))}
        if seconds < 60:
            enrolled = np.resize(embeddings, (speakers, embeddings.shape[1]))
            rivals["resemblyzer"] = on_each(partial(encoder.scores, enrolled), clips)
        for name, model in models.items():
            for runtime in ("c", "numpy"):
                rivals[f"{name}, {runtime}"] = on_each(Recognizer(crowd(model, speakers), runtime).identify, clips)
        best = race(rivals, rounds=5, cost=best_of_two)
        mfcc, network = best.pop("librosa"), best.pop("resemblyzer", None)
        for name, ours in best.items():
            ratios = f"{seconds * len(clips) / ours:,.0f}", f"{mfcc / ours:.2f}"
            rows.append([f"{seconds} s", speakers, name, *ratios, f"{network / ours:.3g}" if network else ""])
    header = ["Audio", "Speakers", "Recogniser", "Times real time", "Times librosa's MFCC", "Times Resemblyzer"]
    yield Table(f"identify-speed --kernels {kernels_in_use()}", header, rows, labels=3)
