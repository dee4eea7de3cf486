"""What every kind of list needs: its text, the files that it names, and stretches of them."""

import math
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from locutor.audio.source import Segment
from locutor.device.errors import AudioError

PATHS_TRIED = 200  # to find the folder that a list's paths start from


def read_text(path: Path) -> str:
    """In the encodings that editors and spreadsheets write, with every line ended by a line feed."""
    from bs4 import UnicodeDammit

    try:
        data = path.read_bytes()
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}") from None
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise AudioError(f"{path}: is neither a folder nor a list in plain text; a workbook must be saved as CSV")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def locator(listing: Path, paths: Sequence[str], roots: Sequence[Path]) -> Callable[[str, str], Path]:
    """A function from a listed path, and its place in the list, to a file. One of `roots` serves the whole list."""

    def under(root: Path, path: str) -> Path:
        file = root / os.path.expanduser(path.replace("\\", "/"))  # noqa: PTH111 (Path's raises for "~draft.wav")
        return file.absolute() if str(file) == "-" else file  # a list never means standard input

    def locate(path: str, where: str) -> Path:
        if re.match(r"[A-Za-z][\w+.-]+://", path):
            raise AudioError(f"{where}: {path} is a URL, and Locutor reads only files: download it first")
        return under(root, path)

    tried = paths[:: len(paths) // PATHS_TRIED + 1]
    found = [sum(os.path.isfile(under(root, path)) for path in tried) for root in roots]  # noqa: PTH113 (never raises)
    root = roots[found.index(max(found))]
    if not max(found):
        locate(paths[0], str(listing))
        places = " or ".join(dict.fromkeys(os.path.realpath(root) for root in roots if root.is_dir()))
        raise AudioError(f"{listing}: its files, such as {paths[0]}, are not to be found from {places}")
    return locate


def segment(file: Path, start: str, end: str, where: str) -> Segment:
    """An end of -1, as in Kaldi, or of nothing is the end of the file."""
    try:
        first, last = (float(time.replace(",", ".")) for time in (start or "0", end or "-1"))
    except ValueError:
        first = last = math.nan
    if not 0 <= first < (last := math.inf if last == -1 else last):
        raise AudioError(f"{where}: {start} and {end} are not a start and a later end, in seconds")
    return Segment(file, first, last)
