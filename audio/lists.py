"""What every kind of list needs: its text, the files that it names, and stretches of them."""

import math
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path

from locutor.device.errors import AudioError

HEAD_BYTES = 1 << 20
PATHS_TRIED = 200  # to find the folder that a list's paths start from


def read_lines(path: Path, check: Callable[[list[str]], object] = len) -> list[str]:
    """`check` may raise at the first lines of a long file, so that a wrong one is refused without reading it all."""
    try:
        with path.open("rb") as file:
            data = file.read(HEAD_BYTES)
            if len(data) == HEAD_BYTES:
                check(_lines(path, data)[:-1])
            return _lines(path, data + file.read())
    except OSError as error:
        raise AudioError(f"{path}: {error.strerror}") from None


def _lines(path: Path, data: bytes) -> list[str]:
    """In the encodings that editors and spreadsheets write."""
    from ftfy import guess_bytes

    with suppress(UnicodeDecodeError):
        if "\0" not in (text := guess_bytes(data.removeprefix(BOM_UTF8))[0]):
            return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    raise AudioError(f"{path}: is neither a folder nor a list in plain text; a workbook must be saved as CSV")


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


def number(cell: str) -> float:
    """With a decimal point or comma, or as a clock shows seconds. NaN for any other text."""
    try:
        return reduce(lambda above, part: 60 * above + part, map(float, cell.replace(",", ".").split(":")))
    except ValueError:
        return math.nan


def span(start: str, end: str, where: str) -> tuple[float, float]:
    """An end of -1, as in Kaldi, or of nothing is the end of the file."""
    first, last = number(start or "0"), number(end or "-1")
    if not 0 <= first < (last := math.inf if last == -1 else last):
        raise AudioError(f"{where}: {start} and {end} are not a start and a later end")
    return first, last
