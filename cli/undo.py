"""Take back a speaker's last enrolment, up to eight times. To undo their first removes them."""

import argparse

from locutor.cli.options import add_model, add_name
from locutor.cli.terminal import say
from locutor.device import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_name(parser)


def run(args: argparse.Namespace) -> int:
    recognizer = Recognizer.open(args.model)
    recognizer.undo(args.name)
    recognizer.save()
    if speaker := recognizer.find(args.name):
        say(f"{speaker.name}: back to {speaker.seconds:.1f} s of speech")
    else:
        say(f"{args.name}: removed from {args.model}, since that was their only enrolment")
    return 0
