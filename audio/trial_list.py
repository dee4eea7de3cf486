"""A trial list: pairs of clips, each marked as one speaker's or as two speakers'."""

import csv
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locutor.audio.folders import by_label
from locutor.audio.kaldi import read_kaldi
from locutor.audio.lists import locator, read_lines
from locutor.audio.source import Source
from locutor.device.errors import AudioError

KEYS = {"1": True, "0": False, "target": True, "nontarget": False, "true": True, "false": False}
FORMS = "`1 a.wav b.wav` or `0 a.wav c.wav` as in VoxCeleb, or `a b target` or `a c nontarget` as in Kaldi"


@dataclass(frozen=True)
class TrialList:
    names: Sequence[str]  # of each clip, as the list writes them
    sources: Sequence[Source | list[Source]]  # for a speaker of Kaldi's, their utterances that no trial names
    speakers: NDArray[np.intp]  # (clips,), numbered from 0
    pairs: NDArray[np.intp]  # (trials, 2): the clip that enrols and the clip that is tried
    targets: NDArray[np.bool_]  # (trials,): whether one person speaks in both


def read_trial_list(path: Path, data: Path | None = None, enrolled: Container[str] = ()) -> TrialList:
    """`data` is the folder that its paths start from, or the Kaldi directory whose utterances it names.

    In Kaldi's, a trial may start with a speaker of that directory, or with one of the `enrolled`.
    """
    numbers: dict[str, int] = {}
    places, sides, keys = [], [], []
    for line, target, names in _trials(path):
        for name in names:
            if name not in numbers:
                numbers[name] = len(numbers)
                places.append(f"{path}, line {line}")
            sides.append(numbers[name])
        keys.append(target)
    if all(keys) or not any(keys):
        raise AudioError(f"{path}: needs trials of both kinds, each on a line such as {FORMS}")
    names, pairs, targets = list(numbers), np.array(sides, np.intp).reshape(-1, 2), np.array(keys)

    sources: list[Source | list[Source]]
    if ((folder := data or path.parent) / "wav.scp").is_file():
        clips, tried = read_kaldi(folder, "speaker"), set(pairs[:, 1].tolist())
        spare = by_label(clip for name, clip in clips.items() if name not in numbers)
        for number, (name, where) in enumerate(zip(names, places, strict=True)):
            if name not in clips and number in tried:
                raise AudioError(f"{where}: the utterance {name} is not in {folder / 'utt2spk'}")
            if not (name in clips or name in spare or name in enrolled):
                raise AudioError(f"{where}: {name} is not enrolled, and has no utterance in {folder} to enrol from")
        sources = [clips[name].path if name in clips else [clip.path for clip in spare.get(name, ())] for name in names]
        speakers = np.unique([clips[name].label if name in clips else name for name in names], return_inverse=True)[1]
    else:
        if data and not data.is_dir():
            raise AudioError(f"{data}: is not a folder; with a trial list, DATA is where its paths start")
        locate = locator(path, names, [data, data / "wav"] if data else [path.parent, path.parent / "wav", Path()])
        sources, speakers = list(map(locate, names, places)), _speakers(names, pairs, targets)
    return TrialList(names, sources, speakers, pairs, targets)


def is_trial_list(path: Path) -> bool:
    try:
        return path.is_file() and any(_trials(path))
    except AudioError:
        return False


def _trials(path: Path) -> Iterator[tuple[int, bool, list[str]]]:
    return _parse(path, read_lines(path, lambda head: next(_parse(path, head))))


def _parse(path: Path, lines: Sequence[str]) -> Iterator[tuple[int, bool, list[str]]]:
    """Each trial's line number, key and two names. A title or a header may stand above the first."""
    begun = False
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t,;") or line.startswith("#"):
            continue
        if trial := _trial(line):
            begun = True
            yield number, *trial
        elif begun or re.search(r"\w\.(wav|flac|m4a|mp3)\b", line):
            raise AudioError(f"{path}, line {number}: is not a trial such as {FORMS}")
    if not begun:
        raise AudioError(f"{path}: holds no trial such as {FORMS}")


def _trial(line: str) -> tuple[bool, list[str]] | None:
    for fields in _splits(line):
        if len(fields) == 3:
            # A word for a key comes first, since an utterance may be called 1.
            for key in (2, 0) if fields[2].isalpha() else (0, 2):
                if (target := KEYS.get(fields[key].lower())) is not None:
                    return target, fields[:key] + fields[key + 1 :]
    return None


def _splits(line: str) -> Iterator[list[str]]:
    """At spaces, as the field writes a list, and then as spreadsheets do."""
    if '"' not in line and "," not in line and ";" not in line:
        yield line.split()
    for delimiter in "\t,; ":
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
        yield [cell.strip() for cell in cells if cell.strip()]


def _speakers(names: Sequence[str], pairs: NDArray[np.intp], targets: NDArray[np.bool_]) -> NDArray[np.intp]:
    """By the part of each name that agrees with every key, such as `id10270`, or else as target trials link clips."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    for separators in (r"[/\\]", r"[-_/\\]"):
        for parts in zip(*(re.split(separators, name) for name in names), strict=False):
            speakers = np.unique(parts, return_inverse=True)[1]
            if np.array_equal(np.equal(*speakers[pairs.T]), targets):
                return speakers
    links = coo_array((np.ones(targets.sum()), tuple(pairs[targets].T)), shape=(len(names),) * 2)
    return np.asarray(connected_components(links, directed=False)[1], np.intp)
