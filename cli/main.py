"""Tell who is speaking, offline.

Enrol each person from about 30 s of speech, then identify any clip:

  locutor enroll home.lct alice alice.wav
  locutor identify home.lct clip.wav
"""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from locutor.cli.terminal import complain
from locutor.device.errors import AudioWarning, LocutorError

# Each is a module here with `add_arguments(parser)` and `run(args)`, which returns the exit code.
# Only the one that is called is imported, so that `identify` never waits for the trainer's libraries.
COMMANDS = {
    "train": "train a model on a folder of speakers",
    "train-words": "teach a model spoken commands",
    "enroll": "teach a model a voice",
    "identify": "say who speaks in each file",
    "verify": "check that one person speaks in each file",
    "listen": "say who speaks, live",
    "serve": "tell Home Assistant who speaks, as a Wyoming proxy",
    "undo": "take back a speaker's last enrolment",
    "rename": "give a speaker another name",
    "remove": "remove a speaker from a model",
    "export-speaker": "copy one speaker into a small file",
    "import-speaker": "put such a speaker into a model",
    "info": "show what a model holds and needs",
    "evaluate": "measure a model on labelled clips",
    "export": "write a model for a device: C, Python, the web, Android, TFLite or a flash image",
    "read-store": "add the speakers from a dump of a device's flash to a model",
    "demo": "run the whole pipeline on synthetic voices, or try your own in a browser",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name must not fail for the terminal's encoding
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", AudioWarning)  # once for a file, however often it is read
            warnings.showwarning = lambda message, *_, **__: complain(str(message))
            return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except LocutorError as error:
        complain(str(error))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return 1


def _run(argv: Sequence[str]) -> int:
    name = _overview().parse_args(argv[:1] or ["--help"]).command
    command = import_module(f"locutor.cli.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"locutor {name}", description=command.__doc__)
    command.add_arguments(parser)
    return int(command.run(parser.parse_intermixed_args(argv[1:])))


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "locutor", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


class _Version(argparse.Action):
    """argparse's own action wants the version up front, and finding it would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print("locutor", import_module("importlib.metadata").version("locutor"))
        parser.exit()
