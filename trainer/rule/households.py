"""Measured homes -> what the device would know of each clip, with any number of a home's people enrolled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locutor.device.arrays import Float32Array
from locutor.device.constants import SHORTEST
from locutor.device.rule import Input
from locutor.export.quantize import CURVE_ARGUMENTS, Calibration
from locutor.trainer.homes.speaking import PHRASE
from locutor.trainer.rule.measuring import Measured

Mask = NDArray[np.bool_]

SIZES = (1, 2, 4, 8, 16, 32)  # The points of a curve.
LEAST_HOMES = 20  # For a kind of home to be measured by itself. The worst of many noisy rates would be too high.
LEAST_OF_A_SIZE = 10  # Even a rough threshold is better than one drawn out from smaller homes.
ALL = "all kinds"
GUESTS_PER_HOME = 30  # Under all its choices of owners together.


class Trials(NamedTuple):
    """For each clip: by how many spreads the likeliest speaker, and the runner-up, beat a guest's mean."""

    lead: Float32Array
    rival_lead: Float32Array


@dataclass(frozen=True)
class Households:
    """Those of one size."""

    size: int
    guests: Trials
    kinds: dict[str, NDArray[np.intp]]  # The guests of each kind of home with free speech,
    phrases: dict[str, NDArray[np.intp]]  # ...and of each kind where they say its people's phrase.
    owners: Trials  # Those who speak freely, and are the likeliest. Most have another recording or channel.


def choices_of_owners(people: int, size: int) -> NDArray[np.intp]:
    """(choices, size): each run of people in turn, until there have been enough guests."""
    turns = min(people, max(GUESTS_PER_HOME // (people - size), 1)) if size < people else 0
    return (np.arange(turns)[:, None] * people // max(turns, 1) + np.arange(size)) % people


def predict(learnt: Calibration, home: Measured) -> Float32Array:
    """(3, clips, speakers): the similarities, and the mean and log2 of the spread of a guest's."""
    table, network = learnt.table_weight / (1 + learnt.background_weight), learnt.network
    weights = 1, learnt.channel_weight, table, learnt.table_weight - table, learnt.embedding_weight
    octaves = np.log2(SHORTEST / home.speakers[:, Input.SHORTNESS] ** 2)
    gain, offset = (
        np.interp(octaves, np.log2(CURVE_ARGUMENTS), np.asarray(curve, float))
        for curve in (np.multiply(learnt.clip_gain, learnt.enrolment_gain), learnt.enrolment_offset)
    )
    clip, speaker = np.broadcast_arrays((home.clips @ network.probes.T)[:, None], home.speakers @ network.probes.T)
    hidden = np.maximum(np.concatenate([clip, speaker, clip * speaker], 2) @ network.hidden.T, 0)
    outputs = np.moveaxis(hidden @ network.outputs.T, 2, 0)
    return np.array([home.terms @ weights * gain + offset, *outputs], np.float32)


def households(learnt: Calibration, homes: Sequence[Measured]) -> Iterator[Households]:
    """Of each size that enough homes can fill, with a guest to spare."""
    predictions = [predict(learnt, home) for home in homes]
    for size in SIZES:
        able = [index for index, home in enumerate(homes) if len(home.speakers) > size]
        if size == 1 or len(able) >= LEAST_OF_A_SIZE:
            yield _households(size, [homes[index] for index in able], [predictions[index] for index in able])


def _households(size: int, homes: Sequence[Measured], predictions: Sequence[Float32Array]) -> Households:
    parts = [_take_turns(size, home, known) for home, known in zip(homes, predictions, strict=True)]
    *values, enrolled, right, apart, clip_shortness, enrolment_shortness = np.concatenate(parts, 1)
    home = np.repeat(np.arange(len(homes)), [part.shape[1] for part in parts])
    kind, change, family, words, is_phrase = (
        np.array([getattr(each, name) for each in homes])[home]
        for name in ("kind", "change", "family_size", "words", "is_phrase")
    )
    kind = np.where(change == "", kind, change)
    channels, speech = ({str(label): labels == label for label in np.unique(labels)} for labels in (kind, words))
    speech |= {f"families of {count}": family == count for count in np.unique(family)}
    for name, shortness in (("clips", clip_shortness), ("enrolments", enrolment_shortness)):
        long, short = np.quantile(shortness, [0.1, 0.8])
        speech |= {f"short {name}": shortness >= short, f"long {name}": shortness <= long}
    guest = enrolled == 0

    def measurable(groups: dict[str, Mask], among: Mask) -> dict[str, NDArray[np.intp]]:
        found = {name: (chosen & among)[guest].nonzero()[0] for name, chosen in groups.items()}
        return {name: rows for name, rows in found.items() if len(np.unique(home[guest][rows])) >= LEAST_HOMES}

    kinds = measurable(channels | speech, ~is_phrase) | {ALL: np.flatnonzero(~is_phrase[guest])}
    # Within one recording and one channel, a corpus's owners have it too easy.
    owners = (right > 0) & ~is_phrase & ((apart > 0) | (change != ""))
    guests, owned = (Trials(*(column[chosen] for column in values)) for chosen in (guest, owners))
    return Households(size, guests, kinds, measurable(channels | speech, words == PHRASE), owned)


def _take_turns(size: int, home: Measured, known: Float32Array) -> Float32Array:
    """(columns, trials)"""
    members, clip = choices_of_owners(len(home.speakers), size), np.arange(len(home.speaker))[:, None]
    similarities = known[0][:, members]
    best = members[np.arange(len(members)), similarities.argmax(2)]
    enrolled = (home.speaker[:, None, None] == members).any(2)
    similarity, mean, log_spread = known[:, clip, best]
    rival = np.sort(similarities)[..., :-1].max(2, initial=-128)
    about = enrolled, home.speaker[clip] == best, home.recorded_apart[clip]
    shortness = home.clips[clip, Input.SHORTNESS], home.speakers[best, Input.SHORTNESS]
    columns = np.broadcast_arrays(*(np.array([similarity, rival]) - mean) * np.exp2(-log_spread), *about, *shortness)
    return np.array(columns, np.float32)[:, ~enrolled | home.is_own[clip]]
