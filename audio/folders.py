"""The audio in a folder or a corpus, and whose it is."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from locutor.audio.source import Clip, Labels, Segment, Source, canonical
from locutor.device.errors import AudioError

SUFFIXES = (
    ".3g2", ".3ga", ".3gp", ".aac", ".ac3", ".aif", ".aifc", ".aiff", ".amr", ".ape", ".au", ".avi", ".awb", ".caf",
    ".dss", ".eac3", ".flac", ".flv", ".g722", ".gsm", ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3",
    ".mp4", ".mpg", ".mts", ".oga", ".ogg", ".opus", ".qcp", ".sph", ".spx", ".tta", ".w64", ".wav", ".weba", ".webm",
    ".wma", ".wmv", ".wv",
)  # fmt: skip
# What macOS, its zip files and Synology servers leave beside people's files.
LITTER = (".", "__MACOSX", "@eaDir")
# Folders that corpora keep above their speakers' own. Dev and Val are people.
PARTS = re.compile(
    r"(?-i:(?!(Dev|Val)$))(clips|wavs?|audio|flac|mp3|aac|data|recordings|train|training|test|testing|dev|val|valid|validation|eval)"
    r"([-_](clean|other|set|files|\d+))*\d*",
    re.IGNORECASE,
)


def find_audio(folder: str | os.PathLike[str]) -> list[Path]:
    """Every audio file at any depth, in the same order on every system. There is at least one."""
    try:
        paths = list(_walk(Path(folder), ()))
    except OSError as error:
        raise AudioError(f"{error.filename}: {error.strerror}") from None
    if not paths:
        raise AudioError(f"{os.fspath(folder)}: no audio files in this folder")
    return paths


def find_clips(data: str | os.PathLike[str], labels: Labels = "speaker") -> list[Clip]:
    """The clips of a corpus, ordered by label and then by path.

    `data` is a CSV or TSV list, a Common Voice folder, a Kaldi data directory, or a folder of `LABEL/clip.wav`,
    `LABEL/RECORDING/clip.wav` and `LABEL.wav`.
    """
    # Every command imports this module, and few read a list.
    from locutor.audio.kaldi import read_kaldi
    from locutor.audio.table import read_table

    path = Path(data)
    listing = _listing(path) if path.is_dir() else path
    if listing is None:
        clips = _folder_clips(path, labels)
    elif listing.name == "wav.scp":
        clips = list(read_kaldi(listing.parent, labels).values())
    else:
        clips = read_table(listing, labels)
    return sorted(clips, key=_order)


def by_label(clips: Iterable[Clip]) -> dict[str, list[Clip]]:
    groups: dict[str, list[Clip]] = {}
    for clip in clips:
        groups.setdefault(clip.label, []).append(clip)
    return groups


def find_paths(data: str | os.PathLike[str], labels: Labels = "speaker") -> dict[str, list[Source]]:
    """The files of each label that `find_clips` finds."""
    return {label: [clip.path for clip in clips] for label, clips in by_label(find_clips(data, labels)).items()}


def _order(clip: Clip) -> tuple[str, list[str], float]:
    return clip.label, os.fspath(clip.path).split(os.sep), clip.path.start if isinstance(clip.path, Segment) else 0  # noqa: PTH206


def _listing(folder: Path) -> Path | None:
    """The list that makes this a Kaldi or a Common Voice folder."""
    return next((path for name in ("wav.scp", "validated.tsv") if os.path.isfile(path := folder / name)), None)  # noqa: PTH113


def _folder_clips(folder: Path, labels: Labels) -> list[Clip]:
    from locutor.audio.table import is_table

    real = Path(os.path.realpath(folder))
    if real.name == "clips" and (listing := _listing(real.parent)):
        raise AudioError(f"{folder}: does not say whose each clip is: give {listing} instead")
    for inner in sorted(folder.iterdir()) if os.access(folder, os.R_OK) else ():
        if _listing(inner):
            raise AudioError(f"{folder}: {inner.name} is a whole corpus, not a {labels}: give {inner} instead")

    clips = []
    for path in find_audio(folder):
        label, *recording = path.relative_to(folder).parent.parts or [path.stem]
        clips.append(Clip(canonical(label), "/".join(recording), path))
    names = sorted({clip.label for clip in clips})
    only_parts = all(map(PARTS.fullmatch, names)) and (folder / names[0]).is_dir()
    if only_parts or len(names) == 1:
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() in (".csv", ".tsv") and is_table(path, labels):
                raise AudioError(f"{folder}: {path.name} says whose each clip is: give {path} instead")
    if only_parts:
        raise AudioError(
            f"{folder}: would make a {labels} of {' and of '.join(names)}; give the folder that has a subfolder"
            f" for each {labels}, or a CSV list with a path and a {labels} column"
        )
    return clips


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
