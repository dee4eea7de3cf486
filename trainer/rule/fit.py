"""A model and a population -> the model with a rule that keeps its guest rate in the worst kind of home."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from locutor.device import LocutorError, Model
from locutor.device.constants import LANES, MAX_PROBES
from locutor.device.rule import Probe
from locutor.export.quantize import Calibration, quantize_rule
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.rule.detectors import fit_detectors
from locutor.trainer.rule.guests import Examples, fit_guests, foresee
from locutor.trainer.rule.households import SIZES, Foreseen, households
from locutor.trainer.rule.measuring import Measured, Meter, Singles
from locutor.trainer.rule.similarity import fit_similarity, similarities
from locutor.trainer.rule.thresholds import fit_thresholds
from locutor.trainer.run import Run, on_all_cores

PEOPLE = (6,) * 16 + (10,) * 3 + (SIZES[-1] + 2,)  # In each home in turn, guests included.
HOMES_PER_RESIDENT, LEAST_HOMES = 8, 40
FOLDS, CLUSTERS = 3, 12
MOST_INPUTS = 256  # Probes of more inputs get half the rows, to keep the model small.


@dataclass(frozen=True)
class RulePlan:
    homes: int
    search: SearchPlan


PLANS = {
    "quick": RulePlan(200, SearchPlan(12, 8, averaged=True)),
    "normal": RulePlan(2000, SearchPlan(32, 40, averaged=True)),
    "full": RulePlan(6000, SearchPlan(averaged=True)),
}


def with_blank_rule(model: Model) -> Model:
    """It ranks the speakers, decides nothing well, and is as large as a fitted one."""
    probes = np.zeros((MAX_PROBES if model.probe_inputs <= MOST_INPUTS else LANES, model.probe_inputs))
    return replace(model, rule=quantize_rule(Calibration(table_weight=0 if model.slopes else 1, probes=probes)))


def with_fitted_rules(models: Sequence[Model], population: Population, plan: RulePlan, run: Run) -> list[Model]:
    """All in the same homes, which take most of the time. The first model judges who sounds like whom."""
    measured = measure_homes([with_blank_rule(model) for model in models], population, plan.homes, run)
    return [fit_to_homes(model, *homes, plan.search, run) for model, homes in zip(models, measured, strict=True)]


def measure_homes(
    models: Sequence[Model], population: Population, most: int, run: Run
) -> Iterator[tuple[list[Measured], NDArray[np.intp]]]:
    """For each model the homes, and for each home a fold that keeps like voices together."""
    meters, residents = [*map(Meter, models)], population.residents
    simulator = Simulator(population, meters[0].kinship(residents))
    count = min(most, max(HOMES_PER_RESIDENT * len(residents), LEAST_HOMES)) if len(residents) > 1 else 0

    def measure(number: int) -> list[Measured | None]:
        home = simulator.home(PEOPLE[number % len(PEOPLE)], run.random(f"home {number}"))
        bar.update()
        return [meter.measure(home) for meter in meters]

    with run.progress("homes", count) as bar:
        measured = on_all_cores(measure, range(count))
    for place in range(len(models)):
        if len(homes := [home for each in measured if (home := each[place])]) < FOLDS:
            raise LocutorError("too little speech to train on: two speakers need about 10 s each")
        cluster = simulator.kinship[run.random("folds").permutation(len(residents))[:CLUSTERS]].argmax(0)
        by_cluster = np.argsort(cluster[[home.founder for home in homes]], kind="stable")
        yield homes, np.argsort(by_cluster) * FOLDS // len(homes)


def fit_to_homes(model: Model, homes: Sequence[Measured], folds: NDArray[np.intp], plan: SearchPlan, run: Run) -> Model:
    """Thresholds come from probes that never met the home's kind of voices, as the model's will not have a user's."""
    settings = fit_similarity(homes, bool(model.slopes), plan, run)
    levelled = [similarities(settings, home) for home in homes]
    examples, rows = Examples.of(homes, levelled), len(with_blank_rule(model).rule.probe_matrix)

    def fit_without(fold: int) -> Singles:
        probes = fit_guests(examples.part(folds != fold), rows, run.random("traits"))
        for row, probe in fit_detectors([home for home, own in zip(homes, folds, strict=True) if own != fold]).items():
            probes[row] = probe
        bar.update()
        return probes

    with run.progress("probes", FOLDS + 1) as bar:
        *of_folds, of_all = on_all_cores(fit_without, range(FOLDS + 1))
    foreseen = [
        Foreseen(
            similarity,
            *foresee(of_folds[fold], home.clips.inputs, home.speakers.inputs),
            home.clips.inputs @ of_folds[fold][Probe.NON_SPEECH],
        )
        for home, similarity, fold in zip(homes, levelled, folds, strict=True)
    ]
    settings = fit_thresholds(replace(settings, probes=of_all), list(households(homes, foreseen)), plan, run)
    return replace(model, rule=quantize_rule(settings))
