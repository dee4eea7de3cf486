"""Check that one person speaks in each file. Exits with 0 if all match, and with 3 if one does not.

This is not a security check: a recording of a voice passes as that voice.
"""

import argparse
from functools import partial

from locutor.cli.answers import answer_files
from locutor.cli.options import add_name, add_recognizer, open_recognizer

NO_MATCH = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    add_name(parser)
    parser.add_argument("audio", metavar="AUDIO", nargs="+", help="files, folders, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")


def run(args: argparse.Namespace) -> int:
    statuses = answer_files(partial(open_recognizer(args).verify, args.name), args.audio, args.json)
    if "error" in statuses:
        return 1
    return 0 if statuses == {"match"} else NO_MATCH
