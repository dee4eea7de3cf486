"""Give a speaker another name. Copies and exports of the model keep the old one."""

import argparse

from locutor.cli.options import add_model, add_name
from locutor.cli.terminal import say
from locutor.device import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_name(parser)
    parser.add_argument("new_name", metavar="NEW_NAME", help="one that nobody else has")


def run(args: argparse.Namespace) -> int:
    recognizer = Recognizer.open(args.model)
    recognizer.rename(args.name, args.new_name)
    recognizer.save()
    say(f"{args.name}: is now called {args.new_name}")
    return 0
