"""Copy one speaker into a small file, which `import-speaker` puts into any model on the same base."""

import argparse
from pathlib import Path

from locutor.cli.options import add_model, add_name
from locutor.cli.terminal import say
from locutor.device import Recognizer
from locutor.export.destination import write_export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_name(parser)
    parser.add_argument("-o", "--output", metavar="FILE", required=True, type=Path, help="such as alice.voice")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> int:
    record = Recognizer.open(args.model).export_speaker(args.name)
    write_export(args.output, record, source=args.model, replace=args.force)
    say(f"{args.output}: {args.name}, in {len(record):,} bytes")
    return 0
