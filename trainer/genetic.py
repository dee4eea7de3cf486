"""The genetic algorithm behind all three searches: PyGAD over 8-bit genes, with vectorised operators."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pygad
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.trainer.run import Run

Genes = NDArray[np.uint8]
Fitness = Callable[[NDArray[Any]], float]

# PyGAD would otherwise print every exception before raising it.
_SILENT = logging.Logger("pygad", logging.CRITICAL)


@dataclass(frozen=True)
class Operators:
    """How one generation breeds the next. Each operator takes a whole population at once."""

    select: Callable[[NDArray[np.float64], int, Generator], NDArray[np.intp]]  # fitness, count -> parents
    cross: Callable[[Genes, Generator], Genes]  # mothers -> mask of the bits that come from the fathers
    mutate: Callable[[Genes, Generator], Genes]
    elites: int


def evolve(
    population: Genes,
    fitness: Fitness,
    decode: Callable[[Genes], NDArray[Any]],
    operators: Operators,
    generations: int,
    random: Generator,
    run: Run,
    on_generation: Callable[[NDArray[np.float64]], None],
) -> Genes:
    """Breed `population` (individuals, genes) for the highest `fitness(decode(individual))`.

    Returns the last generation, best first. Individuals that decode alike are measured only once.
    """
    known: dict[bytes, float] = {}
    pairs = (len(population) - operators.elites + 1) // 2

    def measure(_ga: pygad.GA, batch: Genes, _indices: object) -> list[float]:
        decoded = [decode(genes) for genes in batch]
        keys = [candidate.tobytes() for candidate in decoded]
        new = {key: candidate for key, candidate in zip(keys, decoded, strict=True) if key not in known}
        if new:
            known.update(zip(new, run.map(fitness, np.stack(list(new.values()))).tolist(), strict=True))
        return [known[key] for key in keys]

    def select(scores: NDArray[np.float64], count: int, ga: pygad.GA) -> tuple[Genes, NDArray[np.intp]]:
        chosen = operators.select(scores, count, random)
        return ga.population[chosen], chosen

    def cross(parents: Genes, shape: tuple[int, int], _ga: pygad.GA) -> Genes:
        mothers, fathers = parents[:pairs], parents[pairs:]
        swapped = (mothers ^ fathers) & operators.cross(mothers, random)
        return np.concatenate([mothers ^ swapped, fathers ^ swapped])[: shape[0]]

    ga = pygad.GA(
        initial_population=population,
        gene_type=np.uint8,
        num_generations=generations,
        num_parents_mating=2 * pairs,
        keep_elitism=operators.elites,
        keep_parents=0,
        fitness_func=measure,
        fitness_batch_size=len(population),
        parent_selection_type=select,
        crossover_type=cross,
        mutation_type=lambda children, _ga: operators.mutate(children, random),
        on_generation=lambda ga: on_generation(ga.last_generation_fitness),
        logger=_SILENT,
        suppress_warnings=True,
    )
    ga.run()
    ranked: Genes = ga.population[np.argsort(-ga.last_generation_fitness, kind="stable")]
    return ranked
