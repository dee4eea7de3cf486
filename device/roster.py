"""What the C roster and its twin each offer to `Recognizer`: the changes of locutor_roster.h."""

from collections.abc import Iterable
from copy import copy
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from locutor.device.answers import Advice
from locutor.device.arrays import Float32Array
from locutor.device.errors import Refusal
from locutor.device.model import Model
from locutor.device.speakers import History, Speaker

Utterances = Iterable[Iterable[NDArray[np.int16]]]
Pieces = Iterable[tuple[Float32Array | None, NDArray[np.int16]]]  # Audio, each after any embedding of it.


class Report(NamedTuple):
    """`locutor_enrolment`."""

    place: int = -1
    similar_to: int = -1
    advice: Advice = Advice(0)
    added_frames: int = 0
    wanted_frames: int = 0
    other_frames: int = 0
    noise_frames: int = 0
    repeated_frames: int = 0
    wanted_takes: int = 0


class Roster(Protocol):
    """Each call returns its refusal, or None after it has changed `model`."""

    model: Model

    def enroll(self, name: str, utterances: Utterances, force: bool) -> tuple[Refusal | None, Report]: ...
    def put(self, speaker: Speaker, name: str, join: bool, force: bool) -> Refusal | None: ...
    def undo(self, name: str) -> Refusal | None: ...
    def rename(self, name: str, new_name: str) -> Refusal | None: ...
    def remove(self, name: str) -> Refusal | None: ...

    def merge(self, origin: Model | None, ours: Model) -> str | None:
        """Makes the changes that led from `origin` to `ours`, or names a person for whom they cannot stand."""


def in_pieces(model: Model, utterances: Utterances, runtime: Literal["c", "numpy"]) -> Iterable[Pieces]:
    if not model.large:
        return (((None, pcm) for pcm in utterance) for utterance in utterances)
    from locutor.device.embedding import Cutter

    return map(Cutter(model, runtime), utterances)


def with_person(model: Model, place: int, speaker: Speaker | None, history: History | None = None) -> Model:
    """With someone else, or nobody, at a place. It may be one past the last.

    A roster has checked the person. `replace` would check everyone else again, for each of a long list.
    """
    histories, changed = dict(model.histories), copy(model)
    for gone in model.speakers[place : place + 1]:
        histories.pop(gone.section, None)
    if speaker and history:
        histories[speaker.section] = history
    come = (speaker,) if speaker else ()
    speakers = model.speakers[:place] + come + model.speakers[place + 1 :]
    names = model.names[:place] + tuple(each.name for each in come) + model.names[place + 1 :]
    vars(changed).update(speakers=speakers, names=names, histories=histories)
    return changed
