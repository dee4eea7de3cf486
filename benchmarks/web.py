"""The web export in Node: its time on 3 s clips beside native C with AVX2, and the owners named at each rate."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import soxr
from arguments import speech_parser
from homes import Decisions, enroll_all, homes_of, labelled, read_voices

from locutor.audio import RATE
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.batch import kernel_sets
from locutor.device.native.engine import NativeEngine
from locutor.export.destination import write_export
from locutor.export.web_project import RUNTIME, web_project

BASES = ("robust", "phone")
ROUNDS = 15


class Node:
    """web.mjs, which holds the clips and answers a line with a line."""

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


def at_rate(clip, rate):
    """As a browser gives it: floats."""
    return clip if rate == RATE else soxr.resample(clip.astype(np.float32) / 32768, RATE, rate, "VHQ")


def native_seconds(engine, clips, rate):
    """The C alone, but for a few calls a clip."""
    resampler, start = ffi.new("locutor_resampler *"), time.process_time()
    for clip in clips:
        if rate != RATE:
            audio = ffi.new("locutor_audio *", (ffi.from_buffer(clip), len(clip), rate, lib.LOCUTOR_FLOAT32))
            clip = np.empty(len(clip), np.int16)
            lib.locutor_resampler_reset(resampler)
            clip = clip[: lib.batch_resample(ffi.from_buffer("int16_t[]", clip), resampler, audio)]
        engine.reset()
        engine.feed(clip)
        engine.end_utterance()
        engine.identify()
    return time.process_time() - start


def compare_speed(node, voices, clips):
    print("| Model | Audio | Native, ms | WebAssembly, ms | Ratio |\n|---|---|---|---|---|")
    for base in BASES:
        model = enroll_all(base, dict(list(voices.items())[:10]))
        engine = NativeEngine(model, kernel_sets().index("avx2"))
        engine.set_speakers(model.speakers)
        node.open(model)
        for rate in (RATE, 48000):
            node.hold(given := [at_rate(clip, rate) for clip in clips], rate)
            rounds = [(native_seconds(engine, given, rate), node.ask("time")) for _ in range(ROUNDS)]
            native, wasm = 1000 * np.min(rounds, axis=0) / len(clips)
            print(f"| `{base}` | {rate / 1000:g} kHz | {native:.2f} | {wasm:.2f} | {wasm / native:.2f} |", flush=True)


def compare_rates(node, voices, clips):
    """People enrol in JavaScript at one rate, and are then heard at that or another."""
    pairs = [(RATE, RATE), (44100, 44100), (48000, 48000), (RATE, 48000)]
    print("\n| Enrolled, heard |", *(f"{a / 1000:g}, {b / 1000:g} kHz |" for a, b in pairs), "\n|---|" + "---|" * 4)
    for base in BASES:
        cells = []
        for enrolled_at, heard_at in pairs:
            node.open(enroll_all(base, {}))
            for name, recordings in voices.items():
                node.hold([at_rate(recording, enrolled_at) for recording in recordings], enrolled_at)
                node.ask("enroll", name)
            node.hold([at_rate(clip, heard_at) for _, clip in clips], heard_at)
            answers = [
                (spoke, members, said)
                for members in homes_of(5, list(voices))
                for (spoke, _), said in zip(clips, node.ask("identify", members), strict=True)
            ]
            cells.append("{0.owners:.1f} / {0.guests:.1f} |".format(Decisions.count(answers)))
        print(f"| `{base}` |", *cells, flush=True)


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("--only", choices=["speed", "rates"])
    args = parser.parse_args()
    voices, clips = read_voices(args.speech / "home/enrol"), labelled(read_voices(args.speech / "home/clean"))
    print(f"The runtime is {RUNTIME.stat().st_size:,} bytes.\n")
    with tempfile.TemporaryDirectory() as scratch:
        write_export(folder := Path(scratch), web_project(enroll_all("tiny", {})), RUNTIME, replace=False)
        node = Node(folder)
        with node.process:
            if args.only != "rates":
                compare_speed(node, voices, [clip for _, clip in clips[::20]])
            if args.only != "speed":
                compare_rates(node, voices, clips)


if __name__ == "__main__":
    main()
