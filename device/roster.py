"""Speakers' names, and what becomes of them when two programs change one file."""

import unicodedata
from dataclasses import replace

from locutor.device.constants import MAX_NAME_BYTES
from locutor.device.errors import EnrolmentError, ModelError
from locutor.device.model import Model


def canonical_name(name: str) -> str:
    """One spelling for a name, whether it was typed or came from a folder on macOS."""
    if not name.strip():
        raise EnrolmentError("a speaker needs a name")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise EnrolmentError(f"the name {name!r} holds a control character or is not valid Unicode")
    name = unicodedata.normalize("NFC", name)
    if len(name.encode()) > MAX_NAME_BYTES:
        raise EnrolmentError(f"the name {name!r} is longer than {MAX_NAME_BYTES} bytes")
    return name


def merge(ours: Model, theirs: Model, origin: Model | None) -> Model:
    """`theirs` with the changes that made `ours` from `origin`: the file as we last saw it, if we did."""
    if theirs.identity != ours.identity:
        if theirs.speakers:
            raise ModelError("it holds speakers of another model, who would be lost")
        if theirs.words:
            raise ModelError("it holds words of another model, which would be lost")
        return ours
    before = {speaker.name: speaker for speaker in origin.speakers} if origin else {}
    mine = {speaker.name: speaker for speaker in ours.speakers}
    merged = {speaker.name: speaker for speaker in theirs.speakers}
    for name in before | mine:
        old, new = before.get(name), mine.get(name)
        if new is old or new == old:
            continue
        if new is None:
            merged.pop(name, None)
        elif merged.get(name) in (old, new):
            merged[name] = new
        else:
            raise ModelError(f"it holds another enrolment of {name}, which would be lost: open it and enrol again")
    rule = theirs.rule if origin and ours.rule == origin.rule else ours.rule
    words = theirs.words if origin else ours.words or theirs.words
    return replace(theirs if origin else ours, rule=rule, words=words, speakers=tuple(merged.values()))
