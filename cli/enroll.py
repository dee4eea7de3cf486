"""Teach a model a voice, from about 30 s of speech. For a name that it knows, this adds to what it has."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.audio import Source, stream
from locutor.audio.folders import SUFFIXES, find_paths
from locutor.cli.files import audio_files, locked
from locutor.cli.options import add_base, add_device, add_model, add_runtime, open_or_start
from locutor.cli.terminal import complain, say
from locutor.device import Enrolment
from locutor.device.errors import AudioError, EnrolmentError, LocutorError

Utterance = Iterable[NDArray[np.int16]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("name", metavar="NAME", nargs="?", help="who is speaking")
    parser.add_argument("audio", metavar="AUDIO", nargs="*", help="files, folders, or - for standard input")
    parser.add_argument(
        "--from", dest="data", metavar="DATA", type=Path, help="a folder with a subfolder for each speaker, or a list"
    )
    parser.add_argument("--mic", action="store_true", help="record NAME at the microphone, with guidance")
    add_device(parser)
    add_base(parser)
    add_runtime(parser)


def run(args: argparse.Namespace) -> int:
    failures: list[str] = []

    def fail(source: str, error: LocutorError) -> None:
        failures.append(source)
        complain(str(error))

    def read(path: str | Source) -> Iterator[NDArray[np.int16]]:
        try:
            yield from stream(path)
        except AudioError as error:
            fail(str(path), error)

    voices: Mapping[str, Iterable[Utterance]]
    if args.mic or args.device:
        voices = {args.name: [[_record(args)]]}
    else:
        voices = {name: map(read, paths) for name, paths in _voices(args, fail).items()}
    with locked(args.model):
        recognizer = open_or_start(args.model, args.base, args.runtime)
        news: list[str] = []
        for name, utterances in voices.items():
            before = len(recognizer.speakers)
            try:
                enrolment = recognizer.enroll(name, *utterances)
            except EnrolmentError as error:
                fail(name, error)
            else:
                news += _describe(name, enrolment, is_new=len(recognizer.speakers) > before)
        if news:
            recognizer.save(args.model)
    for line in news:  # only once it is safe on disk
        say(line)
    return int(bool(failures))


def _voices(args: argparse.Namespace, fail: Callable[[str, AudioError], None]) -> Mapping[str, Iterable[str | Source]]:
    if args.name and args.name.lower().endswith(SUFFIXES) and Path(args.name).exists():
        raise LocutorError(f"{args.name}: is audio where a name belongs: write MODEL NAME AUDIO")
    if args.audio and not args.data:
        return {args.name: audio_files(args.audio, fail)}
    if args.name is not None or not args.data:
        raise LocutorError("give either a NAME and its AUDIO or --mic, or --from DATA")
    return find_paths(args.data)


def _record(args: argparse.Namespace) -> NDArray[np.int16]:
    from locutor.cli.guide import record_enrolment  # its imports would slow an enrolment from files

    if args.name is None or args.audio or args.data:
        raise LocutorError("the microphone records one NAME, without AUDIO or --from")
    with locked(args.model):  # a bad model or folder is refused before anyone speaks
        recognizer = open_or_start(args.model, args.base, args.runtime)
    return record_enrolment(recognizer, args.name, args.device)


def _describe(name: str, enrolment: Enrolment, is_new: bool) -> Iterator[str]:
    yield f"{name}: {'enrolled from' if is_new else 'now has'} {enrolment.seconds:.1f} s of speech"
    if enrolment.advice:
        yield f"  {enrolment.advice}"
