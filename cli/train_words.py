"""Teach a model spoken commands, from labelled clips of each word.

A clip holds its word once. The speakers in MODEL stay as they are; a missing MODEL starts from a built-in one.
"""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import get_args

from locutor.audio import find_audio
from locutor.cli.files import check_writable, write_model
from locutor.cli.options import add_base, add_corpus, open_or_start
from locutor.cli.terminal import complain, say
from locutor.device import Model
from locutor.device.errors import LocutorError
from locutor.trainer.channel import Channels
from locutor.trainer.corpus import load_sounds
from locutor.trainer.options import Method
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.examples import read_words
from locutor.trainer.words.train import train_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser, "word")
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", type=Path, required=True, help="the .lct file to add the words to")
    add_base(parser)
    add("--force", action="store_true", help="let MODEL lose the words that it has and DATA lacks")
    add("--codebook", choices=get_args(Method), default=WordDesign.codebook, help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    check_writable(args.output)
    host = open_or_start(args.output, args.base).model
    design, training = WordDesign(codebook=args.codebook), Run(args.seed, verbose=True)
    noises, rooms = (load_sounds(find_audio(folder) if folder else ()) for folder in (args.noise, args.rooms))
    try:
        clips = read_words(args.data, design.front_end(host.front_end), training)
    finally:
        for problem in sorted(training.skipped):
            complain(problem)
    _check_none_lost(host, clips, args)
    words = train_words(clips, host.front_end, design, Channels(noises, rooms), training).words

    def with_words() -> Model:
        model = open_or_start(args.output, args.base).model  # someone may have enrolled in the meantime
        if model.identity != host.identity:
            raise LocutorError(f"{args.output}: became another model during the training; train again")
        _check_none_lost(model, clips, args)
        return replace(model, words=words)

    model = write_model(args.output, with_words)
    say(f"{args.output}: {len(clips)} words in {words.flash_bytes:,} bytes, {len(model.speakers)} speakers")
    return int(bool(training.skipped))


def _check_none_lost(model: Model, names: Collection[str], args: argparse.Namespace) -> None:
    """Words share their codebooks, so a vocabulary is only ever trained whole."""
    lost = [name for name in model.words.vocabulary.names if name not in names] if model.words else []
    if lost and args.output.exists() and not args.force:
        raise LocutorError(
            f"{args.output}: would lose the words {', '.join(lost)}; add their clips to {args.data}, or use --force"
        )
