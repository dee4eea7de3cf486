"""Select and weight features by the genetic algorithm of Zamalloa et al., under any fitness."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.trainer.genetic import Fitness, Genes, Operators, evolve
from locutor.trainer.run import Run

LARGE_POPULATION = 40  # from here on, tournaments have 7 entrants in place of 2
START_SPREAD = 0.25  # of the first generation around a given start, as a share of each gene
NUDGE_RATE, NUDGE_SPREAD = 0.2, 0.15


@dataclass(frozen=True)
class SearchPlan:
    """The size of one search. The defaults are the paper's."""

    population: int = 50
    generations: int = 40
    mutation: float = 0.01  # the odds of redrawing a gene, in a search without a start
    averaged: bool = False  # take the last generation's mean weights: under a noisy fitness, its best was lucky


def select_features(
    fitness: Fitness, candidates: int, count: int, plan: SearchPlan, run: Run, start: NDArray[np.intp] | None = None
) -> NDArray[np.intp]:
    """The `count` of `candidates` features, as ascending indices, with the highest `fitness(indices)`.

    Each candidate has a gene, and the highest genes pick the features. With `start`, a good guess, the
    search explores around it and returns nothing less fit.
    """
    if count == candidates:
        return np.arange(count)

    def decode(genes: Genes) -> NDArray[np.intp]:
        return np.sort(np.argsort(~genes, kind="stable")[:count])

    guess = None if start is None else np.where(np.isin(np.arange(candidates), start), 160, 96)
    return decode(search("selection", fitness, decode, candidates, plan, run, guess)[0])


def weight_features(
    fitness: Fitness, count: int, plan: SearchPlan, run: Run, start: NDArray[np.floating] | None = None
) -> NDArray[np.float64]:
    """The `count` weights with the highest `fitness(weights)`. Their root mean square is always 1.

    With `start`, a good guess, the search explores around it.
    """
    guess = None if start is None else 128 * start / start.max()
    last = search("weighting", fitness, _weights, count, plan, run, guess)
    return _weights(last.mean(axis=0) if plan.averaged else last[0])


def search(
    name: str,
    fitness: Fitness,
    decode: Callable[[Genes], NDArray[Any]],
    genes: int,
    plan: SearchPlan,
    run: Run,
    guess: NDArray[Any] | None = None,
) -> Genes:
    """The last generation, best first, of the paper's algorithm.

    The paper starts at random and mutates by drawing a gene afresh. A search that starts around a `guess`
    nudges genes instead, and so needs far fewer evaluations.
    """
    random = run.random(name)
    if guess is None:
        population = random.integers(256, size=(plan.population, genes), dtype=np.uint8)
    else:
        population = _as_genes(guess * random.normal(1, START_SPREAD, (plan.population, genes)))
        population[0] = _as_genes(guess)
    operators = Operators(
        select=partial(tournament, 7 if plan.population >= LARGE_POPULATION else 2),
        cross=one_point,
        mutate=partial(redraw, plan.mutation) if guess is None else nudge,
        elites=1,
    )
    curve = run.curve(name)
    with run.progress(name, plan.generations) as bar:

        def report(scores: NDArray[np.float64]) -> None:
            curve.record(scores)
            bar.set_postfix_str(f"fitness {scores.max():.4f}", refresh=False)
            bar.update()

        return evolve(population, fitness, decode, operators, plan.generations, random, run, report)


def tournament(entrants: int, scores: NDArray[np.float64], count: int, random: Generator) -> NDArray[np.intp]:
    drawn = random.integers(len(scores), size=(count, entrants))
    winners: NDArray[np.intp] = drawn[np.arange(count), scores[drawn].argmax(axis=1)]
    return winners


def one_point(mothers: Genes, random: Generator) -> Genes:
    pairs, genes = mothers.shape
    cuts = random.integers(1, max(genes, 2), size=(pairs, 1))
    return np.where(np.arange(genes) >= cuts, 255, 0).astype(np.uint8)


def redraw(rate: float, children: Genes, random: Generator) -> Genes:
    fresh = random.integers(256, size=children.shape, dtype=np.uint8)
    return np.where(random.random(children.shape) < rate, fresh, children)


def nudge(children: Genes, random: Generator) -> Genes:
    nudged = _as_genes(children * random.normal(1, NUDGE_SPREAD, children.shape))
    return np.where(random.random(children.shape) < NUDGE_RATE, nudged, children)


def _as_genes(values: NDArray[Any]) -> Genes:
    genes: Genes = np.rint(values).clip(0, 255).astype(np.uint8)
    return genes


def _weights(genes: NDArray[Any]) -> NDArray[np.float64]:
    weights: NDArray[np.float64] = np.maximum(genes, 1).astype(np.float64)
    return weights / float(np.sqrt(np.mean(weights**2)))
