"""Measure a model on labelled clips or on a trial list, or compare two models.

Speakers of DATA whom the model does not know count as guests. A trial list needs nobody enrolled.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from locutor.audio import find_clips
from locutor.audio.trial_list import is_trial_list, read_trial_list
from locutor.cli.options import add_recognizer, open_identifier, share
from locutor.cli.terminal import complain, say
from locutor.device import LocutorError, Model, Recognizer
from locutor.device.recognizer import BUILT_IN_MODELS
from locutor.device.runtimes import choose_runtime
from locutor.trainer import report, scores_file
from locutor.trainer.bootstrap import LEAST_SPEAKERS, Bootstrap, Comparison, Estimate
from locutor.trainer.evaluation import Evaluation, Identifier, evaluate
from locutor.trainer.metrics import FIGURES, P_TARGET
from locutor.trainer.verification import Verification, verify_trials
from locutor.trainer.words.evaluation import WORD_FIGURES, word_figures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recognizer(parser)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, nargs="?", help="a folder or a list of clips; for --trials, where they are")
    add("--trials", metavar="LIST", type=Path, help="pairs of clips, in lines such as `1 a.wav b.wav`")
    add("--against", metavar="OTHER", type=Path, help="a second model, to compare with on the same clips")
    add(
        "--p-target", metavar="P", type=share, default=P_TARGET, help="the detection cost's prior; default: %(default)s"
    )
    add("--scores", metavar="FILE", type=Path, help="also write every score, for other tools")
    add("--report", metavar="FILE.html", type=Path, help="also write a page with plots")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--words", action="store_true", help="the labels are words: measure those instead")


def run(args: argparse.Namespace) -> int:
    if args.data and not args.trials and is_trial_list(args.data):
        args.data, args.trials = None, args.data
    _check(args)
    if args.words:
        return _run_words(args)
    paths = [args.model, *filter(None, [args.against])]
    results: Sequence[Evaluation | Verification]
    model, results = _try_pairs(args, paths) if args.trials else _try_clips(args, paths)
    result = results[0]
    counts, heading = _describe(result)
    ours, *theirs = (Bootstrap(each.metrics(args.p_target)) for each in results)
    estimates = ours.estimates()
    comparison = ours.compare(str(args.against), theirs[0]) if theirs else None

    if args.json:
        against = {"against": _comparison_json(comparison)} if comparison else {}
        say(json.dumps(counts | _figures_json(estimates) | {"p_target": args.p_target} | against))
    else:
        say(heading.format(**counts))
        _print_figures(str(args.model), estimates, comparison)
    if args.scores:
        scores_file.write(args.scores, result.scored_pairs())
    if args.report:
        title = f"{args.model.name} on {args.trials or args.data}"
        report.write(args.report, title, model, result, estimates=estimates, comparison=comparison)
    return int(bool(result.unreadable))


def _check(args: argparse.Namespace) -> None:
    if not args.data and not args.trials:
        raise LocutorError("give DATA, or --trials LIST")
    if args.words and (args.trials or args.against or args.scores or args.report):
        raise LocutorError("--words goes with none of --trials, --against, --scores and --report")
    if args.trials and args.guest_rate:
        raise LocutorError("a trial list is judged by its scores, which --guest-rate does not change")
    if args.p_target >= 1:
        raise LocutorError("--p-target must be below 1")
    if args.report and args.scores and args.report.resolve() == args.scores.resolve():
        raise LocutorError(f"{args.report}: cannot be both the report and the scores")
    if args.report:
        report.check_destination(args.report)
    if args.scores:
        scores_file.check_destination(args.scores)


def _try_clips(args: argparse.Namespace, paths: Sequence[Path]) -> tuple[Model | None, list[Evaluation]]:
    recognizers = [open_identifier(argparse.Namespace(**vars(args) | {"model": path})) for path in paths]
    if odd := set(recognizers[0].speakers) ^ set(recognizers[-1].speakers):
        raise LocutorError(
            f"only one of {args.model} and {args.against} knows {min(odd)}; enrol the same people in both"
        )
    clips = find_clips(args.data)
    evaluations = [evaluate(recognizer, clips) for recognizer in recognizers]
    for problem in evaluations[0].unreadable:
        complain(problem)
    if not evaluations[0].owners.any():
        complain(f"{args.data}: none of its speakers is enrolled, so every clip counts as a guest's")
    return _model(recognizers[0]), evaluations


def _try_pairs(args: argparse.Namespace, paths: Sequence[Path]) -> tuple[Model, list[Verification]]:
    models = [Model.built_in(str(path)) if str(path) in BUILT_IN_MODELS else Model.load(path) for path in paths]
    trials = read_trial_list(args.trials, args.data, set(models[0].names) & set(models[-1].names))
    verifications = [verify_trials(model, trials, choose_runtime(args.runtime)) for model in models]
    for problem in verifications[0].unreadable:
        complain(problem)
    for path, verification in zip(paths, verifications, strict=True):
        if unscored := np.isinf(verification.scores).sum():
            complain(f"{path}: found no speech in a clip of {unscored} trials, which get the lowest score")
    return models[0], verifications


def _run_words(args: argparse.Namespace) -> int:
    recognizer = open_identifier(args)
    if not (model := _model(recognizer)) or not model.words:
        raise LocutorError(f"{args.model}: has no words; `train-words` adds them to a .lct model")
    vocabulary = model.words.vocabulary.names
    evaluation = evaluate(recognizer, find_clips(args.data, "word"))
    for problem in evaluation.unreadable:
        complain(problem)
    others = sum(clip.label not in vocabulary for clip in evaluation.clips)
    counts = {"words": len(vocabulary), "clips": len(evaluation.clips), "other_clips": others}
    figures = word_figures(evaluation, vocabulary)
    if args.json:
        say(json.dumps(counts | figures))
    else:
        say("Words: {words}. Clips: {clips}, of which other words: {other_clips}.".format(**counts))
        for key, value in figures.items():
            if value is not None:
                say(f"{WORD_FIGURES[key]:<28}{value:6.1f}%")
    return int(bool(evaluation.unreadable))


def _model(recognizer: Identifier) -> Model | None:
    return recognizer.model if isinstance(recognizer, Recognizer) else None


def _describe(result: Evaluation | Verification) -> tuple[dict[str, object], str]:
    if isinstance(result, Evaluation):
        guests = int((~result.owners).sum())
        heading = "Speakers enrolled: {speakers}. Clips: {clips}, of which guests': {guest_clips}."
        return {"speakers": len(result.speakers), "clips": len(result.clips), "guest_clips": guests}, heading
    speakers = len(np.unique(result.trials.speakers[result.trials.pairs]))
    heading = "Speakers: {speakers}. Trials: {trials}, of which targets: {target_trials}."
    return {"speakers": speakers, "trials": len(result.targets), "target_trials": int(result.targets.sum())}, heading


def _figures_json(estimates: Mapping[str, Estimate]) -> dict[str, object]:
    values: dict[str, object] = {key: estimate.value for key, estimate in estimates.items()}
    return values | {"intervals": {key: estimate.interval for key, estimate in estimates.items()}}


def _comparison_json(comparison: Comparison) -> dict[str, object]:
    differences = {
        key: vars(each) | {"verdict": comparison.verdict(key)} for key, each in comparison.differences.items()
    }
    return {"model": comparison.name, **_figures_json(comparison.theirs), "differences": differences}


def _print_figures(name: str, estimates: Mapping[str, Estimate], comparison: Comparison | None) -> None:
    measured = {key: estimate for key, estimate in estimates.items() if estimate.value is not None}
    if comparison:
        rows = comparison.table(name, measured)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            say("  ".join(map(str.ljust, row, widths)).rstrip())
    else:
        for key, estimate in measured.items():
            interval = f"  ({estimate.interval_text(key)})" if estimate.interval else ""
            say(f"{FIGURES[key]:<28}{estimate.text(key):>7}{interval}")
    if any(estimate.interval for estimate in measured.values()):
        say("Intervals are 95%, from resampling the speakers.")
    elif measured:
        say(f"Intervals need {LEAST_SPEAKERS} speakers or more.")
