"""A model and a population -> the model with a rule that keeps its guest rate in the worst kind of home."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from locutor.device import Model
from locutor.device.constants import LANES, MAX_HIDDEN, MAX_PROBES
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.corpus import too_little_speech
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.rule.detectors import fit_detectors
from locutor.trainer.rule.guests import Pairs, fit_guests
from locutor.trainer.rule.households import SIZES, Predictions, households
from locutor.trainer.rule.measuring import HomeScorer, Measured
from locutor.trainer.rule.similarity import fit_similarity, similarities
from locutor.trainer.rule.thresholds import fit_thresholds
from locutor.trainer.run import Run, on_all_cores

PEOPLE = (6,) * 16 + (10,) * 3 + (SIZES[-1] + 2,)  # In each home in turn, guests included.
HOMES_PER_RESIDENT, LEAST_HOMES = 8, 40
FOLDS, CLUSTERS = 3, 12
# The network keeps in proportion to the model. Each probe costs as many weights as there are codewords.
SMALL_CODEBOOK = 32
AMPLE_CODEWORDS = range(SMALL_CODEBOOK, 256)


@dataclass(frozen=True)
class RulePlan:
    homes: int
    search: SearchPlan


PLANS = {
    "quick": RulePlan(200, SearchPlan(28, 24, averaged=True)),
    "normal": RulePlan(2000, SearchPlan(32, 40, averaged=True)),
    "full": RulePlan(6000, SearchPlan(averaged=True)),
}


def with_blank_rule(model: Model) -> Model:
    """It ranks the speakers, decides nothing well, and is as large as a fitted one."""
    calibration = Calibration(table_weight=0 if model.slopes else 1, network=_blank_network(model))
    return replace(model, rule=quantize_rule(calibration))


def _blank_network(model: Model) -> Network:
    probes = MAX_PROBES if model.codebook.size in AMPLE_CODEWORDS else LANES
    return Network.blank(model.probe_inputs, probes, MAX_HIDDEN if model.codebook.size > SMALL_CODEBOOK else LANES)


def with_fitted_rules(models: Sequence[Model], population: Population, plan: RulePlan, run: Run) -> list[Model]:
    """All in the same homes, which take most of the time. The first model judges who sounds like whom."""
    measured = measure_homes([with_blank_rule(model) for model in models], population, plan.homes, run)
    return [fit_to_homes(model, *homes, plan.search, run) for model, homes in zip(models, measured, strict=True)]


def measure_homes(
    models: Sequence[Model], population: Population, most: int, run: Run
) -> Iterator[tuple[list[Measured], NDArray[np.intp]]]:
    """For each model the homes, and for each home a fold that keeps like voices together."""
    scorers, residents = [*map(HomeScorer, models)], population.residents
    simulator = Simulator(population, scorers[0].voice_similarities(residents))
    count = min(most, max(HOMES_PER_RESIDENT * len(residents), LEAST_HOMES)) if len(residents) > 1 else 0

    def measure(number: int) -> list[list[Measured]]:
        homes = simulator.homes(PEOPLE[number % len(PEOPLE)], run.random(f"home {number}"))
        bar.update()
        return [scorer.measure(homes) for scorer in scorers]

    with run.progress("homes", count) as bar:
        measured = on_all_cores(measure, range(count))
    for place in range(len(models)):
        if len(homes := [home for each in measured for home in each[place]]) < FOLDS:
            raise too_little_speech(population.folder)
        cluster = simulator.voice_similarities[run.random("folds").permutation(len(residents))[:CLUSTERS]].argmax(0)
        by_cluster = np.argsort(cluster[[home.founder for home in homes]], kind="stable")
        yield homes, np.argsort(by_cluster) * FOLDS // len(homes)


def fit_to_homes(model: Model, homes: Sequence[Measured], folds: NDArray[np.intp], plan: SearchPlan, run: Run) -> Model:
    """Thresholds come from networks that never met the home's kind of voices, as the model's will not have a user's."""
    settings = fit_similarity(homes, bool(model.slopes), plan, run)
    normalised = [similarities(settings, home) for home in homes]

    def fit_without(fold: int) -> Network:
        known, random = list(compress(homes, folds != fold)), run.random("guests")
        pairs = Pairs.of(known, compress(normalised, folds != fold), random)
        network = fit_guests(pairs, len({home.founder for home in homes}), _blank_network(model), random)
        for row, probe in fit_detectors(known).items():
            network.probes[row] = probe
        bar.update()
        return network

    with run.progress("guests", FOLDS + 1) as bar:
        *of_folds, of_all = on_all_cores(fit_without, range(FOLDS + 1))
    predictions = [*map(Predictions.of, homes, normalised, (of_folds[fold] for fold in folds))]
    settings = fit_thresholds(replace(settings, network=of_all), list(households(homes, predictions)), plan, run)
    return replace(model, rule=quantize_rule(settings))
