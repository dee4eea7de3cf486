"""One program's changes, into a file that another has changed too. People are followed by their ids."""

from dataclasses import replace

from locutor.device.constants import MAX_FINGERPRINTS
from locutor.device.model import Model
from locutor.device.names import find_name, folded_name
from locutor.device.speakers import Speaker
from locutor.device.twin.history import Change, Person, id_of, read_person, same_record
from locutor.device.twin.same_voice import with_record


class ConflictError(Exception):
    """Its argument is the person's name."""


def _by_id(model: Model | None) -> dict[int, Speaker]:
    return {id_of(model, speaker): speaker for speaker in model.speakers} if model else {}


class Merge:
    def __init__(self, theirs: Model, origin: Model | None, ours: Model) -> None:
        self._theirs, self._origin, self._ours = theirs, origin, ours
        self._found, self._before, self._mine = map(_by_id, (theirs, origin, ours))
        self._histories = dict(theirs.histories)
        self._changed: dict[int, Person] = {}

    def result(self) -> Model:
        origin, ours = self._origin, self._ours
        for key, was in self._before.items():
            if key not in self._mine and not same_record(self._found.pop(key, was), was):
                raise ConflictError(was.name)
        for key, speaker in self._mine.items():
            if not origin or key not in self._before:
                self._merge_newcomer(key, read_person(ours, speaker))
            elif (was := self._before[key]) != speaker or origin.history_of(was) != ours.history_of(speaker):
                self._merge_person(key, read_person(ours, speaker), was)
        rule, rate = self._theirs.rule, ours.rule.guests_per_million
        if not origin or rate != origin.rule.guests_per_million:
            rule = replace(rule, guests_per_million=rate)
        return replace(self._theirs, rule=rule, speakers=tuple(self._found.values()), histories=self._histories)

    def _person(self, key: int) -> Person:
        return self._changed.get(key) or read_person(self._theirs, self._found[key])

    def _set(self, key: int, person: Person) -> None:
        speaker, history = person.sections()
        self._changed[key], self._found[key], self._histories[speaker.section] = person, speaker, history

    def _namesake(self, name: str, key: int) -> int | None:
        """Someone else in their file who has this name, and whom we have not renamed."""
        place = find_name([speaker.name for speaker in self._found.values()], name)
        other = key if place is None else [*self._found][place]
        renamed = other in self._before and other in self._mine and self._before[other].name != self._mine[other].name
        return None if other == key or renamed else other

    def _merge_newcomer(self, key: int, mine: Person) -> None:
        """Where theirs brought the name in too, it may be one person."""
        found, other = self._found.get(key), self._namesake(mine.name, key)
        if not found and other is None:
            self._set(key, mine)
        elif not found and other is not None and self._origin and other not in self._before:
            self._add_again(other, mine, 0)
        elif not found or folded_name(found.name) != folded_name(mine.name):
            raise ConflictError(mine.name)
        elif not same_record(found, mine.present.record):
            if not self._origin or mine.versions[0].change != Change.FIRST:
                raise ConflictError(mine.name)
            self._add_again(key, mine, 1)

    def _merge_person(self, key: int, mine: Person, was: Speaker) -> None:
        we_renamed, we_enrolled = mine.name != was.name, not same_record(mine.present.record, was)
        if not (found := self._found.get(key)):
            if we_renamed or we_enrolled:
                raise ConflictError(mine.name)
            return
        if we_renamed and (found.name not in (was.name, mine.name) or self._namesake(mine.name, key) is not None):
            raise ConflictError(mine.name)
        they_enrolled = not same_record(found, was)
        if we_enrolled and they_enrolled and not same_record(found, mine.present.record):
            if not (starts := [at + 1 for at, each in enumerate(mine.versions) if same_record(each.record, was)]):
                raise ConflictError(mine.name)
            self._add_again(key, mine, starts[-1])
        person = replace(self._person(key) if they_enrolled else mine, name=mine.name if we_renamed else found.name)
        self._set(key, person.kept() if we_renamed or found.name != was.name else person)

    def _add_again(self, key: int, mine: Person, first: int) -> None:
        """Enrols our versions from `first` on again, but for audio that they have enrolled too."""
        for before, each in [*zip((None, *mine.versions), mine.versions, strict=False)][first:]:
            if each.change == Change.PUT_AGAIN and before:
                continue
            addition = replace(each, change=Change.CHECKED, added=each.record) if each.change == Change.FIRST else each
            if not addition.added:
                raise ConflictError(mine.name)
            person = self._person(key)
            known = person.fingerprints[: person.present.fingerprint_count]
            new = mine.fingerprints[before.fingerprint_count if before else 0 : each.fingerprint_count]
            if 2 * len(unheard := [fingerprint for fingerprint in new if fingerprint not in known]) < len(new):
                continue
            person = replace(person, fingerprints=[*known, *unheard][:MAX_FINGERPRINTS])
            takes = max(each.takes - (before.takes if before else 0), 0)
            addition = replace(addition, takes=takes, fingerprint_count=len(person.fingerprints))
            if not (grown := with_record(self._theirs, person, addition)):
                raise ConflictError(mine.name)
            self._set(key, grown)
