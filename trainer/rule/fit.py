"""A model and two populations -> the model with a rule that was learnt on one, and calibrated on the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from locutor.device import Model
from locutor.device.constants import LANES, MAX_HIDDEN, MAX_PROBES
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.corpus import too_little_speech
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Home, Simulator
from locutor.trainer.rule.calibration import calibrate
from locutor.trainer.rule.households import SIZES
from locutor.trainer.rule.learning import learn_rule
from locutor.trainer.rule.measuring import HomeScorer, Measured, simulator_of
from locutor.trainer.run import Run

Result = TypeVar("Result")

LEARNERS = (6,)  # In each home in turn, guests included.
CALIBRATORS = (6,) * 16 + (10,) * 3 + (SIZES[-1] + 2,)
HOMES_PER_PERSON, LEAST_HOMES = 5, 40
HOMES_AT_ONCE, STEPS_PER_HOME = 100, 4
LEAST_STEPS = 800  # However few the homes, the similarity's weights need so many to leave their start.
# The network keeps in proportion to the model. Each probe costs as many weights as there are codewords.
SMALL_CODEBOOK = 32
AMPLE_CODEWORDS = range(SMALL_CODEBOOK, 256)


@dataclass(frozen=True)
class RulePlan:
    homes: int  # To learn from.
    other_homes: int  # To calibrate on.
    steps: int


class Homes(NamedTuple):
    learners: list[Measured]
    calibrators: list[Measured]


PLANS = {
    "quick": RulePlan(120, 240, LEAST_STEPS),  # With fewer other homes, one of the largest sets their threshold alone.
    "normal": RulePlan(2000, 2000, 10_000),
    "full": RulePlan(7000, 3000, 25_000),
}


def with_blank_rule(model: Model) -> Model:
    """It ranks the speakers, decides nothing well, and is as large as a fitted one."""
    return replace(model, rule=quantize_rule(_blank(model)))


def measure_homes(model: Model, learners: Population, calibrators: Population, plan: RulePlan, run: Run) -> Homes:
    blank = with_blank_rule(model)
    return Homes(
        in_homes("homes", partial(_measure, blank), learners, LEARNERS, blank, plan.homes, run),
        in_homes("other homes", partial(_measure, blank), calibrators, CALIBRATORS, blank, plan.other_homes, run),
    )


def with_fitted_rule(model: Model, homes: Homes, plan: RulePlan, run: Run) -> Model:
    steps = min(plan.steps, max(STEPS_PER_HOME * len(homes.learners), LEAST_STEPS))
    learnt = learn_rule(homes.learners, model.codebook.size, _blank(model), steps, run)
    return replace(model, rule=quantize_rule(calibrate(learnt, homes.calibrators, run)))


def in_homes(
    purpose: str,
    measure: Callable[[Sequence[Home]], list[Result]],
    population: Population,
    people: Sequence[int],
    model: Model,
    most: int,
    run: Run,
) -> list[Result]:
    """Simulates homes and measures them, on the run's workers. Most of a training's time goes here."""
    simulator = simulator_of(population, model)
    count = min(most, max(HOMES_PER_PERSON * len(simulator.population.people), LEAST_HOMES))
    task, results = partial(_simulate, simulator, measure, people, Run(run.seed), purpose), []
    with run.progress(purpose, count) as bar:
        for numbers in np.array_split(np.arange(count), count // HOMES_AT_ONCE + 1):
            results += [result for each in run.workers(task, numbers) for result in each]
            bar.update(len(numbers))
    if not results:
        raise too_little_speech(population.folder)
    return results


def _simulate(
    simulator: Simulator,
    measure: Callable[[Sequence[Home]], list[Any]],
    people: Sequence[int],
    run: Run,
    purpose: str,
    number: int,
) -> list[Any]:
    return measure(simulator.homes(people[number % len(people)], run.random(f"{purpose} {number}")))


def _measure(model: Model, homes: Sequence[Home]) -> list[Measured]:
    return [*filter(None, map(HomeScorer(model).measure, homes))]


def _blank(model: Model) -> Calibration:
    probes = MAX_PROBES if model.codebook.size in AMPLE_CODEWORDS else LANES
    network = Network.blank(model.probe_inputs, probes, MAX_HIDDEN if model.codebook.size > SMALL_CODEBOOK else LANES)
    return Calibration(table_weight=0 if model.slopes else 1, network=network)
