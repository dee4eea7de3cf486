"""What the three searches add where features are scarce: `tiny` trained on dev/base, and scored on dev/home.

Each cell is the identification error in percent, averaged over the conditions.
"""

import numpy as np

from benchmarks.common.homes import CONDITIONS, play, read_condition
from benchmarks.common.speech import enroll_all, read_voices
from benchmarks.common.tables import Table
from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Options
from locutor.trainer.robust.candidates import rule_of_thumb_weights, usual_choice
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.run import Run
from locutor.trainer.split import Split

CHANNELS = 400  # For the directions, which keeps the whole to a few minutes.


def models(recipe, searches, features):
    usual, chosen = usual_choice(features), searches.select(features, recipe.plan.selection)
    designs = {
        "Usual features and weights, LBG": (usual, rule_of_thumb_weights(recipe.background.scale, usual), "lbg"),
        "Selection, weighting and GA+LVQ": (chosen, searches.weight(chosen, recipe.plan.weighting), "ga-lvq"),
    }
    for label, (columns, weights, method) in designs.items():
        codebook = recipe.design(columns, weights, recipe.codewords, method)
        yield label, recipe.with_directions(columns, weights, codebook)


def error(model, home):
    enrolled = {part: enroll_all(model, read_voices(home / part)) for part in set(CONDITIONS.values())}
    trials = (play(enrolled[part], read_condition(home, name), []) for name, part in CONDITIONS.items())
    return np.mean([each.ranking().error for each in trials])


def add_arguments(parser):
    parser.add_argument("features", nargs="*", type=int, default=[12, 20])
    parser.add_argument("--seeds", type=int, default=3)


def run(args):
    corpus, errors = Corpus.find(args.speech / "dev/base", noise=args.speech / "noise", rooms=args.speech / "rooms"), {}
    for training in (Run(seed, verbose=True) for seed in range(args.seeds)):
        recipe = RobustRecipe(corpus, Options("tiny"), training, Split.of(corpus, training))
        recipe.channel_count, searches = CHANNELS, recipe.searches(recipe.codewords)
        for features in args.features:
            for label, model in models(recipe, searches, features):
                errors.setdefault((str(features), label), []).append(error(model, args.speech / "dev/home"))
    rows = [[*labels, *(f"{value:.1f}" for value in (*each, np.mean(each)))] for labels, each in errors.items()]
    yield Table("searches", ["Features", "Design", *(f"Seed {n}" for n in range(args.seeds)), "Mean"], rows, labels=2)
