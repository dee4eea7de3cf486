"""The directions in which utterances' vectors spread most, and say least of who speaks."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.corpus import UTTERANCE_SECONDS
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.speaking import draw_pause, excerpt, with_pauses
from locutor.trainer.people import draw_people
from locutor.trainer.robust.vectors import leading_directions

Features = NDArray[np.int16]

SPEAKERS = 3
LEAST_FRAMES = 50
VOICE_SHARE = 0.2  # Of the spread that counts. What voices differ in most, such as the sex, is common to a family.


def before_and_after(population: Population, front_end: FrontEnd, random: Generator) -> list[tuple[Features, Features]]:
    """An utterance each from a few speakers: as recorded, and through one channel that they share."""
    (_, channel), pause = population.draw_channel(random), draw_pause(random)
    people, pairs = population.people, []
    for index in draw_people(np.arange(len(people)), population.odds, SPEAKERS, random):
        recordings = people[index].recordings
        before = excerpt(recordings[random.integers(len(recordings))], UTTERANCE_SECONDS, random)
        after = channel.apply(with_pauses(before, pause), random) if channel else before
        pairs.append((extract(front_end, before), extract(front_end, after)))
    return [pair for pair in pairs if min(map(len, pair)) >= LEAST_FRAMES]


def nuisance_directions(before: Float32Array, after: Float32Array, count: int) -> tuple[Float32Array, Float32Array]:
    """The centre and the nuisance directions, from utterances' vectors before and after a channel.

    The directions are orthogonal, and a little shorter than 1: taking them out of a vector leaves along each about the
    spread of those that are not taken out.
    """
    centre = (before.mean(0) + after.mean(0)) / 2
    rows = np.concatenate([(after - before) * ((1 - VOICE_SHARE) / 2) ** 0.5, (before - centre) * VOICE_SHARE**0.5])
    directions = leading_directions(rows, count + 1)
    variances = np.square(rows @ directions.T).mean(0)[:, None] + np.float32(1e-12)
    return centre, (directions * np.sqrt(1 - variances[-1] / variances / 2))[:-1]
