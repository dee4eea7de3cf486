"""Train a model on labelled speech, and enrol its speakers.

An interrupted training carries on where it stopped when the same command is given again.
"""

import argparse
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import get_args

from locutor.cli.files import check_writable, write_model
from locutor.cli.options import add_corpus, add_guest_rate
from locutor.cli.terminal import complain, say
from locutor.device import Model
from locutor.device.errors import LocutorError, ModelError
from locutor.export.summary import feature_names
from locutor.trainer import report
from locutor.trainer.checkpoints import checkpoints_for
from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Effort, Method, Options
from locutor.trainer.run import Run, Workers, on_all_cores
from locutor.trainer.train import RECIPES, train
from locutor.trainer.trials import validate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser, "speaker")
    add = parser.add_argument
    add("-o", "--output", metavar="MODEL", type=Path, required=True, help="the .lct file to write")
    add("--force", action="store_true", help="replace MODEL if it exists, with everyone enrolled in it")
    add("--recipe", choices=RECIPES, default=Options.recipe, help="default: %(default)s")
    add("--encoder", metavar="FILE.onnx", type=Path, help="make a large model on this published speaker encoder")
    add("--validation", metavar="DIR", type=Path, help="other clips of the same speakers; default: part of DATA")
    add("--features", metavar="K", type=int, help="how many features to select")
    add("--codewords", metavar="M", type=int, help="the size of the codebook: a multiple of 16 up to 1024")
    add("--codebook", choices=get_args(Method), default=Options.codebook, help="default: %(default)s")
    add("--effort", choices=get_args(Effort), default=Options.effort, help="of the searches; default: %(default)s")
    add("--from-scratch", action="store_true", help="run the searches even on a few speakers")
    add("--no-enroll", dest="enroll", action="store_false", help="enrol nobody: the model is for `enroll --base`")
    add_guest_rate(parser)
    add("--max-flash", metavar="SIZE", type=size, help="fit the model, with its speakers, in such as 32K")
    add("--max-ram", metavar="SIZE", type=size, help="fit the runtime's state in such as 8K")
    add("--credits", metavar="TEXT", default="", help="for the speech, to be kept in the model")
    add("--cluster", metavar="ADDRESS", help="search on the workers of this Dask scheduler")
    add("--report", metavar="FILE.html", type=Path, help="also write a page about the searches and the model")


def run(args: argparse.Namespace) -> int:
    options = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    corpus = Corpus.find(args.data, args.validation, args.noise, args.rooms)
    check_writable(args.output)
    _check_output(args)
    if args.report:
        report.check_destination(args.report)
    with checkpoints_for(args.output, corpus, options, args.seed) as folder, _workers(args.cluster) as workers:
        training = Run(args.seed, folder, workers, verbose=True)
        if folder.exists():
            training.say("Resuming the training that was interrupted.")
        try:
            model = train(corpus, options, training)
        finally:
            for problem in sorted(training.skipped):
                complain(problem)
        _save(model, args)
    names = feature_names(model.front_end)
    say(f"{args.output}: {len(model.speakers)} speakers, {model.codebook.size} codewords, {len(names)} features")
    say(f"  {' '.join(names)}")
    if args.report:
        evaluation = validate(model, corpus, training)
        report.write(args.report, f"Training of {args.output.name}", model, evaluation, training.curves)
    return int(training.failed)


def size(text: str) -> int:
    """Bytes, from such as 8192, 32K or 1.5MiB."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KM])I?)?B?", text.upper())
    if not match or not (count := int(float(match[1]) * {None: 1, "K": 2**10, "M": 2**20}[match[2]])):
        raise ValueError(text)
    return count


def _workers(address: str | None) -> AbstractContextManager[Workers]:
    if address is None:
        return nullcontext(on_all_cores)
    try:
        from locutor.trainer.cluster import cluster_workers
    except ModuleNotFoundError:
        raise LocutorError("--cluster needs Dask: pip install '.[cluster]' in Locutor's folder") from None
    return cluster_workers(address)


def _check_output(args: argparse.Namespace) -> None:
    output: Path = args.output
    if args.report and args.report.resolve() == output.resolve():
        raise LocutorError(f"{output}: cannot be both the model and the report")
    if output.exists() and not output.is_file():
        raise LocutorError(f"{output}: is not a file")
    if args.force or not output.exists() or not output.stat().st_size:
        return
    try:
        contents = f"holds a model with {len(Model.load(output).speakers)} enrolled"
    except ModelError:
        contents = "exists"
    raise LocutorError(f"{output}: {contents}; choose another name, or replace it with --force")


def _save(model: Model, args: argparse.Namespace) -> None:
    def checked() -> Model:
        _check_output(args)  # someone may have enrolled there in the meantime
        return model

    write_model(args.output, checked)
