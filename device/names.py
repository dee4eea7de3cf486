"""People's names: which may be given, and when two are the same. The C's names.c does the same, but for NFC."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from locutor.device.constants import MAX_NAME_BYTES, MAX_SPEAKERS
from locutor.device.errors import EnrolmentError, Refusal

_BLANKS = [0x20, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
_INVISIBLE = [0xAD, 0x34F, 0x61C, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x2070), 0xFEFF]
_INVISIBLE += [0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, 0x3164, 0xFFA0]  # Letters and symbols that draw nothing.
# Joiners, variation selectors and tags shape the character before them, so they stay at a name's end.
_SHAPERS = "".join(map(chr, [*range(0x180B, 0x1810), 0x200C, 0x200D, *range(0xFE00, 0xFE10), *range(0xE0000, 0xE1000)]))
# Latin, Greek, Cyrillic and Armenian, whose cases are the same in every Python's Unicode.
_CASED = range(0x41, 0x590), range(0x1E00, 0x2000)


@cache
def folds() -> dict[int, str]:
    """What a character counts as when names are compared, where that is not itself."""
    table = dict.fromkeys(_BLANKS, " ") | dict.fromkeys(_INVISIBLE, "")
    for letter in (chr(code) for block in _CASED for code in block):
        capital = letter.upper() if len(letter.upper()) == 1 else letter  # Through it, both sigmas become one.
        if capital.lower()[0] != letter:
            table[ord(letter)] = capital.lower()[0]
    return table


def trim_name(name: str) -> str:
    """Without the blanks at its ends."""
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise EnrolmentError(f"the name {name!r} holds a control character or is not valid Unicode", Refusal.BAD_NAME)
    blanks = "".join(map(chr, _BLANKS + _INVISIBLE))
    if not (name := name.strip(blanks)).strip(blanks + _SHAPERS):
        raise EnrolmentError("a speaker needs a name", Refusal.BAD_NAME)
    if len(name.encode()) > MAX_NAME_BYTES:
        raise EnrolmentError(f"the name {name!r} is longer than {MAX_NAME_BYTES} bytes", Refusal.BAD_NAME)
    return name


def canonical_name(name: str) -> str:
    """One spelling for a name, whether it was typed or came from a folder on macOS."""
    return trim_name(unicodedata.normalize("NFC", name))


@lru_cache(MAX_SPEAKERS)
def folded_name(name: str) -> str:
    """The same for names that differ only in case, spacing and invisible marks."""
    return " ".join(filter(None, name.translate(folds()).split(" ")))


def find_name(names: Sequence[str], name: str) -> int | None:
    """An older file may hold both "Al" and "al", so the very spelling comes first."""
    if name in names:
        return names.index(name)
    folded, others = folded_name(name), list(map(folded_name, names))
    return others.index(folded) if folded in others else None
