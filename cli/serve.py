"""Tell Home Assistant who is speaking: stand in front of its Wyoming speech-to-text service.

Audio passes through unchanged, and a transcript comes back as "Alice says: play my music".
"""

import argparse
import asyncio
from importlib.util import find_spec
from urllib.parse import urlsplit

from locutor.cli.files import check_writable
from locutor.cli.options import add_base, add_recognizer, open_or_start
from locutor.cli.terminal import complain, say
from locutor.device import LocutorError, Recognizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    parser.add_argument(
        "--upstream", metavar="URI", type=uri, required=True, help="the speech-to-text service, as tcp://HOST:PORT"
    )
    parser.add_argument(
        "--uri", type=uri, default="tcp://127.0.0.1:10300", help="where to listen; default: %(default)s"
    )
    parser.add_argument(
        "--name-in",
        metavar="PHRASE",
        type=phrase,
        action="append",
        help="put the name only in transcripts with this phrase, so that built-in commands still match; repeatable",
    )
    parser.add_argument(
        "--enroll-phrase",
        metavar="PHRASE",
        type=phrase,
        help='let anyone enrol by saying this, their name and a few sentences, as "learn my voice as"; default: off',
    )
    add_base(parser)
    parser.add_argument(
        "--max-seconds", metavar="S", type=seconds, default=60, help="refuse a longer request; default: %(default)s"
    )
    parser.add_argument(
        "--timeout", metavar="S", type=seconds, default=120, help="end a silent connection; default: %(default)s"
    )


def uri(text: str) -> tuple[str, int]:
    parts = urlsplit(text)
    if parts.scheme != "tcp" or not parts.hostname or parts.port is None:
        raise argparse.ArgumentTypeError(f"{text} is not of the form tcp://HOST:PORT")
    parts.hostname.encode("idna")  # As a look-up will.
    return parts.hostname, parts.port


def phrase(text: str) -> str:
    if not any(map(str.isalnum, text)):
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
    from locutor.proxy.connection import Address, Settings
    from locutor.proxy.home import Home
    from locutor.proxy.server import serving

    def open_file() -> Recognizer:
        if args.base or args.enroll_phrase:
            return open_or_start(args.model, args.base, args.runtime)
        return Recognizer.open(args.model, args.runtime)

    if args.enroll_phrase:
        check_writable(args.model)
    home = Home(args.model, open_file, args.guest_rate, complain)
    upstream = Address(*args.upstream)
    settings = Settings(upstream, args.name_in, args.enroll_phrase, args.max_seconds, args.timeout, complain)
    async with serving(Address(*args.uri), home, settings) as address:
        say(f"listening on {address}, in front of {upstream}; Ctrl-C stops")
        if not args.name_in:
            say("  Every transcript gets a name. Unless a language model reads them, limit that with --name-in.")
        await asyncio.Event().wait()
