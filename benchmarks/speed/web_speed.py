"""The web export's time on 3 s clips in Node, among ten people, beside native C with AVX2."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common.speech import add_models, at_rate, crowd, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table, model_label
from benchmarks.common.timing import on_each, race, seconds_of
from locutor.audio import RATE
from locutor.device import Model
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.batch import kernel_sets
from locutor.device.native.engine import NativeEngine
from locutor.export.destination import write_export
from locutor.export.web_project import RUNTIME, web_project

ROUNDS = 15


class Node:
    """web_speed.mjs, which holds the clips and answers a line with a line."""

    def __init__(self, folder):
        self.folder = folder
        command = ["node", Path(__file__).with_suffix(".mjs"), folder]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def open(self, model):
        (self.folder / "home.lct").write_bytes(model.to_bytes())
        self.ask("open")

    def hold(self, clips, rate):
        np.concatenate(clips).tofile(self.folder / "clips.raw")
        self.ask("hold", [len(clip) for clip in clips], rate, clips[0].dtype.name)


@contextmanager
def start_node():
    with tempfile.TemporaryDirectory() as scratch:
        write_export(folder := Path(scratch), web_project(Model.built_in("tiny")), RUNTIME, replace=False)
        node = Node(folder)
        with node.process:
            yield node


def identify_natively(engine, resampler, rate, clip):
    """The C alone, but for a few calls."""
    if rate != RATE:
        audio = ffi.new("locutor_audio *", (ffi.from_buffer(clip), len(clip), rate, lib.LOCUTOR_FLOAT32))
        clip = np.empty(len(clip), np.int16)
        lib.locutor_resampler_reset(resampler)
        clip = clip[: lib.batch_resample(ffi.from_buffer("int16_t[]", clip), resampler, audio)]
    engine.reset()
    engine.feed(clip)
    engine.end_utterance()
    engine.identify()


def compare(node, model, clips):
    engine = NativeEngine(model, kernel_sets().index("avx2"))
    engine.set_speakers(model.speakers)
    node.open(model)
    for rate in (RATE, 48000):
        node.hold(given := [at_rate(clip, rate) for clip in clips], rate)
        job = on_each(partial(identify_natively, engine, ffi.new("locutor_resampler *"), rate), given)
        meters = {"native": partial(seconds_of, job), "wasm": partial(node.ask, "time")}
        native, wasm = (1000 * seconds / len(clips) for seconds in race(meters, ROUNDS, lambda meter: meter()).values())
        yield f"{rate / 1000:g} kHz", f"{native:.2f}", f"{wasm:.2f}", f"{wasm / native:.2f}"


def add_arguments(parser):
    add_models(parser, "robust", "phone")


def run(args):
    voices = read_voices(args.speech / "home/enrol")
    clips = [clip for _, clip in labelled(read_voices(args.speech / "home/clean"))[::20]]
    with start_node() as node:
        rows = [
            [model_label(base), *row]
            for base in args.models
            for row in compare(node, crowd(enroll_all(base, voices), 10), clips)
        ]
    yield f"The runtime is {RUNTIME.stat().st_size:,} bytes."
    yield Table("web-speed", ["Model", "Audio", "Native, ms", "WebAssembly, ms", "Ratio"], rows, labels=2)
