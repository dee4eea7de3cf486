"""What becomes of a recogniser's changes when another program has changed the file too."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import MAX_FINGERPRINTS
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.names import find_name, folded_name
from locutor.device.runtimes import RuntimeName, make_roster
from locutor.device.speakers import History, Speaker


@dataclass
class Change:
    """How a person came to be as they are."""

    source: str | None  # Their name at the last opening or saving. None for someone new.
    added: list[Speaker] = field(default_factory=list)  # A record of each enrolment since.
    rewritten: bool = False  # Whether they have lost speech that they had then.


class Changes:
    """Those since a recogniser was opened or saved, by the people's present names."""

    def __init__(self) -> None:
        self._people: dict[str, Change] = {}
        self._removed: set[str] = set()

    def add(self, name: str, speech: Speaker, is_new: bool) -> None:
        self._people.setdefault(name, Change(None if is_new else name)).added.append(speech)

    def replace(self, name: str) -> None:
        self._people.setdefault(name, Change(name)).rewritten = True

    def undo(self, name: str) -> None:
        change = self._people.setdefault(name, Change(name))
        if change.added and not change.rewritten:
            change.added.pop()
        else:
            change.rewritten = True

    def rename(self, name: str, new_name: str) -> None:
        self._people[new_name] = self._people.pop(name, Change(name))

    def remove(self, name: str) -> None:
        if source := self._people.pop(name, Change(name)).source:
            self._removed.add(source)

    def merge(self, ours: Model, theirs: Model, origin: Model | None, runtime: RuntimeName) -> Model:
        """`theirs` with the changes that made `ours` from `origin`: the file as we last saw it, if we did."""
        if theirs.identity != ours.identity:
            if theirs.speakers:
                raise ModelError("it holds speakers of another model, who would be lost")
            if theirs.words:
                raise ModelError("it holds words of another model, which would be lost")
            return ours
        speakers, histories = self._merge_people(ours, theirs, origin, runtime)
        rule = theirs.rule if origin and ours.rule == origin.rule else ours.rule
        words = theirs.words if origin else ours.words or theirs.words
        return replace(theirs if origin else ours, rule=rule, words=words, speakers=speakers, histories=histories)

    def _merge_people(
        self, ours: Model, theirs: Model, origin: Model | None, runtime: RuntimeName
    ) -> tuple[tuple[Speaker, ...], dict[bytes, History]]:
        before, mine, found = (_by_name(model) for model in (origin, ours, theirs))
        # To a file that we never saw, all of ours are new.
        changes, removed = (self._people, self._removed) if origin else ({name: Change(None) for name in mine}, set())
        sources = removed | {change.source for change in changes.values()}
        others = [name for name in found if name not in sources]
        # By the names in the file, which keeps its order.
        merged = {name: speaker for name, speaker in found.items() if name not in removed}
        histories = dict(theirs.histories)
        for name, change in changes.items():
            key, old = change.source or _key_for_newcomer(name, others), before.get(change.source or "")
            person = replace(ours, speakers=(mine[name],))
            if found.get(key) not in (old, mine[name]):
                if change.rewritten or not origin:
                    raise _conflict(name)
                their_person = replace(theirs, speakers=(found[key],) if key in found else ())
                person = _add_again(change, person, their_person, _fingerprints(origin, old), runtime)
            for speaker in person.speakers:
                merged[key] = speaker
                histories.pop(speaker.section, None)
                histories |= person.histories
        _check_names([speaker.name for speaker in merged.values()], mine, found)
        return tuple(merged.values()), histories


def _key_for_newcomer(name: str, others: list[str]) -> str:
    """The name of their namesake in the file, or else a key that is nobody's name."""
    place = find_name(others, name)
    return f"\0{name}" if place is None else others[place]


def _by_name(model: Model | None) -> dict[str, Speaker]:
    return dict(zip(model.names, model.speakers, strict=True)) if model else {}


def _conflict(name: str) -> ModelError:
    return ModelError(f"it holds another enrolment of {name}, which would be lost: open it and enrol again")


def _check_names(names: list[str], ours: dict[str, Speaker], theirs: dict[str, Speaker]) -> None:
    """A name may not come to two people, as it would if we gave it to one and another program to another."""
    in_ours, in_theirs, counts = (Counter(map(folded_name, each)) for each in (ours, theirs, names))
    for name in names:
        if counts[folded := folded_name(name)] > max(in_ours[folded], in_theirs[folded]):
            raise _conflict(name)


def _fingerprints(model: Model | None, speaker: Speaker | None) -> NDArray[np.uint32]:
    history = model.history_of(speaker) if model and speaker else None
    return history.fingerprints if history else np.empty(0, np.uint32)


def _add_again(change: Change, ours: Model, theirs: Model, old: NDArray[np.uint32], runtime: RuntimeName) -> Model:
    """Adds our enrolments to their version of one person. If they removed that person, only ours are left."""
    (speaker,), roster = ours.speakers, make_roster(theirs, runtime)
    name = theirs.names[0] if theirs.speakers else speaker.name
    new, known = _fingerprints(ours, speaker)[len(old) :], _fingerprints(theirs, next(iter(theirs.speakers), None))
    unheard = new[~np.isin(new, known)]
    if change.added and 2 * len(unheard) >= len(new):  # Or else they have enrolled the same audio.
        for number, speech in enumerate(change.added):
            # Where both of us brought the name in, it may be two people's.
            if roster.put(speech, name, join=True, force=bool(change.source or number)):
                raise _conflict(name)
    if change.source not in (None, speaker.name):
        roster.rename(name, speaker.name)
    model = roster.model
    if model is theirs:
        return theirs
    fingerprints = np.concatenate([known, unheard])[:MAX_FINGERPRINTS]
    return replace(
        model, histories={key: replace(each, fingerprints=fingerprints) for key, each in model.histories.items()}
    )
