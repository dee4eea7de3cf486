"""Finds the two least alike sides of a recording, from the cosines between its segments."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import DISTINCT_PERCENT, OCTAVE, POWER_ITERATIONS
from locutor.device.twin.fixed import Ints, exp2, log2

Cluster = list[int]  # Some of a recording's segments, by their places in it.


def measure_cosines(vectors: NDArray[np.int8]) -> Ints:
    """Q14, with zeros for each vector's with itself."""
    wide = vectors.astype(np.float64)
    dots = (wide @ wide.T).astype(np.int64)
    inverse_lengths_q30 = exp2(30 * OCTAVE - (log2(dots.diagonal() + 1) >> 1))
    below = np.tril((dots * inverse_lengths_q30[:, None] >> 16) * inverse_lengths_q30 >> 30, -1)
    cosines: Ints = below + below.T
    return cosines


def _centre(values: Ints) -> Ints:
    centred: Ints = values * len(values) - values.sum()
    return centred >> max(int(np.abs(centred).max()).bit_length() - 15, 0)


def _principal_component(cosines: Ints) -> Ints:
    """By power iteration. A member's mean cosine stands in for that with itself, which says nothing."""
    matrix = cosines * (len(cosines) - 1) + np.diag(cosines.sum(1))
    component = _centre((np.arange(len(cosines), dtype=np.int64) == 0) * np.int64(2**15))
    for _ in range(POWER_ITERATIONS):
        component = _centre(matrix @ component)
    return component


def split(whole: Cluster, cosines: Ints) -> tuple[Cluster, Cluster]:
    """Parts four members or more into two sides of two or more, each with its most typical members first."""
    component = _principal_component(cosines[np.ix_(whole, whole)])
    order, sizes = component.argsort(kind="stable"), np.arange(2, len(whole) - 1)
    # Otsu's cut: the one with the most variance between the sides.
    cut = sizes[(component[order].cumsum()[sizes - 1] ** 2 // (sizes * (len(whole) - sizes))).argmax()]
    members = [whole[place] for place in order]
    return members[:cut], members[cut:][::-1]


def core(side: Cluster) -> Cluster:
    """Without its least typical third, which holds the segments where one sound gives way to the other."""
    return side[: len(side) - len(side) // 3]


def are_distinct(sides: tuple[Cluster, Cluster], cosines: Ints) -> bool:
    """Whether the sides' cores are far less like each other than each is like itself."""

    def total(one: Cluster, other: Cluster) -> int:
        return int(cosines[np.ix_(one, other)].sum())

    a, b = map(core, sides)
    across = 2 * total(a, b) * (len(a) - 1) * (len(b) - 1)
    within = total(a, a) * len(b) * (len(b) - 1) + total(b, b) * len(a) * (len(a) - 1)
    return 100 * across < DISTINCT_PERCENT * within
