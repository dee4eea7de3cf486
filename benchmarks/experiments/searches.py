"""What each of the three searches adds to `robust` and `tiny`: trained on dev/base and crowd, and scored on dev/home.

Each row is the mean over the seeds, of error / equal error rate in percent.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.common.homes import CONDITIONS, Ranking, play, read_condition
from benchmarks.common.speech import enroll_all, read_voices
from benchmarks.common.tables import Table, model_label
from locutor.audio import find_clips
from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Options
from locutor.trainer.robust.candidates import rule_of_thumb_weights, usual_choice
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.rule.fit import PLANS, with_fitted_rules
from locutor.trainer.run import Run

CHANNELS = 400  # For the directions. With the quick rule, that keeps eight trainings to a few minutes.


def models(recipe):
    """Models with one more search each."""
    searches, options = recipe.searches(recipe.codewords), recipe.options
    usual, chosen = usual_choice(recipe.features), searches.select(recipe.features, recipe.plan.selection)
    weights = searches.weight(chosen, recipe.plan.weighting)
    stages = {
        "No search: usual features and weights, LBG": (
            usual,
            rule_of_thumb_weights(recipe.background.scale, usual),
            "lbg",
        ),
        "With selection": (chosen, rule_of_thumb_weights(recipe.background.scale, chosen), "lbg"),
        "And weighting": (chosen, weights, "lbg"),
        "And GA+LVQ": (chosen, weights, "ga-lvq"),
    }
    recipe.plan, shaped = replace(recipe.plan, channels=CHANNELS), []
    for columns, stage_weights, method in stages.values():
        recipe.options = replace(options, codebook=method)
        shaped.append(
            recipe.with_directions(columns, stage_weights, recipe.design(columns, stage_weights, recipe.codewords))
        )
    return zip(stages, with_fitted_rules(shaped, recipe.population, PLANS["quick"], recipe.run), strict=True)


def rankings(model, home):
    enrolled = {part: enroll_all(model, read_voices(home / part)) for part in set(CONDITIONS.values())}
    return [play(enrolled[part], read_condition(home, name), []).ranking() for name, part in CONDITIONS.items()]


def add_arguments(parser):
    parser.add_argument("recipes", nargs="*", default=["robust", "tiny"])
    parser.add_argument("--seeds", type=int, default=1)


def run(args):
    corpus = Corpus.find(args.speech / "dev/base", noise=args.speech / "noise", rooms=args.speech / "rooms")
    corpus, runs = replace(corpus, clips=[*corpus.clips, *find_clips(args.speech / "crowd")]), {}
    for name, seed in product(args.recipes, range(args.seeds)):
        for label, model in models(RobustRecipe(corpus, Options(name), Run(seed))):
            runs.setdefault((model_label(name), label), []).append(rankings(model, args.speech / "dev/home"))
    rows = [[*labels, *map(Ranking._make, np.mean(each, 0))] for labels, each in runs.items()]
    yield Table("searches", ["Recipe", "Searches", *CONDITIONS], rows, labels=2)
