"""Tell Home Assistant who is speaking: stand in front of its Wyoming speech-to-text service.

Audio passes through unchanged. The name goes into a sensor, or a transcript comes back as "Alice says: play my music".
"""

import argparse
import asyncio
import os
import signal
from importlib.util import find_spec
from urllib.parse import urlsplit

from locutor.cli.files import check_writable
from locutor.cli.options import add_base, add_recognizer, open_or_start
from locutor.cli.terminal import complain, say
from locutor.device import LocutorError

TOKEN = "HOME_ASSISTANT_TOKEN"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    add = parser.add_argument
    add("--upstream", metavar="URI", type=uri, required=True, help="the speech-to-text service, as tcp://HOST:PORT")
    add("--uri", type=uri, default="tcp://127.0.0.1:10300", help="where to listen; default: %(default)s")
    add("--home-assistant", metavar="URL", type=url, help=f"put the name in a sensor there, with the token in ${TOKEN}")
    add(
        "--name-in",
        metavar="PHRASE",
        type=phrase,
        action="append",
        help="put the name in transcripts with this phrase; repeatable; default: in all, unless there is a sensor",
    )
    add("--drop-unknown", action="store_true", help="give an empty transcript for a voice that gets no name")
    for option, summary in {
        "--enroll-phrase": 'let anyone enrol by saying this, their name and a few sentences, as "learn my voice as"',
        "--correct-phrase": 'learn from the last request when someone says this and their name, as "that was me"',
        "--undo-phrase": 'take back what was just learnt, as "forget that voice"',
    }.items():
        add(option, metavar="PHRASE", type=phrase, help=f"{summary}; default: off")
    add_base(parser)
    add("--max-seconds", metavar="S", type=seconds, default=60, help="refuse a longer request; default: %(default)s")
    add("--timeout", metavar="S", type=seconds, default=120, help="end a silent connection; default: %(default)s")


def url(text: str) -> str:
    if (parts := urlsplit(text)).scheme not in ("http", "https") or not parts.hostname:
        raise argparse.ArgumentTypeError(f"{text} is not of the form http://HOST:PORT")
    return text


def uri(text: str) -> tuple[str, int]:
    parts = urlsplit(text)
    if parts.scheme != "tcp" or not parts.hostname or parts.port is None:
        raise argparse.ArgumentTypeError(f"{text} is not of the form tcp://HOST:PORT")
    parts.hostname.encode("idna")  # As a look-up will.
    return parts.hostname, parts.port


def phrase(text: str) -> str:
    if not any(map(str.isalnum, text.replace("{name}", ""))):
        raise argparse.ArgumentTypeError("a phrase needs a word")
    return text


def seconds(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def run(args: argparse.Namespace) -> int:
    if not find_spec("wyoming"):
        raise LocutorError("serve needs the wyoming library: install Locutor with its `serve` extra")
    asyncio.run(_serve(args))
    return 0


async def _serve(args: argparse.Namespace) -> None:
    from locutor.proxy.home import Home
    from locutor.proxy.sensor import Sensor
    from locutor.proxy.server import serving
    from locutor.proxy.settings import Address, Settings

    token = os.environ.get(TOKEN, "").strip()
    if args.home_assistant and not token:
        raise LocutorError(f"--home-assistant needs an administrator's long-lived access token in {TOKEN}")
    sensor = Sensor(args.home_assistant, token) if args.home_assistant else None
    settings = Settings(
        Address(*args.upstream),
        args.max_seconds,
        args.timeout,
        complain,
        name_in=args.name_in or (() if sensor else None),
        sensor=sensor,
        drop_unknown=args.drop_unknown,
        enroll_phrase=args.enroll_phrase,
        correct_phrase=args.correct_phrase,
        undo_phrase=args.undo_phrase,
    )
    _prepare_file(args)
    home = Home(args.model, args.runtime, args.guest_rate, complain)
    async with serving(Address(*args.uri), home, settings) as address:
        stopped, loop = asyncio.Event(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stopped.set))  # An add-on must exit with 0.
        say(f"listening on {address}, in front of {settings.upstream}; Ctrl-C stops")
        if settings.name_in is None:
            say("  Every transcript gets a name. Unless a language model reads them, limit that with --name-in.")
        await stopped.wait()


def _prepare_file(args: argparse.Namespace) -> None:
    """Only now may a missing file mean a new home. Later it is a mishap, which must not lose anyone."""
    if args.enroll_phrase or args.correct_phrase:
        check_writable(args.model)
    if args.base or args.enroll_phrase:
        recognizer = open_or_start(args.model, args.base, args.runtime)
        if not args.model.exists():
            recognizer.save()
            complain(f"{args.model} did not exist, and starts with nobody enrolled")
