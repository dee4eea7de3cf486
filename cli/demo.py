"""Train with all three searches, export, compile the C and identify clips, on voices that ship with Locutor.

The voices are synthetic: they show that everything works, not how well it works on people.
"""

import argparse
import io
import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import soundfile

from locutor.audio import RATE, find_audio, load
from locutor.cli.demo_web import PORT, serve_page
from locutor.cli.main import main
from locutor.cli.terminal import say
from locutor.device import LocutorError

VOICES = Path(__file__).with_name("demo_voices")
CLIPS = "voices/test/*/1.wav"
TRAIN = "train voices/base -o base.lct --effort quick --from-scratch --no-enroll --report training.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="keep the files, in a new or empty folder")
    parser.add_argument("--web", action="store_true", help="serve a page instead, to try your own voice in a browser")
    parser.add_argument("--port", type=int, help=f"of that page, on 127.0.0.1 (default {PORT})")


def run(args: argparse.Namespace) -> int:
    if args.web:
        with _working_in(args.output):
            serve_page(Path.cwd(), PORT if args.port is None else args.port)
        return 0
    if args.port is not None:
        raise LocutorError("--port applies only to --web")
    with _working_in(args.output):
        say("The voices are synthetic, so this shows the steps and not the accuracy.")
        _unpack_voices()
        _locutor(TRAIN)
        _locutor("enroll demo.lct --from voices/train --base base.lct")
        _locutor(f"identify demo.lct {CLIPS}")
        _locutor("evaluate demo.lct voices/test")
        say("So few voices cannot teach a model to keep guests out. The built-in models learnt from thousands.")
        _locutor("export demo.lct --to c -o c")
        _run_exported_c()
    print("\nNow with your own voice, from about 30 s of speech:")
    say("  locutor enroll home.lct NAME speech.wav")
    say("  locutor identify home.lct clip.wav")
    return 0


@contextmanager
def _working_in(folder: Path | None) -> Iterator[None]:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise LocutorError(f"{folder}: is not empty")
    start = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(folder or scratch)
        try:
            yield
        finally:
            os.chdir(start)


def _unpack_voices() -> None:
    """As WAV, which is all that the C example reads."""
    for source in find_audio(VOICES):
        path = Path("voices", source.relative_to(VOICES)).with_suffix(".wav")
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, load(source), RATE)


def _prompt(line: str) -> list[str]:
    """Show a command line, and return its words as a shell would expand them."""
    print(f"\n$ {line}")
    return [
        str(word)
        for pattern in shlex.split(line)
        for word in (sorted(Path().glob(pattern)) if "*" in pattern else [pattern])
    ]


def _locutor(line: str) -> None:
    if main(_prompt(f"locutor {line}")[1:]):
        raise LocutorError("the demo stopped at the error above")


def _run_exported_c() -> None:
    compiler = os.environ.get("CC") or "cc"
    if not shutil.which(shlex.split(compiler)[0]):
        say(f"  There is no C compiler ({compiler}), so the export is not built.")
        return
    if subprocess.call(_prompt(f"{compiler} -O2 c/*.c -o identify")):
        raise LocutorError(f"{compiler} could not build the export")
    program, *clips = _prompt(f"./identify {CLIPS}")
    in_c = subprocess.run([program, *clips], stdout=subprocess.PIPE, check=False).stdout
    with redirect_stdout(io.StringIO()) as in_python:
        main(["identify", "demo.lct", *clips, "--json"])
    if [*map(json.loads, in_c.splitlines())] != [*map(json.loads, in_python.getvalue().splitlines())]:
        raise LocutorError("the exported C program and Python disagree")
    say(in_c.splitlines()[0].decode())
    say(f"... and {len(clips) - 1} more. Every answer and score equals Python's.")
