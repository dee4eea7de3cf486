"""The arguments that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from locutor.device import LocutorError, Model, Recognizer
from locutor.device.recognizer import BUILT_IN_MODELS

if TYPE_CHECKING:
    from locutor.trainer.evaluation import Identifier


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="a .lct file")


def add_model_or_built_in(parser: argparse.ArgumentParser) -> None:
    """What `open_model_or_built_in` takes."""
    summary = f"a .lct file, or with nobody enrolled: {', '.join(BUILT_IN_MODELS)}"
    parser.add_argument("model", metavar="MODEL", type=Path, help=summary)


def add_corpus(parser: argparse.ArgumentParser, label: str) -> None:
    """What `train` and `train-words` both take."""
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        type=Path,
        help=f"a folder with a subfolder for each {label}, a CSV or TSV list, or Kaldi data",
    )
    add("--noise", metavar="DIR", type=Path, help="recorded noise to train against")
    add("--rooms", metavar="DIR", type=Path, help="impulse responses of rooms to train against")
    add("--seed", metavar="N", type=whole_number, default=0, help="on one machine, a seed always gives the same bytes")


def add_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="an enrolled speaker")


def add_base(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="MODEL", help="what a new MODEL starts from: robust (the default), phone, tiny or a file"
    )


def add_runtime(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runtime", choices=["c", "numpy"], help="same answers; default: c, where it is built")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", metavar="D", help="a microphone's number or name; default: the system's")


def add_recognizer(parser: argparse.ArgumentParser) -> None:
    """What `open_recognizer` reads."""
    add_model(parser)
    add_runtime(parser)
    add_guest_rate(parser)


def add_guest_rate(parser: argparse.ArgumentParser) -> None:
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


def open_model_or_built_in(model: Path) -> Recognizer:
    built_in = str(model) in BUILT_IN_MODELS and not model.is_file()
    return Recognizer.new(str(model)) if built_in else Recognizer.open(model)


def open_or_start(model: Path, base: str | None, runtime: str | None = None) -> Recognizer:
    recognizer = Recognizer.open(model, runtime, base=base or "robust")
    if base and not _is_built_on(recognizer.model, base):
        raise LocutorError(f"{model}: exists, and is not built on {base}; leave out --base to add to it")
    return recognizer


def _is_built_on(model: Model, base: str) -> bool:
    """A built-in model's name also stands for those of earlier releases."""
    from locutor.device.migration import refitted_rule_path

    was_built_in = refitted_rule_path(model.identity).exists() or Model.once_built_in(model.identity)
    return bool(was_built_in and model.notes.recipe == base) or Recognizer.new(base).model.identity == model.identity


def open_identifier(args: argparse.Namespace) -> "Identifier":
    """Also takes a .tflite file."""
    if args.model.suffix.lower() != ".tflite":
        return open_recognizer(args)
    if args.runtime or args.guest_rate:
        raise LocutorError(f"{args.model}: --runtime and --guest-rate apply only to a .lct model")
    from locutor.export.tflite.runner import TfliteRecognizer

    return TfliteRecognizer(args.model)


def whole_number(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def share(text: str) -> float:
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < value <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a share: write 0.05 or 5%")
    return value
