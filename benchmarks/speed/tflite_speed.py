"""The exported TFLite graph's size and its time on 3 s clips, beside the C runtime's, with five people enrolled."""

import tempfile
from pathlib import Path

from benchmarks.common.speech import add_models, crowd, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table, model_label
from benchmarks.common.timing import on_each, race
from locutor.device import Recognizer
from locutor.export.tflite.runner import TfliteRecognizer
from locutor.export.tflite.signature import to_tflite


def measure(model, clips, path):
    path.write_bytes(to_tflite(model))
    rivals = {"graph": TfliteRecognizer(path), "c": Recognizer(model, "c")}
    best = race({name: on_each(rival.identify, clips) for name, rival in rivals.items()}, rounds=5)
    kilobytes = (f"{size / 1024:.0f}" for size in (path.stat().st_size, len(model.without_histories().to_bytes())))
    return *kilobytes, f"{1000 * best['graph'] / len(clips):.2f}", f"{best['graph'] / best['c']:.1f}"


def add_arguments(parser):
    add_models(parser, "robust", "phone", "tiny")


def run(args):
    voices = read_voices(args.speech / "home/enrol")
    clips = [clip for _, clip in labelled(read_voices(args.speech / "home/clean"))[::20]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "home.tflite")
        rows = [[model_label(base), *measure(crowd(enroll_all(base, voices), 5), clips, path)] for base in args.models]
    yield Table("tflite-speed", ["Model", "The graph, KB", "The .lct, KB", "A clip, ms", "Times the C's"], rows)
