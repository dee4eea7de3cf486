"""Trains the built-in models, and refits the rules of format 1's built-in ones.

`locutor train` takes the same steps for one model. Here four rules share their simulated homes, to save time.
That of `phone` needs homes of its own, of people whom its encoder never heard.
"""

import argparse
import subprocess
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from locutor.audio import find_audio, find_clips
from locutor.device import Model
from locutor.device.migration import REFITTED, refitted_rule_path
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.options import Options
from locutor.trainer.phone.recipe import PhoneRecipe
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.rule.fit import PLANS, with_fitted_rules
from locutor.trainer.run import Run

CODEBOOK_RECIPES = "robust", "tiny"
FORMAT_1_COMMIT = "235267a"
HOMES = 4000
CREDITS = (
    "LibriSpeech (Panayotov et al. 2015), Speech Commands (Warden 2018), Arabic Speech Commands (Ghandoura et al. 2021)"
    " and MIT Impulse Response Survey (Traer and McDermott 2016), CC BY 4.0; ESC-10 (Piczak 2015), CC BY 3.0;"
    " Mozilla Common Voice (Ardila et al. 2020), CC0; speechocean762 (Zhang et al. 2021); CREMA-D (Cao et al. 2014),"
    " ODbL; AN4, (c) 1991-2005 Carnegie Mellon University."
)


def shaped(recipe: str, corpus: Corpus, population: Population) -> Model:
    trainer = RobustRecipe(corpus, Options(recipe, credits=CREDITS), Run(verbose=True), population)
    return trainer.shape(trainer.features, trainer.codewords)


def of_format_1(recipe: str) -> Model:
    command = ["git", "show", f"{FORMAT_1_COMMIT}:device/models/{recipe}.lct"]
    return Model.from_bytes(subprocess.check_output(command, cwd=Path(__file__).parent))


def phone(corpus: Corpus, new_encoder: bool) -> Model:
    options = Options("phone", effort="full" if new_encoder else "normal", from_scratch=new_encoder, credits=CREDITS)
    trainer = PhoneRecipe(corpus, options, Run(checkpoints=Path("build/phone") if new_encoder else None, verbose=True))
    return trainer.train(trainer.features, trainer.codewords)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="holds base/, crowd/, noise/ and rooms/")
    parser.add_argument("--new-encoder", action="store_true", help="learn phone's afresh; it resumes from build/phone")
    args = parser.parse_args()
    speech = args.speech
    clips = [*find_clips(speech / "base"), *find_clips(speech / "crowd")]
    corpus, run = (
        Corpus(speech, clips, (), find_audio(speech / "noise"), find_audio(speech / "rooms")),
        Run(verbose=True),
    )
    with threadpool_limits(1):
        population = Population.read(corpus, run)
        models = [
            *(shaped(recipe, corpus, population) for recipe in CODEBOOK_RECIPES),
            *map(of_format_1, CODEBOOK_RECIPES),
        ]
        fitted = with_fitted_rules(models, population, replace(PLANS["normal"], homes=HOMES), run)
        (REFITTED.parent / "phone.lct").write_bytes(phone(corpus, args.new_encoder).to_bytes())
    for model in fitted[: len(CODEBOOK_RECIPES)]:
        (REFITTED.parent / f"{model.notes.recipe}.lct").write_bytes(model.to_bytes())
    for model in fitted[len(CODEBOOK_RECIPES) :]:
        refitted_rule_path(model.identity).write_bytes(model.rule.section)


if __name__ == "__main__":
    main()
