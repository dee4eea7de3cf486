"""What the searches of one training share: a seed, workers, checkpoints, progress and their curves."""

import hashlib
import os
import sys
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from locutor.device.saving import drafted

Item = TypeVar("Item")
Result = TypeVar("Result")
Task = Callable[[NDArray[Any]], ArrayLike]
Workers = Callable[[Callable[[Any], Any], Iterable[Any]], list[Any]]

# cpu_count() would ignore `taskset` and a container's share of the machine.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map over threads, in order. The kernels and NumPy release the GIL."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))


@dataclass(frozen=True)
class Curve:
    """The best and the mean fitness of each generation of one search. Higher is better."""

    name: str
    best: list[float] = field(default_factory=list)
    mean: list[float] = field(default_factory=list)

    def record(self, fitness: ArrayLike) -> None:
        self.best.append(float(np.max(fitness)))
        self.mean.append(float(np.asarray(fitness).mean()))


@dataclass
class Run:
    """One training. `checkpoints` must be a folder that no other data or options share.

    All costly work goes through `map`, which keeps its results. Everything between two calls is cheap and
    follows from the seed, so a resumed run replays it and arrives at the very state that was interrupted.
    """

    seed: int = 0
    checkpoints: Path | None = None
    workers: Workers = on_all_cores
    verbose: bool = False
    curves: list[Curve] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)  # why each file or speaker was left out
    failed: bool = False  # whether the exit code should say so
    _steps: int = 0

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that changing one stage leaves the others alone."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def map(self, task: Task, items: NDArray[Any]) -> NDArray[Any]:
        """`task` of each row of `items`, stacked. It must be a pure function, safe to call from threads."""
        self._steps += 1
        if self.checkpoints is None:
            return np.array(self.workers(task, items))
        path = self.checkpoints / f"{self._steps:05d}-{hashlib.sha256(items.tobytes()).hexdigest()[:16]}.npy"
        if not path.exists():
            made = np.array(self.workers(task, items))
            with write_whole(path) as file:
                np.save(file, made, allow_pickle=False)
        results: NDArray[Any] = np.load(path, allow_pickle=False)
        return results

    def curve(self, name: str) -> Curve:
        self.curves.append(Curve(name))
        return self.curves[-1]

    def progress(self, name: str, total: int) -> "tqdm[NoReturn]":
        """A bar with the time left; use it as a context manager."""
        return tqdm(
            desc=f"{name:<16}",
            total=total,
            disable=not self.verbose,
            mininterval=0.2 if sys.stderr.isatty() else 15,
            bar_format="{desc} {percentage:3.0f}% |{bar:24}| {elapsed}, {remaining} left{postfix}",
        )

    def say(self, message: str) -> None:
        if self.verbose:
            tqdm.write(message, file=sys.stderr)

    def skip(self, error: Exception, is_failure: bool = True) -> None:
        """Note an input that training goes on without."""
        self.skipped.add(str(error))
        self.failed |= is_failure


def write_whole(checkpoint: Path) -> AbstractContextManager[BinaryIO]:
    """The folder is made only now, so that one which exists shows an interrupted training."""
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    return drafted(checkpoint)
