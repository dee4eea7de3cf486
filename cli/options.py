"""The arguments that several commands share."""

import argparse
from pathlib import Path

from locutor.device import Recognizer


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a .lct file")


def add_runtime(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runtime", choices=["c", "numpy"], help="same answers; default: c, where it is built"
    )


def add_recognizer(parser: argparse.ArgumentParser) -> None:
    """What `open_recognizer` reads."""
    add_model(parser)
    add_runtime(parser)
    parser.add_argument(
        "--guest-rate",
        metavar="P",
        type=share,
        help="the share of guests that may get a name, as 0.01 or 1%%; lower turns more owners away",
    )


def open_recognizer(args: argparse.Namespace) -> Recognizer:
    recognizer = Recognizer.open(args.model, runtime=args.runtime)
    if args.guest_rate is not None:
        recognizer.guest_rate = args.guest_rate
    return recognizer


def share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < value < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a share: write 0.05 or 5%")
    return value
