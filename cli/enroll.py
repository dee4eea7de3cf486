"""Teach a model a voice, from about 30 s of speech or five takes of one phrase. A known name gets more speech.

It leaves out other voices, noise, music and audio that it has heard before, or refuses and says why.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.audio import Source, stream
from locutor.audio.folders import SUFFIXES, find_paths
from locutor.cli.files import audio_files, check_writable
from locutor.cli.options import add_base, add_device, add_model, add_runtime, open_or_start
from locutor.cli.terminal import complain, say
from locutor.device import Enrolment, Recognizer, Refusal
from locutor.device.errors import AudioError, EnrolmentError, LocutorError
from locutor.device.names import canonical_name

Utterance = Iterable[NDArray[np.int16]]

OVERRIDABLE = Refusal.NOT_SPEECH, Refusal.OTHER_VOICE, Refusal.SEVERAL_VOICES, Refusal.REPEATED
INVITATION = "To make fewer errors, enrol the same name again on another day, and with any clip that it misjudges."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("name", metavar="NAME", nargs="?", help="who is speaking")
    parser.add_argument("audio", metavar="AUDIO", nargs="*", help="files, folders, or - for standard input")
    parser.add_argument(
        "--from", dest="data", metavar="DATA", type=Path, help="a folder with a subfolder for each speaker, or a list"
    )
    parser.add_argument("--mic", action="store_true", help="record NAME at the microphone, with guidance")
    parser.add_argument("--phrase", action="store_true", help="the same, but NAME says one phrase five times")
    parser.add_argument(
        "--force", action="store_true", help="take all the audio, even if it seems another voice, noise or a repeat"
    )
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

    check_writable(args.model)  # a bad model or folder is refused before anyone speaks
    recognizer = open_or_start(args.model, args.base, args.runtime)
    voices: Mapping[str, Iterable[Utterance]]
    if args.mic or args.phrase or args.device:
        voices = {args.name: [[recording] for recording in _record(recognizer, args)]}
    else:
        voices = {name: map(read, paths) for name, paths in _voices(args, fail).items()}
    news: list[str] = []
    had = len(recognizer.speakers)
    for name, utterances in voices.items():
        is_new = not recognizer.find(name)
        try:
            news += _describe(recognizer.enroll(name, *utterances, force=args.force), is_new)
        except EnrolmentError as error:
            fail(name, EnrolmentError(f"{error}; --force enrols it anyway") if error.reason in OVERRIDABLE else error)
    if news:
        recognizer.save(args.model)
    if news and len(recognizer.speakers) > had:
        news.append(INVITATION)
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


def _record(recognizer: Recognizer, args: argparse.Namespace) -> list[NDArray[np.int16]]:
    from locutor.cli.guide import record_speech, record_takes  # its imports would slow an enrolment from files

    if args.name is None or args.audio or args.data:
        raise LocutorError("the microphone records one NAME, without AUDIO or --from")
    return (record_takes if args.phrase else record_speech)(recognizer, canonical_name(args.name), args.device)


def _describe(enrolment: Enrolment, is_new: bool) -> Iterator[str]:
    yield f"{enrolment.name}: {'enrolled from' if is_new else 'now has'} {enrolment.seconds:.1f} s of speech"
    if enrolment.advice:
        yield f"  {enrolment.advice}"
