"""Add the speakers who enrolled on a device to its model, from a raw dump of the device's flash store."""

import argparse
from pathlib import Path

from locutor.cli.options import add_model
from locutor.cli.terminal import complain, say
from locutor.device import EnrolmentError, ModelError, Recognizer, Refusal
from locutor.export.store_dump import stored_speakers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("dump", metavar="DUMP", type=Path, help="the bytes of both banks, or of the whole chip")
    parser.add_argument("--force", action="store_true", help="replace MODEL's speakers of the same name")


def run(args: argparse.Namespace) -> int:
    recognizer, problems = Recognizer.open(args.model), []
    try:
        stored, strangers = stored_speakers(args.dump.read_bytes(), recognizer.model)
    except ModelError as error:
        raise ModelError(f"{args.dump}: {error}") from None
    taken = {}
    for speaker in stored:
        try:
            taken[recognizer.import_speaker(speaker.section, force=args.force)] = speaker
        except EnrolmentError as error:
            clash = f"{speaker.name}: {args.model} has another enrolment of this name; --force takes the device's"
            problems.append(clash if error.reason is Refusal.NAME_TAKEN else str(error))
    recognizer.save()

    for name, speaker in taken.items():
        say(f"{name}: now in {args.model}, with {speaker.seconds:.1f} s of speech")
    for problem in problems:
        complain(problem)
    for name in strangers:
        complain(f"{name}: enrolled on another model than {args.model}, and must enrol again")
    if not stored and not strangers:
        say(f"{args.dump}: the store is empty")
    return int(bool(problems or strangers))
