"""Measured homes -> what the device would know of each clip, with any number of a home's people enrolled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.rule import Input, Probe
from locutor.export.quantize import Network
from locutor.trainer.homes.kinds import ANYTHING
from locutor.trainer.homes.simulation import CHANGES, FAMILY_SIZES
from locutor.trainer.rule.guests import predict
from locutor.trainer.rule.measuring import NOISE, Measured

SIZES = (1, 2, 4, 8, 16, 32)  # The points of a curve.
LEAST_HOMES = 12  # For a kind of home to be measured by itself.
MOST_TURNS = 6


class Predictions(NamedTuple):
    """A home's (clips, speakers), by a network that was fitted without it."""

    similarities: Float32Array
    mean: Float32Array
    log_spread: Float32Array
    non_speech: Float32Array  # (clips,)

    @classmethod
    def of(cls, home: Measured, similarities: Float32Array, network: Network) -> "Predictions":
        clips = home.clips.inputs
        return cls(
            similarities, *predict(network, clips, home.speakers.inputs), clips @ network.probes[Probe.NON_SPEECH]
        )


class Trials(NamedTuple):
    """Each is about the likeliest speaker for one clip."""

    similarity: Float32Array
    rival: Float32Array  # The runner-up's similarity.
    mean: Float32Array
    log_spread: Float32Array
    non_speech: Float32Array
    clip_shortness: Float32Array
    enrolment_shortness: Float32Array


@dataclass(frozen=True)
class Households:
    """Those of one size."""

    size: int
    guests: Trials
    kinds: dict[str, NDArray[np.intp]]  # The guests of each kind of home.
    noises: Trials
    owners: Trials  # Only those who are the likeliest,
    owners_apart: NDArray[np.bool_]  # ...whether each is from another recording,
    owner_counts: tuple[int, int]  # ...and how many there are in all, from the same recording and from another.


def households(homes: Sequence[Measured], predictions: Sequence[Predictions]) -> Iterator[Households]:
    """Of each size that enough homes can fill, with a guest to spare."""
    for size in SIZES:
        able = [index for index, home in enumerate(homes) if len(home.speakers.frames) > size]
        # A changed home has the people of the one before it.
        if sum(homes[index].kind not in CHANGES for index in able) >= LEAST_HOMES or (able and size == 1):
            yield _households(size, [homes[index] for index in able], [predictions[index] for index in able])


def _households(size: int, homes: Sequence[Measured], predictions: Sequence[Predictions]) -> Households:
    parts = [_take_turns(size, home, known) for home, known in zip(homes, predictions, strict=True)]
    home = np.repeat(np.arange(len(homes)), [part.shape[1] for part in parts])
    *values, speaker, enrolled, right, apart = np.concatenate(parts, 1)

    def trials(chosen: NDArray[np.bool_]) -> Trials:
        return Trials(*(np.ascontiguousarray(column[chosen]) for column in values))

    guest = (enrolled == 0) & (speaker != NOISE)
    kinds = _kinds(homes, home[guest], trials(guest))
    owners = trials(right > 0), apart[right > 0] > 0, (int(enrolled @ (1 - apart)), int(enrolled @ apart))
    return Households(size, trials(guest), kinds, trials(speaker == NOISE), *owners)


def _take_turns(size: int, home: Measured, known: Predictions) -> Float32Array:
    """(columns, trials). Each run of `size` people in turn are the owners, until there have been enough guests."""
    people = len(home.speakers.frames)
    turns = min(people, max(MOST_TURNS * MOST_TURNS // (people - size), 1))
    members = (np.arange(turns)[:, None] * people // turns + np.arange(size)) % people
    similarities = known.similarities[:, members]
    ranks = np.argsort(-similarities, axis=2, kind="stable")
    best, clip = members[np.arange(turns), ranks[..., 0]], np.arange(len(home.speaker))[:, None]
    speaker = home.speaker[:, None]
    enrolled = (speaker[..., None] == members).any(2)
    columns = [
        known.similarities[clip, best],
        np.take_along_axis(similarities, ranks[..., 1:2], 2).max(2, initial=-128),
        known.mean[clip, best],
        known.log_spread[clip, best],
        known.non_speech[clip],
        home.clips.inputs[clip, Input.SHORTNESS],
        home.speakers.inputs[best, Input.SHORTNESS],
        speaker,
        enrolled,
        speaker == best,
        home.recorded_apart[clip],
    ]
    return np.array(np.broadcast_arrays(*columns), np.float32)[:, ~(enrolled & home.is_enrolment[clip])]


def _kinds(homes: Sequence[Measured], home: NDArray[np.intp], guests: Trials) -> dict[str, NDArray[np.intp]]:
    channel, family_size = np.array([each.kind for each in homes]), np.array([each.family_size for each in homes])
    # Families stand for what real people share unseen. The largest are a harm of their own, and so is "anything".
    apart, shared = family_size < np.where(channel == ANYTHING, 2, max(FAMILY_SIZES)), ~np.isin(channel, CHANGES)
    kinds = {name: ((channel == name) & apart)[home] for name in np.unique(channel)}
    for size in np.unique(family_size):
        kinds[f"families of {size}"] = (shared & (family_size == size))[home]
    for name, shortness in (("clips", guests.clip_shortness), ("enrolments", guests.enrolment_shortness)):
        long, short = np.quantile(shortness, [0.1, 0.8])
        kinds[f"short {name}"] = shared[home] & (shortness >= short)
        kinds[f"long {name}"] = shared[home] & (shortness <= long)
    measurable = {name: chosen for name, chosen in kinds.items() if len(np.unique(home[chosen])) >= LEAST_HOMES}
    return {name: np.flatnonzero(chosen) for name, chosen in (measurable | {"all": home >= 0}).items()}
