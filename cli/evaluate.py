"""Measure a model on labelled clips. Speakers that it does not know count as guests."""

import argparse
import json
from pathlib import Path

from locutor.audio import find_clips
from locutor.cli.options import add_recognizer, open_identifier
from locutor.cli.terminal import complain, say
from locutor.device import Recognizer
from locutor.trainer import report
from locutor.trainer.evaluation import FIGURES, evaluate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    parser.add_argument("data", metavar="DATA", type=Path, help="a folder with a subfolder for each speaker")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, in percent")
    parser.add_argument("--report", metavar="FILE.html", type=Path, help="also write a page with plots")


def run(args: argparse.Namespace) -> int:
    recognizer = open_identifier(args)
    if args.report:
        report.check_destination(args.report)
    evaluation = evaluate(recognizer, find_clips(args.data))
    for problem in evaluation.unreadable:
        complain(problem)

    counts = {
        "speakers": len(evaluation.speakers),
        "clips": len(evaluation.clips),
        "guest_clips": int((~evaluation.owners).sum()),
    }
    if args.json:
        say(json.dumps(counts | evaluation.figures()))
    else:
        say(
            "Speakers enrolled: {speakers}. Clips: {clips}, of which guests': {guest_clips}.".format(**counts)
        )
        for key, value in evaluation.figures().items():
            if value is not None:
                say(f"{FIGURES[key]:<28}{value:6.1f}%")
    if args.report:
        model = recognizer.model if isinstance(recognizer, Recognizer) else None
        report.write(args.report, f"{args.model.name} on {args.data}", model, evaluation)
    return int(bool(evaluation.unreadable))
