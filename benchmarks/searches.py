"""What each of the three searches adds to `robust` and `tiny`: trained on dev/base and crowd, and scored on dev/home.

Each row is the mean over the seeds, of error / equal error rate in percent.
"""

from dataclasses import replace

import numpy as np
from accuracy import closed_set, read_task
from arguments import speech_parser
from homes import CONDITIONS, enroll_all, scores_of
from threadpoolctl import threadpool_limits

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


def figures(model, enrolments, tests):
    enrolled = {part: enroll_all(model, voices) for part, voices in enrolments.items()}
    for condition, clips in tests.items():
        everyone = enrolled[CONDITIONS[condition]]
        yield closed_set(scores_of(everyone, clips), clips, everyone.names)


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("recipes", nargs="*", default=["robust", "tiny"])
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    corpus = Corpus.find(args.speech / "dev" / "base", noise=args.speech / "noise", rooms=args.speech / "rooms")
    corpus = replace(corpus, clips=[*corpus.clips, *find_clips(args.speech / "crowd")])
    task = read_task(args.speech / "dev" / "home")
    print("| Recipe | Searches |", " | ".join(CONDITIONS), "|\n|---|---" + "|---" * len(CONDITIONS) + "|")
    for name in args.recipes:
        rows = {}
        for seed in range(args.seeds):
            with threadpool_limits(1):
                for label, model in models(RobustRecipe(corpus, Options(name), Run(seed))):
                    rows.setdefault(label, []).append([*figures(model, *task)])
        for label, row in rows.items():
            cells = (f"{error:.1f} / {eer:.1f}" for error, eer in np.mean(row, 0))
            print(f"| {name} | {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
