"""The directions in which channels move an utterance's vector, whoever speaks."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.corpus import UTTERANCE_SECONDS
from locutor.trainer.homes.population import Population, draw_people
from locutor.trainer.homes.simulation import draw_channel, draw_pause, excerpt, with_pauses
from locutor.trainer.robust.vectors import leading_directions

Features = NDArray[np.int16]

SPEAKERS = 5
LEAST_FRAMES = 50
CHANNELS_PER_DIRECTION = 4


def before_and_after(population: Population, front_end: FrontEnd, random: Generator) -> list[tuple[Features, Features]]:
    """An utterance each from a few speakers: as recorded, and through one channel that they share."""
    (_, channel), pause = draw_channel(population, random), draw_pause(random)
    people, pairs = population.background, []
    for index in draw_people(np.arange(len(people)), population.background_seconds, SPEAKERS, random):
        recordings = people[index].recordings
        before = excerpt(recordings[random.integers(len(recordings))], UTTERANCE_SECONDS, random)
        after = channel.apply(with_pauses(before, pause), random) if channel else before
        pairs.append((extract(front_end, before), extract(front_end, after)))
    return [pair for pair in pairs if min(map(len, pair)) >= LEAST_FRAMES]


def channel_directions(means: Sequence[Float32Array] | Float32Array, count: int) -> tuple[Float32Array, Float32Array]:
    """The centre and the nuisance directions, from each channel's mean vectors before and after it."""
    before, after = np.asarray(means).swapaxes(0, 1)
    count = min(count, len(before) // CHANNELS_PER_DIRECTION)
    return (before.mean(0) + after.mean(0)) / 2, leading_directions(after - before, count)
