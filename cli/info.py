"""Show what a model holds, the flash and RAM that it needs, and which runtime is in use."""

import argparse
import json
import textwrap

from locutor.cli.options import add_model_or_built_in, open_model_or_built_in
from locutor.cli.terminal import say
from locutor.device.runtimes import choose_runtime, kernels_in_use
from locutor.export.summary import summarise, summary_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_or_built_in(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    summary = summarise(open_model_or_built_in(args.model).model)
    summary |= {"runtime": choose_runtime(None), "kernels": kernels_in_use()}
    if args.json:
        say(json.dumps(summary))
        return 0
    runtime = f"C, with the {summary['kernels']} kernels"
    if summary["runtime"] == "numpy":
        runtime = "NumPy, which is slower. For C, install Locutor again with a compiler; pip's --verbose shows errors."
    for heading, value in [("Runtime", runtime), *summary_rows(summary)]:
        for number, line in enumerate(textwrap.wrap(value, 88)):
            say(f"{'' if number else heading:<12}{line}")
    for name, seconds in summary["enrolled_seconds"].items():
        say(f"{seconds:8.1f} s  {name}")
    return 0
