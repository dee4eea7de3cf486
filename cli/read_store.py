"""Add the speakers who enrolled on a device to its model, from a raw dump of the device's flash store."""

import argparse
from dataclasses import replace
from pathlib import Path

from locutor.cli.files import locked, write_model
from locutor.cli.options import add_model
from locutor.cli.terminal import complain, say
from locutor.device import Model, ModelError
from locutor.export.store_dump import stored_speakers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("dump", metavar="DUMP", type=Path, help="the bytes of both banks, or of the whole chip")
    parser.add_argument("--force", action="store_true", help="replace MODEL's speakers of the same name")


def run(args: argparse.Namespace) -> int:
    with locked(args.model):
        model = Model.load(args.model)
        speakers = dict(zip(model.names, model.speakers, strict=True))
        try:
            stored, strangers = stored_speakers(args.dump.read_bytes(), model)
            taken = {each.name: each for each in stored if args.force or speakers.get(each.name, each) == each}
            merged = replace(model, speakers=tuple((speakers | taken).values()))
        except ModelError as error:
            raise ModelError(f"{args.dump}: {error}") from None
        write_model(args.model, merged)

    clashes = [speaker.name for speaker in stored if speaker.name not in taken]
    for name, speaker in taken.items():
        say(f"{name}: now in {args.model}, with {speaker.seconds:.1f} s of speech")
    for name in clashes:
        complain(f"{name}: {args.model} has another enrolment of this name; --force takes the device's")
    for name in strangers:
        complain(f"{name}: enrolled on another model than {args.model}, and must enrol again")
    if not stored and not strangers:
        say(f"{args.dump}: the store is empty")
    return int(bool(clashes or strangers))
