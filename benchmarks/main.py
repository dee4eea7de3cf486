"""Runs one benchmark, or each of a group with its defaults.

A benchmark is a module of a group, with `run(args)`, which yields tables and remarks, and any `add_arguments(parser)`.
"""

import argparse
import os
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from threadpoolctl import threadpool_limits

from benchmarks import ROOT
from benchmarks.common import published
from benchmarks.common.instruction_sets import hold_to
from benchmarks.common.tables import Table
from locutor.device import LocutorError

GROUPS = {
    group: [module.name.replace("_", "-") for module in iter_modules([str(ROOT / "benchmarks" / group)])]
    for group in ("accuracy", "speed", "experiments")
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}


class Arguments(argparse.Namespace):
    @property
    def speech(self):
        if not self.speech_folder:
            raise LocutorError("this needs real speech: set LOCUTOR_SPEECH, or give --speech")
        return self.speech_folder.resolve()


def prepare(name, words):
    """The benchmark's module, and its parsed arguments."""
    module = import_module(f"benchmarks.{GROUP_OF[name]}.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"python -m benchmarks {name}", description=module.__doc__)
    add = parser.add_argument
    add("--speech", dest="speech_folder", metavar="FOLDER", type=Path, default=os.environ.get("LOCUTOR_SPEECH"))
    add("--write", action="store_true", help="also put the figures into the manual's tables")
    add("--kernels", metavar="SET", help="use this set of kernels, such as avx2, and hold the peers to it")
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    args = parser.parse_intermixed_args(words, Arguments())
    given = {key for key, value in vars(args).items() if value != parser.get_default(key)}
    # Only a choice of models shows in the labels, so other settings would pass for the defaults.
    if args.write and GROUP_OF[name] == "accuracy" and given - {"write", "speech_folder", "models"}:
        parser.error("--write needs the default settings, for which the manual gives its figures")
    return module, args


def run(name, words):
    module, args = prepare(name, words)
    if args.kernels:
        hold_to(args.kernels)
    with threadpool_limits(1):
        for outcome in module.run(args):
            print(outcome, end="\n\n", flush=True)
            if args.write and isinstance(outcome, Table) and (missing := published.renew(outcome)):
                print(f"The manual has no place for: {'; '.join(map(' / '.join, missing))}\n", file=sys.stderr)


def main():
    wrap = textwrap.TextWrapper(subsequent_indent="  ", break_on_hyphens=False).fill
    listing = (wrap(f"{group}: {', '.join(names)}") for group, names in GROUPS.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog="\n".join(listing), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", metavar="NAME", choices=[*GROUPS, *GROUP_OF], help="a benchmark, or a group of them")
    parser.add_argument("words", metavar="...", nargs=argparse.REMAINDER, help="its arguments: see NAME --help")
    args = parser.parse_args(sys.argv[1:] or ["--help"])
    try:
        for name in GROUPS.get(args.name, [args.name]):
            run(name, args.words)
    except ModuleNotFoundError as error:
        sys.exit(f"{args.name} needs {error.name}: `make peers` installs it")
    except LocutorError as error:
        sys.exit(f"{args.name}: {error}")
