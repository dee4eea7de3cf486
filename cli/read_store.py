"""Add the speakers who enrolled on a device to its model, from a raw dump of the device's flash store."""

import argparse
from pathlib import Path

from locutor.cli.options import add_model
from locutor.cli.terminal import complain, say
from locutor.device import EnrolmentError, ModelError, Recognizer, Refusal
from locutor.export.store_dump import Stored, read_store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("dump", metavar="DUMP", type=Path, help="the bytes of both banks, or of the whole chip")
    parser.add_argument("--force", action="store_true", help="replace or remove MODEL's speakers as the device has")


def run(args: argparse.Namespace) -> int:
    recognizer = Recognizer.open(args.model)
    try:
        stored = read_store(args.dump.read_bytes(), recognizer.model)
    except ModelError as error:
        raise ModelError(f"{args.dump}: {error}") from None
    changes, problems = [], list(stored.problems)
    enrolled_anew = {speaker.name for speaker in stored.speakers}
    for name in stored.removed:
        if name in enrolled_anew or name not in recognizer.speakers:
            continue
        if args.force:
            recognizer.remove(name)
            changes.append(f"{name}: removed from {args.model}")
        else:
            problems.append(f"{name}: was removed on the device; --force removes them from {args.model} too")
    for speaker in stored.speakers:
        try:
            name = recognizer.import_speaker(speaker.section, force=args.force and bool(recognizer.find(speaker.name)))
            changes.append(f"{name}: now in {args.model}, with {speaker.seconds:.1f} s of speech")
        except EnrolmentError as error:
            clash = f"{speaker.name}: {args.model} has another enrolment of this name; --force takes the device's"
            problems.append(clash if error.reason is Refusal.NAME_TAKEN else str(error))
    recognizer.save()

    for change in changes:
        say(change)
    for line in (*stored.notes, *problems):
        complain(f"{args.dump}: {line}")
    if stored == Stored(notes=stored.notes):
        say(f"{args.dump}: the store is empty")
    return int(bool(problems))
