"""Design a codebook by the hybrid of Fuster González and Monte Moreno, or by one of its baselines."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from locutor.device.constants import FEATURE_LIMIT
from locutor.trainer.codebook import Codebook, Frames, distortion, lbg, lloyd
from locutor.trainer.genetic import Genes, Operators, evolve
from locutor.trainer.lvq import lvq
from locutor.trainer.options import Method
from locutor.trainer.run import Run

ALPHA = 0.05
BEST_TO_MEAN = 2  # after scaling, the best individual expects this many times the mean's children
BIT_ODDS = np.arange(8, 0, -1) / 36  # of mutating each bit, from the lightest to the heaviest
FINAL_PASSES = 3


@dataclass(frozen=True)
class CodebookPlan:
    """The size of a codebook search. The defaults are the least that the paper gives."""

    population: int = 50
    epochs: int = 10
    rounds: int = 4
    generations: int = 10
    max_frames: int = 400_000  # more than this are sampled


def design_codebook(frames: Frames, size: int, method: Method, plan: CodebookPlan, run: Run) -> Codebook:
    """An int8 codebook (size, features) of low distortion on int8 `frames` (frames, features)."""
    random = run.random("codebook")
    # LVQ follows the latest frames, so they must not come speaker by speaker.
    frames = frames[random.permutation(len(frames))[: plan.max_frames]]
    if method == "lbg":
        with run.progress("codebook", size - 1) as bar:
            return lbg(frames, size, bar.update)
    if method == "lvq":
        codebook = lvq(_drawn(frames, size, random), frames, plan.epochs, ALPHA, ALPHA)
        return lvq(codebook, frames, plan.epochs, ALPHA, _last_alpha(frames, size))
    # Lloyd's passes take out LVQ's last jitter, and give frames to any codeword that has none.
    return lloyd(_hybrid(frames, size, plan, random, run), frames, FINAL_PASSES)


def _hybrid(frames: Frames, size: int, plan: CodebookPlan, random: Generator, run: Run) -> Codebook:
    fitness = partial(_fitness, frames=frames)
    decode = partial(_decode, size=size)
    operators = Operators(roulette, within_every_gene, flip_a_bit, elites=max(plan.population // 4, 1))
    curve = run.curve("codebook")
    with run.progress("codebook", (plan.rounds + 1) * plan.epochs + plan.rounds * plan.generations) as bar:

        def report(scores: NDArray[np.float64], steps: int = 1) -> None:
            curve.record(scores)
            bar.set_postfix_str(f"distortion {-scores.max():.1f}", refresh=False)
            bar.update(steps)

        def learn(codebooks: Codebook, last_alpha: float) -> tuple[Codebook, Codebook]:
            learner = partial(lvq, frames=frames, epochs=plan.epochs, first=ALPHA, last=last_alpha)
            codebooks = run.map(learner, codebooks)
            scores = run.map(fitness, codebooks)
            report(scores, plan.epochs)
            return codebooks, codebooks[scores.argmax()]

        population, best = learn(np.stack([_drawn(frames, size, random) for _ in range(plan.population)]), ALPHA)
        champions = [best]
        for _ in range(plan.rounds):
            genes = _encode(run.map(partial(ordered_like, model=best), population))
            genes = evolve(genes, fitness, decode, operators, plan.generations, random, run, report)
            population, best = learn(np.stack([decode(row) for row in genes]), _last_alpha(frames, size))
            champions.append(best)
    # LVQ starts each round hot, so the last round need not be the best.
    return max(champions, key=fitness)


def ordered_like(codebook: Codebook, model: Codebook) -> Codebook:
    """The same codewords, each in the place of a close one of `model`, so that crossover mixes neighbours."""
    ordered: Codebook = codebook[linear_sum_assignment(cdist(model, codebook, "sqeuclidean"))[1]]
    return ordered


def roulette(scores: NDArray[np.float64], count: int, random: Generator) -> NDArray[np.intp]:
    """Draw parents in proportion to their fitness, after Goldberg's linear scaling.

    The paper's fitness is F (1 - d / K) for a distortion d. Scaling cancels F and K, so the scores are -d.
    """
    lead = scores - scores.mean()
    reach = max(lead.max() / (BEST_TO_MEAN - 1), -lead.min())  # the second keeps the worst from going negative
    odds = 1 + lead / reach if np.ptp(scores) else np.ones(len(scores))
    return random.choice(len(scores), count, p=odds / odds.sum())


def within_every_gene(mothers: Genes, random: Generator) -> Genes:
    """Cut every coordinate at a bit of its own, and swap the bits below the cut."""
    return (np.uint8(1) << random.integers(1, 8, mothers.shape, dtype=np.uint8)) - np.uint8(1)


def flip_a_bit(children: Genes, random: Generator) -> Genes:
    """Flip one bit of each child. The odds of a bit fall linearly with its significance."""
    count, genes = children.shape
    bits = random.choice(8, count, p=BIT_ODDS)
    mutants = children.copy()
    mutants[np.arange(count), random.integers(genes, size=count)] ^= np.left_shift(1, bits).astype(np.uint8)
    return mutants


def _fitness(codebook: Codebook, frames: Frames) -> float:
    return -distortion(codebook, frames)


def _drawn(frames: Frames, size: int, random: Generator) -> Codebook:
    return frames[random.choice(len(frames), size, replace=len(frames) < size)]


def _last_alpha(frames: Frames, size: int) -> float:
    """Small enough that a codeword ends as the mean of all its frames."""
    return min(size / len(frames), ALPHA / 10)


def _encode(codebooks: Codebook) -> Genes:
    """Offset binary, in which close coordinates mostly share their heavy bits."""
    return codebooks.reshape(len(codebooks), -1).view(np.uint8) ^ np.uint8(128)


def _decode(genes: Genes, size: int) -> Codebook:
    return np.maximum((genes ^ np.uint8(128)).view(np.int8), -FEATURE_LIMIT).reshape(size, -1)
