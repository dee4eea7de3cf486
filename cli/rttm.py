"""Who spoke when, in NIST's Rich Transcription Time Marked format, which diarisation tools read."""

import re
from collections.abc import Iterable, Iterator, Sequence

from locutor.device import Event, Status


def as_rttm(events: Iterable[Event], recording: str, speakers: Sequence[str]) -> Iterator[str]:
    """A line for each turn that is long enough to judge. All who get no name share one label."""
    labels = _labels(speakers)
    for event in events:
        if event.final and event.status in (Status.MATCH, Status.UNKNOWN):
            times, label = f"{event.start:.2f} {event.end - event.start:.2f}", labels[event.speaker]
            yield f"SPEAKER {_field(recording)} 1 {times} <NA> <NA> {label} {event.confidence:.2f} <NA>"


def _field(text: str) -> str:
    return re.sub(r"\s", "_", text)


def _labels(speakers: Sequence[str]) -> dict[str | None, str]:
    """No two are the same. A name that can stand as it is does."""
    labels: dict[str | None, str] = {name: name for name in speakers if _field(name) == name}
    taken = set(labels.values())
    for name in (*speakers, None):
        if name not in labels:
            label = "unknown" if name is None else _field(name)
            while label in taken:
                label += "_"
            labels[name] = label
            taken.add(label)
    return labels
