"""Write a model, with its speakers, in the form that a device takes."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from locutor.cli.options import add_guest_rate, add_model_or_built_in, open_model_or_built_in
from locutor.cli.terminal import say
from locutor.device import LocutorError, Model, ModelError
from locutor.export.android_project import android_project
from locutor.export.c_project import c_project
from locutor.export.chips import CHIPS, UF2_FAMILIES
from locutor.export.destination import write_export
from locutor.export.images import Placement, to_bin, to_hex, to_uf2
from locutor.export.python_project import python_project
from locutor.export.web_project import web_project


def _tflite(model: Model, _: Placement) -> bytes:
    from locutor.export.tflite.signature import to_tflite  # TFLite's schema is slow to import.

    return to_tflite(model)


class Format(NamedTuple):
    make: Callable[[Model, Placement], bytes | Mapping[str, bytes]]  # A file, or a folder's files.
    summary: str
    options: tuple[str, ...] = ()  # The fields of the placement that it reads.


FORMATS = {
    "c": Format(lambda model, _: c_project(model), "a C library, for cc, CMake, Arduino, ESP-IDF and others"),
    "python": Format(lambda model, _: python_project(model), "a folder of Python that needs only NumPy"),
    "web": Format(lambda model, _: web_project(model), "a JavaScript module and a page, for browsers and Node"),
    "android": Format(lambda model, _: android_project(model), "a Gradle library, with Kotlin over the C"),
    "bin": Format(lambda model, at: to_bin(model.to_bytes(), at), "a raw flash image", ("address",)),
    "hex": Format(lambda model, at: to_hex(model.to_bytes(), at), "an Intel HEX image", ("address",)),
    "uf2": Format(lambda model, at: to_uf2(model.to_bytes(), at), "a UF2 image", ("address", "family")),
    "tflite": Format(_tflite, "a TFLite model for phone apps"),
}
TAKE_EMBEDDINGS = "c", "web", "android"  # From the app, as a large model needs.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    summaries = "; ".join(f"{name}: {form.summary}" for name, form in FORMATS.items())
    add_model_or_built_in(parser)
    parser.add_argument("--to", required=True, choices=FORMATS, help=summaries)
    parser.add_argument("-o", "--output", metavar="PATH", required=True, type=Path, help="what to write")
    parser.add_argument("--address", metavar="A", type=address, help="where in flash the model goes, as 0x08040000")
    chips = ", ".join(chip.name for chip in CHIPS)
    parser.add_argument("--family", metavar="CHIP", type=family, help=f"for a UF2 bootloader: {chips} or a number")
    add_guest_rate(parser)
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def address(text: str) -> int:
    return int(text, 0)


def family(text: str) -> int:
    number = UF2_FAMILIES.get(text.lower()) or int(text, 0)
    if not 0 <= number < 2**32:
        raise ValueError(text)
    return number


def run(args: argparse.Namespace) -> int:
    form, placement = FORMATS[args.to], Placement(args.address, args.family)
    for option, value in vars(placement).items():
        if value is not None and option not in form.options:
            raise LocutorError(f"--{option} does not apply to --to {args.to}")
    recognizer = open_model_or_built_in(args.model)
    if args.guest_rate is not None:
        recognizer.guest_rate = args.guest_rate
    model = replace(recognizer.model.without_histories(), encoder_path=Path(recognizer.model.encoder_path).name)
    if model.large and args.to not in TAKE_EMBEDDINGS:
        able = ", ".join(TAKE_EMBEDDINGS)
        raise LocutorError(f"{args.model}: --to {args.to} cannot run a large model's encoder: choose one of {able}")
    try:
        content = form.make(model, placement)
    except ModelError as error:
        raise ModelError(f"{args.model}: {error}") from None
    write_export(args.output, content, source=args.model, replace=args.force)
    say(f"{args.output}: {form.summary}")
    if model.large:
        say(f"  Your app must run {model.encoder_path} and hand in its embeddings: no page or example in it does.")
    if args.to == "tflite" and model.words:
        say("  It names speakers only: the words need the C or Python export.")
    if args.to == "web" and model.speakers:
        say("  Its model.lct holds the enrolled voices, which anyone who can open the page can download.")
    if args.address is not None:
        say(f"  The model takes {args.address:#010x} to {args.address + len(model.to_bytes()) - 1:#010x}.")
    if "family" in form.options and args.family is None:
        say("  It names no --family, and some bootloaders, such as the RP2040's, ignore such a file.")
    return 0
