"""Instructions on the Arm processors of phones and Raspberry Pis, with each set of kernels, counted under QEMU."""

import tempfile
from pathlib import Path

from costs import DEMO_VOICES, write_home
from emulation import Build
from traces import count

from benchmarks.common.speech import add_models
from benchmarks.common.tables import Table, model_label
from locutor.device import Recognizer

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
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        homes = [
            write_home(Recognizer.new(base).model, folder / str(n), args.voices, seconds=1.5)
            for n, base in enumerate(args.models)
        ]
        for labels, (target, settings, flags) in CASES.items():
            build = Build(target, folder / f"{target}-{len(settings)}", settings)
            rows.append([*labels, *(f"{cost:,}" for home in homes for cost in count(build, *home, flags).values())])
    headings = [f"{model_label(base)}, a {what}" for base in args.models for what in ("frame", "decision")]
    yield Table("arm-instructions", ["Built for", "Kernels", *headings], rows, labels=2)
