"""What the columns of a list mean, by their headings. Case, spaces and punctuation do not count."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from locutor.audio.source import Labels
from locutor.device.errors import AudioError

# What a column may be called, in order of preference.
HEADINGS = {
    "path": "path filepath audiopath audiofilepath wavpath audiofile wavfile filename wavfilename file audio wav clip",
    "speaker": "speaker speakerid speakername clientid spkid spk talker person label name",
    "word": "word command keyword label sentence text",
    "recording": "recording recordingid session sessionid",
    "start": "start begin onset offset",
    "end": "end stop offset",
    "duration": "duration dur length",
}
TIMES = "start", "end", "duration"
VAGUE = {"label", "name"}  # either may as well be a class, or the clip's own name
# Row numbers and Common Voice's columns, which say nothing of who speaks or when.
IDLE = "id index sentenceid sentencedomain upvotes downvotes age gender accents? variant locale segment"
_KNOWN = re.compile(" ".join([*HEADINGS.values(), IDLE, ""]).replace(" ", "|"))
_UNIT = r"(?:time)?(?:in)?(?:(?P<s>s|secs?|seconds?)|(?P<ms>ms|msecs?|milliseconds?)|(?P<samples>samples?))?"


@dataclass(frozen=True)
class Columns:
    headings: Sequence[str]
    places: dict[str, int]  # by the keys of `HEADINGS`
    units: dict[str, str | None]  # of each time: "s", "ms", "samples", or None where the heading gives none
    rivals: list[int]  # other columns that could hold the label
    unknown: list[int]


def find_columns(path: Path, headings: Sequence[str], labels: Labels) -> Columns | None:
    """None unless these are the headings of a path and a label."""
    names = [re.sub(r"[\W_]", "", heading.lower()) for heading in headings]
    places: dict[str, int] = {}
    units: dict[str, str | None] = {}
    rivals: list[int] = []
    for key in ("path", labels, "recording", *TIMES):
        found = [
            (place, match.lastgroup)
            for word in HEADINGS[key].split()
            for place, name in enumerate(names)
            if place not in places.values() and (match := re.fullmatch(word + _UNIT * (key in TIMES), name))
        ]
        if found:
            places[key], units[key] = found[0]
        if key == labels:
            rivals = [place for place, _ in found[1:]]
    if not {"path", labels} <= places.keys():
        return None

    if labels == "speaker" and rivals and names[places[labels]] in VAGUE:
        both = f"{headings[places[labels]]!r} or {headings[rivals[0]]!r}"
        raise AudioError(f"{path}: the speaker could be {both}; call the right column 'speaker'")
    if "end" in places or "start" not in places:
        places.pop("duration", None)  # It is then the whole file's, or says nothing new.
    if len(times := [key for key in TIMES if key in places]) == 1:
        raise AudioError(
            f"{path}: has only {headings[places[times[0]]]!r}, and needs a start with an end or a duration"
        )
    if {"id", "wav", "start", "stop"} <= set(names):  # SpeechBrain's
        units |= {"start": "samples", "end": "samples"}
    stated = next(filter(None, (units[key] for key in times)), None)
    units = {key: units[key] or stated for key in times}
    if len({unit == "samples" for unit in units.values()}) > 1:
        raise AudioError(f"{path}: has one time in samples and one that is not")
    unknown = [place for place, name in enumerate(names) if not _KNOWN.fullmatch(name) and place not in places.values()]
    return Columns(headings, places, units, rivals if labels == "speaker" else [], unknown)
