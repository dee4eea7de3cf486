"""Say who speaks, as they speak: on a microphone, in a file, or in PCM on standard input.

Each speaker's turn gets an early answer as soon as a name is sure enough, and a final one when it ends.
"""

import argparse
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.audio import stream
from locutor.audio.microphone import record
from locutor.audio.pipe import piped
from locutor.cli.answers import as_json, as_text
from locutor.cli.options import add_device, add_recognizer, open_recognizer
from locutor.cli.rttm import as_rttm
from locutor.cli.terminal import complain, say
from locutor.device import Event, LocutorError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    parser.add_argument(
        "audio",
        metavar="AUDIO",
        nargs="?",
        help="a file, or - for standard input, which also takes raw 16-bit mono PCM at 16 kHz; default: the microphone",
    )
    add_device(parser)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print a line of JSON for each event")
    forms.add_argument("--rttm", action="store_true", help="print who spoke when, as a line of RTTM for each turn")


def run(args: argparse.Namespace) -> int:
    recognizer = open_recognizer(args)
    events = recognizer.listen(_source(args))
    if args.rttm:
        recording = {None: "microphone", "-": "stdin"}.get(args.audio) or Path(args.audio).stem
        lines = as_rttm(events, recording, recognizer.speakers)
    else:
        lines = (as_json(event, file=args.audio) if args.json else _as_line(event) for event in events)
    for line in lines:
        say(line)
    return 0


def _source(args: argparse.Namespace) -> Iterable[NDArray[np.int16]]:
    if args.audio is None:
        return _announced(record(args.device))
    if args.device:
        raise LocutorError("give either AUDIO or a --device")
    if args.audio == "-":
        return piped(io.BufferedReader(io.FileIO(0, closefd=False)))
    return stream(args.audio)


def _announced(chunks: Iterator[NDArray[np.int16]]) -> Iterator[NDArray[np.int16]]:
    yield next(chunks)
    complain("listening; Ctrl-C stops")
    yield from chunks


def _as_line(event: Event) -> str:
    span = f"{event.start:7.1f} to {event.end:5.1f} s" if event.final else f"{event.start:7.1f} s, so far"
    return f"{span:<18}  {as_text(event)}"
