"""Remove a speaker from a model. Copies and exports of the model keep them."""

import argparse

from locutor.cli.files import locked
from locutor.cli.options import add_model
from locutor.cli.terminal import say
from locutor.device import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("name", metavar="NAME", help="an enrolled speaker")


def run(args: argparse.Namespace) -> int:
    with locked(args.model):
        recognizer = Recognizer.open(args.model)
        recognizer.remove(args.name)
        recognizer.save()
    say(f"{args.name}: removed from {args.model}")
    return 0
