"""Scores for other tools, in Kaldi's form: a line of `ENROLLED CLIP SCORE` for each trial."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from locutor.device import LocutorError

LOWEST = -10_000.0  # for a trial without speech: below any score, and finite, as most tools require
_LINE = re.compile(rb"(\S.* \S.* -?\d+\.\d{8}\n)?")


def check_destination(path: Path) -> None:
    """A scores file replaces nothing but an earlier one. Call this before any long work."""
    if not path.parent.is_dir():
        raise LocutorError(f"{path}: its folder does not exist")
    if path.is_dir():
        raise LocutorError(f"{path}: is a folder")
    if path.is_file():
        with path.open("rb") as file:
            if not _LINE.fullmatch(file.readline(1 << 16)):
                raise LocutorError(f"{path}: exists and is not a scores file; choose another name")


def write(path: Path, scored_pairs: Iterable[tuple[str, str, float]]) -> None:
    """A name with a space in it is quoted. Eight decimals hold a score exactly."""
    check_destination(path)
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        rows = ((enrolled, clip, f"{max(score, LOWEST):.8f}") for enrolled, clip, score in scored_pairs)
        csv.writer(file, delimiter=" ", lineterminator="\n").writerows(rows)
