"""Instructions on the Arm processors of phones and Raspberry Pis, with each set of kernels, counted under QEMU."""

import tempfile
from pathlib import Path

from costs import DEMO_VOICES, write_home
from emulation import Build
from traces import count

from benchmarks.common.speech import add_models
from benchmarks.common.tables import Table, model_label
from locutor.device import Recognizer

HEADINGS = {"frame": "a frame of speech", "clip": "a clip of 1 s"}
PORTABLE = ("CFLAGS=-O2 -DLOCUTOR_PORTABLE",)
# The firmware's target, more of its settings, and QEMU's flags.
CASES = {
    ("AArch64", "NEON"): ("aarch64", (), ""),
    ("AArch64", "Portable"): ("aarch64", PORTABLE, ""),
    ("ARMv7", "NEON"): ("armv7", (), ""),
    ("ARMv7", "Portable"): ("armv7", PORTABLE, ""),
    ("ARMv6", "NEON, found at run time"): ("armv6", (), "-cpu cortex-a7"),
    ("ARMv6", "32-bit SIMD"): ("armv6", (), ""),
    ("ARMv6", "Portable"): ("armv6", PORTABLE, ""),
}


def add_arguments(parser):
    add_models(parser, "robust", "phone")
    parser.add_argument("--voices", type=Path, default=DEMO_VOICES, help="a folder for each of five speakers")


def run(args):
    models = {model_label(base): Recognizer.new(base).model for base in args.models}
    # An encoder works on many frames at once, so its model has no typical frame.
    columns = [(name, what) for name in models for what in HEADINGS if what == "clip" or not models[name].encoder]
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        homes = {name: write_home(models[name], folder / str(n), args.voices, 1) for n, name in enumerate(models)}
        for labels, (target, settings, flags) in CASES.items():
            build = Build(target, folder / f"{target}-{len(settings)}", settings)
            costs = {name: count(build, *home, flags) for name, home in homes.items()}
            rows.append([*labels, *(f"{costs[name][what]:,}" for name, what in columns)])
    header = ["Built for", "Kernels", *(f"{name}, {HEADINGS[what]}" for name, what in columns)]
    yield Table("arm-instructions", header, rows, labels=2)
