"""How closely the exported TFLite graph follows the C runtime, in homes of five."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common.homes import homes_in_turn
from benchmarks.common.speech import add_models, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table, model_label
from locutor.device import Recognizer
from locutor.export.tflite.runner import TfliteRecognizer
from locutor.export.tflite.signature import to_tflite


def compare(model, clips, path):
    """Each clip is played in its speaker's home and in the next one, as a guest's."""
    same, gaps = [], []
    homes = homes_in_turn(len(model.speakers), 5)
    for members, visitors in zip(homes, homes[1:] + homes[:1], strict=True):
        home = replace(model, speakers=tuple(model.speakers[place] for place in members))
        path.write_bytes(to_tflite(home))
        graph, runtime = TfliteRecognizer(path), Recognizer(home, "c")
        for _, clip in labelled({model.names[place]: clips[model.names[place]] for place in (*members, *visitors)}):
            ours, theirs = graph.identify(clip), runtime.identify(clip)
            same.append((ours.status, ours.speaker) == (theirs.status, theirs.speaker))
            gaps += [abs(ours.scores[name] - theirs.scores[name]) for name in ours.scores.keys() & theirs.scores]
    return f"{100 * np.mean(same):.1f}%", "{:.2f} / {:.2f}".format(*np.percentile(gaps, [50, 99]))


def agreement(bases, speech):
    """For models by their labels."""
    voices, clips = (read_voices(speech / "home" / part) for part in ("enrol", "clean"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "home.tflite")
        rows = [[label, *compare(enroll_all(base, voices), clips, path)] for label, base in bases.items()]
    return Table("tflite", ["Model", "Same decision", "Score gap in bits, median / 99th percentile"], rows)


def add_arguments(parser):
    add_models(parser, "robust", "phone", "tiny")


def run(args):
    yield agreement({model_label(base): base for base in args.models}, args.speech)
