"""The audio in a folder, and whose it is."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from locutor.device.errors import AudioError

SUFFIXES = (
    ".3gp", ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".m4b", ".mka", ".mkv",
    ".mov", ".mp3", ".mp4", ".oga", ".ogg", ".opus", ".sph", ".w64", ".wav", ".weba", ".webm", ".wma",
)  # fmt: skip
# What macOS, its zip files and Synology servers leave beside people's files.
LITTER = (".", "__MACOSX", "@eaDir")


@dataclass(frozen=True)
class Clip:
    label: str  # the speaker, or the word
    recording: str  # the subfolder below the label's, or "" where there is none
    path: Path


def find_audio(folder: str | os.PathLike[str]) -> list[Path]:
    """Every audio file at any depth, in the same order on every system. There is at least one."""
    try:
        paths = list(_walk(Path(folder), ()))
    except OSError as error:
        raise AudioError(f"{error.filename}: {error.strerror}") from None
    if not paths:
        raise AudioError(f"{os.fspath(folder)}: no audio files in this folder")
    return paths


def find_clips(folder: str | os.PathLike[str]) -> list[Clip]:
    """The clips of `LABEL/clip.wav`, `LABEL/RECORDING/clip.wav` and `LABEL.wav`, ordered by label."""
    clips = []
    for path in find_audio(folder):
        label, *recording = path.relative_to(folder).parent.parts or [path.stem]
        # macOS spells "José" in file names with a separate accent; keyboards do not.
        clips.append(Clip(unicodedata.normalize("NFC", label), "/".join(recording), path))
    return sorted(clips, key=lambda clip: clip.label)


def by_label(clips: Iterable[Clip]) -> dict[str, list[Clip]]:
    groups: dict[str, list[Clip]] = {}
    for clip in clips:
        groups.setdefault(clip.label, []).append(clip)
    return groups


def find_paths(folder: str | os.PathLike[str]) -> dict[str, list[Path]]:
    """The files of each label that `find_clips` finds."""
    return {label: [clip.path for clip in clips] for label, clips in by_label(find_clips(folder)).items()}


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = Path(os.path.realpath(folder))
    if real in above:  # a link back up
        return
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith(LITTER):
            continue
        if path.is_dir():
            yield from _walk(path, (*above, real))
        elif path.suffix.lower() in SUFFIXES:
            yield path
