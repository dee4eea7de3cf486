"""Where audio comes from: a file or a stretch of one, and whose it is."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Segment(os.PathLike[str]):
    """A stretch of a file, in seconds. `load` and `stream` read only that; to all else it is the file's path."""

    file: str | os.PathLike[str]
    start: float
    end: float  # infinite for the rest of the file
    in_samples: bool = False  # at the file's own rate, in place of seconds

    def __fspath__(self) -> str:
        return os.fspath(self.file)

    def __str__(self) -> str:
        return f"{self.file}[{self.start:.10g}:{self.end:.10g}]"


Source: TypeAlias = Path | Segment
Labels: TypeAlias = Literal["speaker", "word"]  # what a corpus is read for


@dataclass(frozen=True)
class Clip:
    label: str  # the speaker, or the word
    recording: str  # what a label's clips from one session share, or "" where that is not known
    path: Source


def canonical(label: str) -> str:
    """macOS spells "José" in file names with a separate accent; keyboards do not."""
    return unicodedata.normalize("NFC", label)
