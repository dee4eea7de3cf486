"""Trains the built-in models, and puts each in place if it beats the one that is there.

Every stage keeps its output in the work folder, so the same command resumes. Delete that folder to start afresh.
"""

import argparse
import json
import pickle
import subprocess
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, cast, get_args

from threadpoolctl import threadpool_limits

from locutor.device import LocutorError, Model
from locutor.device.recognizer import BUILT_IN_MODELS
from locutor.trainer.comparison import compare
from locutor.trainer.options import Effort, Options
from locutor.trainer.phone.design import GOING_ON, SCHEDULES
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.rule.fit import PLANS, RulePlan, with_fitted_rule
from locutor.trainer.run import Run, write_whole
from locutor.trainer.split import Split
from recipe.corpora import Corpora

Output = TypeVar("Output")

ROOT = Path(__file__).parents[1]
# These models are made once, and a rule still gains from more homes than a user would wait for.
RULE_PLANS = PLANS | {"normal": RulePlan(6000, 2000, 20_000)}


class Stages:
    """Those of one model. Each is a function of the model that the one before it made."""

    def __init__(self, name: str, corpora: Corpora, args: argparse.Namespace) -> None:
        self.name, self.corpora, self.args, self.effort = name, corpora, args, args.effort
        self.record = {"data": corpora.record(), "seed": args.seed, "effort": args.effort, "commits": {}}
        self.work = args.work / f"{name}-{zlib.crc32(json.dumps(self.record).encode()):08x}"
        self.commit = _commit()
        self.output = args.models / f"{name}.lct"

    def make(self) -> None:
        corpora, run = self.corpora, self._run("split")
        old = self._stage("old", None, lambda _: Model.load(self.output))
        split = Split.of(corpora.corpus, run, corpora.tuning)
        if old.encoder:
            from recipe.encoder import around_the_teachers, with_trained_encoder  # They need PyTorch.

            afresh, split = self.args.new_encoder, around_the_teachers(corpora, run)
            schedule = SCHEDULES[self.effort] if afresh else GOING_ON[self.effort]
            stage = "new encoder" if afresh else "encoder"
            encoder = self._stage(
                stage, old, lambda run: with_trained_encoder(old, corpora, schedule, afresh, run)
            ).encoder
            self.record["encoder"] = {"steps": schedule.steps, "from": None if afresh else _identity(old)}

        def recipe(run: Run) -> RobustRecipe:
            return RobustRecipe(corpora.corpus, Options(self.name, effort=self.effort), run, split)

        shaped = self._stage("shape", None, lambda run: (it := recipe(run)).shape(it.features, it.codewords))
        shaped = replace(shaped, encoder=encoder) if old.encoder else shaped
        plan = RULE_PLANS[self.effort]
        homes = self._stage("homes", shaped, lambda run: recipe(run).homes(shaped, plan))
        new = self._stage("rule", shaped, lambda run: with_fitted_rule(shaped, homes, plan, run))
        new = replace(new, notes=replace(new.notes, credits=corpora.credits))
        comparison = compare(new, old, corpora.corpus, split.judges, self.effort, self._run("comparison"))
        outcome = "replacing it" if comparison.is_better else "keeping the old one"
        print(f"The new {self.name}, beside the old: {comparison} So {outcome}.")
        if comparison.is_better:
            self.record |= {"identity": _identity(new), "replaced": _identity(old), "comparison": str(comparison)}
            _write(self.output.parent / "earlier" / f"{_identity(old)}.lct", old.to_bytes())
            _write(self.output, new.to_bytes())
            _write(
                self.output.with_suffix(".json"),
                (json.dumps(self.record, indent=2, ensure_ascii=False) + "\n").encode(),
            )

    def _stage(self, stage: str, source: Model | None, make: Callable[[Run], Output]) -> Output:
        key = f"{stage}-{_identity(source)}" if source else stage
        path = self.work / f"{key}.pickle"
        if not path.exists():
            _write(path, pickle.dumps((self.commit, make(self._run(key)))))
        commit, output = pickle.loads(path.read_bytes())
        if stage != "old":
            self.record["commits"][stage] = commit
        return cast(Output, output)

    def _run(self, key: str) -> Run:
        return Run(self.args.seed, self.work / key, verbose=True)


def _identity(model: Model) -> str:
    return f"{model.identity % 2**32:08x}"


def _commit() -> str:
    """Of this checkout, if it is one."""
    command = f'git -C "{ROOT}" describe --always --dirty --exclude="*"'
    return subprocess.run(command, shell=True, capture_output=True, check=False, text=True).stdout.strip() or "unknown"


def _write(path: Path, data: bytes) -> None:
    with write_whole(path) as file:
        file.write(data)
    path.chmod(0o644)  # A user's models are private, but these are published.


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m recipe", description=__doc__)
    add = parser.add_argument
    add("speech", type=Path, help="the folder that holds the corpora")
    add("--only", action="append", choices=BUILT_IN_MODELS, help="make this model; default: all")
    add("--corpora", type=Path, default=ROOT / "recipe/corpora.json", help="their list")
    add("--models", type=Path, default=ROOT / "device/models", help="the folder of the models to replace")
    add("--work", type=Path, default=ROOT / "build/models")
    add("--seed", type=int, default=0)
    add("--effort", choices=get_args(Effort), default=Options.effort)
    add("--new-encoder", action="store_true", help="train phone's from random weights, not on from today's")
    args = parser.parse_args(arguments)
    try:
        corpora = Corpora.read(args.corpora, args.speech)
        for name in args.only or BUILT_IN_MODELS:
            with threadpool_limits(1, "blas"):
                Stages(name, corpora, args).make()
    except LocutorError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
