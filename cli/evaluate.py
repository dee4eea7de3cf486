"""Measure a model on labelled clips. Speakers that it does not know count as guests."""

import argparse
import json
from pathlib import Path

from locutor.audio import find_clips
from locutor.cli.options import add_recognizer, open_identifier
from locutor.cli.terminal import complain, say
from locutor.device import LocutorError, Recognizer
from locutor.trainer import report
from locutor.trainer.evaluation import FIGURES, evaluate
from locutor.trainer.words.evaluation import WORD_FIGURES, word_figures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    parser.add_argument("data", metavar="DATA", type=Path, help="a folder with a subfolder for each speaker")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, in percent")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--report", metavar="FILE.html", type=Path, help="also write a page with plots")
    either.add_argument("--words", action="store_true", help="the subfolders are words: measure those instead")


def run(args: argparse.Namespace) -> int:
    recognizer = open_identifier(args)
    model = recognizer.model if isinstance(recognizer, Recognizer) else None
    vocabulary = model.words.vocabulary.names if model and model.words else ()
    if args.words and not vocabulary:
        raise LocutorError(f"{args.model}: has no words; `train-words` adds them to a .lct model")
    if args.report:
        report.check_destination(args.report)
    evaluation = evaluate(recognizer, find_clips(args.data, "word" if args.words else "speaker"))
    for problem in evaluation.unreadable:
        complain(problem)

    counts = {"clips": len(evaluation.clips)}
    if args.words:
        others = sum(clip.label not in vocabulary for clip in evaluation.clips)
        counts = {"words": len(vocabulary), **counts, "other_clips": others}
        heading = "Words: {words}. Clips: {clips}, of which other words: {other_clips}."
        figures, names = word_figures(evaluation, vocabulary), WORD_FIGURES
    else:
        counts = {"speakers": len(evaluation.speakers), **counts, "guest_clips": int((~evaluation.owners).sum())}
        heading = "Speakers enrolled: {speakers}. Clips: {clips}, of which guests': {guest_clips}."
        figures, names = evaluation.figures(), FIGURES
    if not args.words and not evaluation.owners.any():
        complain(f"{args.data}: no subfolder bears an enrolled name, so every clip counts as a guest's")
    if args.json:
        say(json.dumps(counts | figures))
    else:
        say(heading.format(**counts))
        for key, value in figures.items():
            if value is not None:
                say(f"{names[key]:<28}{value:6.1f}%")
    if args.report:
        report.write(args.report, f"{args.model.name} on {args.data}", model, evaluation)
    return int(bool(evaluation.unreadable))
