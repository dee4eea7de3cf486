"""Put a speaker from `export-speaker`, or a record that a device wrote, into a model on the same base."""

import argparse
from pathlib import Path

from locutor.cli.options import add_base, add_model, open_or_start
from locutor.cli.terminal import say
from locutor.device import EnrolmentError, LocutorError, ModelError, Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("file", metavar="FILE", type=Path, help="one speaker")
    parser.add_argument("--name", metavar="NAME", help="what to call them; default: the name in FILE")
    parser.add_argument("--force", action="store_true", help="replace someone of that name; `undo` brings them back")
    add_base(parser)


def run(args: argparse.Namespace) -> int:
    recognizer = open_or_start(args.model, args.base)
    try:
        name = recognizer.import_speaker(args.file.read_bytes(), args.name, force=args.force)
    except (EnrolmentError, ModelError) as error:
        taken = isinstance(error, EnrolmentError) and error.reason is Refusal.NAME_TAKEN
        remedy = "; choose another --name, or replace them with --force" if taken else ""
        raise LocutorError(f"{args.file}: {error}{remedy}") from None
    recognizer.save(args.model)
    say(f"{name}: now in {args.model}")
    return 0
