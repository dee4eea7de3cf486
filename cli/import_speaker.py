"""Put a speaker from `export-speaker`, or a record that a device wrote, into a model on the same base."""

import argparse
from pathlib import Path

from locutor.cli.options import add_base, add_model, open_or_start
from locutor.cli.terminal import say
from locutor.device import EnrolmentError, LocutorError, ModelError, Refusal
from locutor.device.constants import MAX_RECORD_WORDS

REMEDIES: dict[Refusal | None, str] = {
    Refusal.NAME_TAKEN: "; choose another --name, or replace them with --force",
    Refusal.VOICE_TAKEN: "; under two names it gets neither, so give --force only if they are two people",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("file", metavar="FILE", type=Path, help="one speaker")
    parser.add_argument("--name", metavar="NAME", help="what to call them; default: the name in FILE")
    parser.add_argument(
        "--force", action="store_true", help="replace someone of that name, or take a voice that is there under another"
    )
    add_base(parser)


def run(args: argparse.Namespace) -> int:
    recognizer = open_or_start(args.model, args.base)
    with args.file.open("rb") as file:
        record = file.read(4 * MAX_RECORD_WORDS + 1)  # more than any record has, so a wrong file is refused at once
    try:
        name = recognizer.import_speaker(record, args.name, force=args.force)
    except (EnrolmentError, ModelError) as error:
        remedy = REMEDIES.get(error.reason, "") if isinstance(error, EnrolmentError) else ""
        raise LocutorError(f"{args.file}: {error}{remedy}") from None
    recognizer.save(args.model)
    say(f"{name}: now in {args.model}")
    return 0
