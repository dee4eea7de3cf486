"""Remove a speaker from a model. Copies and exports of the model keep them."""

import argparse

from locutor.cli.options import add_model, add_name
from locutor.cli.terminal import say
from locutor.device import Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_name(parser)


def run(args: argparse.Namespace) -> int:
    recognizer = Recognizer.open(args.model)
    recognizer.remove(args.name)
    recognizer.save()
    say(f"{args.name}: removed from {args.model}")
    return 0
