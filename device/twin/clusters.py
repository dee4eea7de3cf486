"""Finds the two least alike sides of a recording, from the cosines between its segments."""

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import (
    DISTINCT_PERCENT,
    LEAST_VOICE_SEGMENTS,
    LONGEST_EDGE,
    MOST_OTHER_PERCENT,
    NEIGHBOUR_PERCENT,
    OCTAVE,
    POWER_ITERATIONS,
    SAME_WORDS_PERCENT,
)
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


def _mean_cosine(one: Cluster, other: Cluster, cosines: Ints) -> int:
    return int(cosines[np.ix_(one, other)].sum() / (len(one) * (len(other) - (one is other))))


def recurs(cluster: Cluster) -> bool:
    """Whether its members lie in more than one run."""
    return max(cluster) - min(cluster) >= len(cluster)


def split_edge(whole: Cluster, cosines: Ints) -> tuple[Cluster, Cluster] | None:
    """The first few members and the rest, in the same form. None if they are not unlike the rest."""
    if (longest := min(len(whole) * MOST_OTHER_PERCENT // 100, LONGEST_EDGE)) < 2:
        return None
    body = whole[longest:]
    likenesses = np.array([_mean_cosine([member], body, cosines) for member in whole[:longest]])
    cut = np.r_[0, _mean_cosine(body, body, cosines) - 2 * likenesses].cumsum().argmax()
    return (whole[:cut], whole[cut:][::-1]) if cut >= 2 else None


def core(side: Cluster) -> Cluster:
    """Without its least typical third, which holds the segments where one sound gives way to the other."""
    return side[: len(side) - len(side) // 3]


def are_distinct(sides: tuple[Cluster, Cluster], cosines: Ints) -> bool:
    """Whether the sides' cores are far less like each other than each is like itself."""
    large, small = sorted(sides, key=len, reverse=True)
    measures = [core(side) for side in (large, small) if side is large or len(side) >= LEAST_VOICE_SEGMENTS]
    within = min(_mean_cosine(side, side, cosines) for side in measures)
    return 100 * _mean_cosine(core(small), core(large), cosines) < DISTINCT_PERCENT * within


def repeat_words(cosines: Ints, codewords: int, long_takes: bool) -> bool:
    """Whether most of the segments have another with the same words. In long takes that is not their neighbour."""
    best = cosines.max(1)
    repeated = 100 * (best**2 >> 14) ** 2 * codewords >> 28 >= SAME_WORDS_PERCENT
    if long_takes:
        pairs = np.r_[0, cosines.diagonal(1), 0]
        repeated &= 100 * np.maximum(pairs[:-1], pairs[1:]) < NEIGHBOUR_PERCENT * best
    return bool(2 * repeated.sum() > len(cosines))
