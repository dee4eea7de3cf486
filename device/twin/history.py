"""A person in a model file: their record, and the versions of their voice that led to it."""

import zlib
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import COUNT_LIMIT, MAX_FINGERPRINTS, MAX_RECORD_WORDS, UNDO_STEPS
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.schema import INT32_MAX, Record, array, number, split_sections
from locutor.device.speakers import History, Speaker


class Change(IntEnum):
    """How a version came about. Only to undo `FIRST` removes a person."""

    FIRST = 0
    CHECKED = 1
    FORCED = 2
    PUT = 3
    PUT_AGAIN = 4


@dataclass(frozen=True)
class Version:
    id: int
    change: int
    takes: int
    fingerprint_count: int
    record: Speaker
    added: Speaker | None = None


@dataclass(frozen=True, eq=False)
class _Stored(Record):
    TAG = b"VERS"

    id: int = number(-INT32_MAX - 1)
    change: int = number(0, max(Change))
    takes: int = number(0, COUNT_LIMIT)
    fingerprint_count: int = number(0, MAX_FINGERPRINTS)
    record: NDArray[np.uint32] = array(np.uint32, range(MAX_RECORD_WORDS + 1))
    added: NDArray[np.uint32] = array(np.uint32, range(MAX_RECORD_WORDS + 1))


@dataclass(frozen=True)
class Person:
    name: str
    fingerprints: list[int]
    versions: tuple[Version, ...] = ()  # The oldest first.

    @property
    def present(self) -> Version:
        return self.versions[-1]

    def with_version(self, version: Version) -> "Person":
        return replace(self, versions=(*self.versions[-UNDO_STEPS:], version))

    def kept(self) -> "Person":
        """After another kind of change, it is unclear whether an undo is meant to remove them."""
        oldest, *rest = self.versions
        return replace(self, versions=(replace(oldest, change=oldest.change or Change.PUT), *rest))

    def sections(self) -> tuple[Speaker, History]:
        stored = b""
        for age, each in enumerate(reversed(self.versions)):
            records = _words(each.record if age else None), _words(each.added if age + 1 < len(self.versions) else None)
            stored = _Stored(each.id, each.change, each.takes, each.fingerprint_count, *records).section + stored
        fingerprints = np.array(self.fingerprints[: self.present.fingerprint_count], np.uint32)
        history = History(-1, fingerprints, _words(None), unknown_fields=stored)
        return replace(self.present.record, name=self.name), history


def _words(record: Speaker | None) -> NDArray[np.uint32]:
    return np.frombuffer(replace(record, name="").section if record else b"", np.uint32)


def _record(model: Model, words: NDArray[np.uint32]) -> Speaker | None:
    """None if it is empty, or is not whole."""
    try:
        return record if model.fits(record := Speaker.read(words.tobytes())) else None
    except ModelError:
        return None


def _fields(record: Speaker) -> bytes:
    return record.section[16 + len(record.name.encode()) // 4 * 4 + 4 : -4]


def same_record(one: Speaker, other: Speaker) -> bool:
    """Whether they differ in nothing but their names."""
    return _fields(one) == _fields(other)


def as_id(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def first_id(record: Speaker, name: str) -> int:
    return as_id(zlib.crc32(_fields(record) + name.encode()))


def _stored_versions(history: History | None) -> list[_Stored]:
    sections = split_sections(history.unknown_fields) if history else []
    return [_Stored.read(section) for section in sections if section[:4] == _Stored.TAG]


def id_of(model: Model, speaker: Speaker) -> int:
    """Someone whom no roster has changed is known by their record's CRC."""
    stored = _stored_versions(model.history_of(speaker))
    return stored[-1].id if stored else int.from_bytes(speaker.section[-4:], "little", signed=True)


def read_person(model: Model, speaker: Speaker) -> Person:
    history, present = model.history_of(speaker), Version(id_of(model, speaker), Change.PUT, 0, 0, speaker)
    if not history:
        return Person(speaker.name, [], (present,))
    person = Person(speaker.name, history.fingerprints.tolist())
    if not (stored := _stored_versions(history)):  # A history without versions holds one step.
        if (undo_count := history.undo_fingerprints) >= 0 and (before := _record(model, history.before)):
            person = person.with_version(replace(present, fingerprint_count=undo_count, record=before))
        change = Change.FIRST if undo_count >= 0 and not person.versions else Change.PUT
        return person.with_version(replace(present, change=change, fingerprint_count=len(person.fingerprints)))
    for each in stored:
        if record := speaker if each is stored[-1] else _record(model, each.record):
            added = _record(model, each.added)
            person = person.with_version(
                Version(each.id, each.change, each.takes, each.fingerprint_count, record, added)
            )
        else:
            person = replace(person, versions=())
    return person
