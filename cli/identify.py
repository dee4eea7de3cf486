"""Say who speaks in each file. Exits with 1 if a file could not be read, and else with 0."""

import argparse
import sys

from locutor.cli.answers import answer_files
from locutor.cli.options import add_recognizer, open_identifier
from locutor.cli.terminal import complain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    parser.add_argument("audio", metavar="AUDIO", nargs="+", help="files, folders, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")


def run(args: argparse.Namespace) -> int:
    statuses = answer_files(open_identifier(args).identify, args.audio, args.json)
    if "unknown" in statuses and sys.stderr.isatty() and not args.json:
        complain("if that was someone enrolled, teach it the clip: locutor enroll MODEL NAME CLIP")
    return int("error" in statuses)
