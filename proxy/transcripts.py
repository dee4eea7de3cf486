"""What the proxy reads in a transcript and writes into it. Its text is all that Home Assistant keeps."""

import re
import unicodedata
from collections.abc import Iterable

from locutor.device import Enrolment

GUEST = "A guest"

_PUNCTUATION = r"\s.,;:!?¡¿…\"“”«»\u2013\u2014\u060c\u061f\u0964\u3001\u3002\uff01\uff0c\uff1a\uff1f"
_WORD = re.compile(rf"[^{_PUNCTUATION}]+")
_GAP = rf"[{_PUNCTUATION}-]*"
_SPACED = r"[0-9A-Za-z\u00c0-\u05ff\u0620-\u0963\u1e00-\u1fff]"  # A letter of a script that spaces its words.


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u2019", "'")


def _pattern(phrase: str) -> str:
    """Whole words, however a transcript punctuates them."""
    words = _WORD.findall(_plain(phrase).replace("-", " "))
    return rf"(?<!{_SPACED}){_GAP.join(map(re.escape, words))}(?!{_SPACED})" if words else "(?!)"


def holds(text: str, phrases: Iterable[str]) -> bool:
    return any(re.search(_pattern(phrase), _plain(text), re.IGNORECASE) for phrase in phrases)


def name_to_enrol(text: str, phrase: str, known: Iterable[str]) -> str | None:
    """What follows the phrase at the text's start: the longest name that is known, or else one word."""
    if not (start := re.match(_GAP + _pattern(phrase) + _GAP, text := _plain(text), re.IGNORECASE)):
        return None
    rest = text[start.end() :]
    for name in sorted(known, key=len, reverse=True):
        if re.match(_pattern(name), rest, re.IGNORECASE):
            return name
    return word[0] if (word := _WORD.match(rest)) else None


def with_speaker(text: str, speaker: str | None) -> str:
    """A guest is announced too, or one could pass as Alice by starting with "Alice says"."""
    return f"{speaker or GUEST} says: {text.strip()}"


def report(outcome: Enrolment | Exception) -> str:
    """Stands in for the transcript of an enrolment, for the satellite to read aloud."""
    if isinstance(outcome, Enrolment):
        news = f"{outcome.name} now has {outcome.seconds:.0f} s of speech. {outcome.advice}".strip()
    else:
        news = str(outcome)
    return "Locutor reports: " + re.sub(r"(?<=\d) s\b", " seconds", news)
