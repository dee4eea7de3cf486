"""What the proxy reads in a transcript and writes into it. Its text is all that Home Assistant keeps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

GUEST, SAYS, REPORTS = "A guest", "says", "Locutor reports"
NAME = "{name}"

_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Scripts in which a word may run on into the next: also Thai and Lao, Burmese, Khmer, kana and Hangul.
_UNSPACED = _HAN + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\uff66-\uff9f\uac00-\ud7af"
_LETTER = f"[^ ,'{_UNSPACED}-]"
_GAP = "[ ,-]*"
_LEAD_IN = f"(?:[^ ,]+(?:[ ,][^ ,]+)?(?:,|(?<=[{_UNSPACED}]) ))??"  # "Okay, " but not "do not ".
# Where nothing marks a word's end, a longer run than these is a sentence.
_NEW_NAME = f"{_LETTER}[^ ,{_UNSPACED}]*|(?:[{_HAN}]{{1,4}}|(?:(?![{_HAN}])[{_UNSPACED}]){{1,10}})(?![^ ,])"


def _plain(text: str) -> str:
    """With one space between words, or one comma for any punctuation."""
    text = unicodedata.normalize("NFC", text).replace("\u2019", "'")
    text = "".join("," if unicodedata.category(each)[0] in "PS" and each not in "'-" else each for each in text)
    return re.sub(" ?,[ ,]*", ",", " ".join(text.split())).strip(" ,-")


def _words(phrase: str) -> str:
    """A pattern for them, however a transcript punctuates them."""
    return _GAP.join(map(re.escape, re.findall(f"{_LETTER}+|[^ ,-]", _plain(phrase))))


def _pattern(phrase: str) -> str:
    """The same, unless the last word goes on."""
    return f"{words}(?!(?<={_LETTER}){_LETTER})" if (words := _words(phrase)) else ""


def holds(text: str, phrases: Iterable[str]) -> bool:
    patterns = (f"(?:(?<!{_LETTER})|(?!{_LETTER})){_pattern(phrase)}" for phrase in phrases)
    return any(re.search(pattern, _plain(text), re.IGNORECASE) for pattern in patterns)


def name_after(phrase: str | None, text: str, known: Iterable[str], ends: bool) -> str | None:
    """None unless the text starts with the phrase and, with `ends`, stops after the name. Empty if it has no name.

    The name follows the phrase, or stands at its `{name}`. It is the longest that fits: a known one, or a new word.
    """
    if not phrase:
        return None
    before, after = map(_pattern, phrase.partition(NAME)[::2])
    text, fits = _plain(text), []
    heard = [name for name in known if re.search(_words(name), text, re.IGNORECASE)]  # Whole patterns compile slowly.
    candidates = [(_pattern(name), name) for name in heard] + [("[^ ,]+?" if after else _NEW_NAME, ""), ("", "")]
    for pattern, name in candidates:
        if match := re.match(f"{_LEAD_IN}{before}{_GAP}({pattern}){_GAP}{after}{'$' * ends}", text, re.IGNORECASE):
            fits.append((len(match[1]), match[1] and (name or match[1])))
    return max(fits, key=lambda fit: fit[0])[1] if fits else None


def wants_speaker(text: str, name_in: Sequence[str] | None) -> bool:
    """So does any text that could pass for the proxy's own words, as a guest's "Alice says..." would."""
    if name_in is None:
        return bool(text.strip())
    return holds(text, [*name_in, SAYS, REPORTS] if name_in else [REPORTS])


def with_speaker(text: str, speaker: str | None) -> str:
    return f"{speaker or GUEST} {SAYS}: {text.strip()}"


def report(news: str) -> str:
    """Stands in for a transcript, for the satellite to read aloud."""
    return f"{REPORTS}: " + re.sub(r"(?<=\d) s\b", " seconds", news)
