"""Trains the built-in robust and tiny models, and refits the rules of format 1's built-in ones.

`locutor train` takes the same steps for one model. Here all four rules share their simulated homes, to save time.
"""

import argparse
import subprocess
from pathlib import Path

from threadpoolctl import threadpool_limits

from locutor.audio import find_audio, find_clips
from locutor.device import Model
from locutor.device.migration import REFITTED, refitted_rule_path
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.options import Options
from locutor.trainer.robust.recipe import SIZES, RobustRecipe
from locutor.trainer.rule.fit import PLANS, with_fitted_rules
from locutor.trainer.run import Run

FORMAT_1_COMMIT = "235267a"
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="holds base/, crowd/, noise/ and rooms/")
    speech = parser.parse_args().speech
    clips = [*find_clips(speech / "base"), *find_clips(speech / "crowd")]
    corpus, run = (
        Corpus(speech, clips, (), find_audio(speech / "noise"), find_audio(speech / "rooms")),
        Run(verbose=True),
    )
    with threadpool_limits(1):
        population = Population.read(corpus, run)
        models = [*(shaped(recipe, corpus, population) for recipe in SIZES), *map(of_format_1, SIZES)]
        fitted = with_fitted_rules(models, population, PLANS["normal"], run)
    for model in fitted[: len(SIZES)]:
        (REFITTED.parent / f"{model.notes.recipe}.lct").write_bytes(model.to_bytes())
    for model in fitted[len(SIZES) :]:
        refitted_rule_path(model.identity).write_bytes(model.rule.section)


if __name__ == "__main__":
    main()
