"""A corpus as a Kaldi data directory."""

import re
from collections.abc import Iterator
from pathlib import Path

from locutor.audio.lists import locator, read_lines, span
from locutor.audio.source import Clip, Labels, Segment, Source, canonical
from locutor.device.errors import AudioError


def read_kaldi(folder: Path, labels: Labels) -> dict[str, Clip]:
    """The clip of each utterance, from `wav.scp`, `utt2spk` (or for words `text`) and `segments` if there is one."""
    scp = list(_entries(folder / "wav.scp"))
    for where, _, value in scp:
        if value.endswith("|") or value.startswith("|"):
            raise AudioError(f"{where}: is a command, which Locutor never runs; write the audio file's path instead")
        if re.search(r"\.ark:\d+$", value):
            raise AudioError(f"{where}: points into a Kaldi archive; write the audio file's path instead")
    # Kaldi reads paths from the recipe's folder, two above data/train.
    roots = [folder, Path(), folder / "..", folder / "../.."]
    locate = locator(folder / "wav.scp", [value for _, _, value in scp], roots)
    files = {name: locate(value, where) for where, name, value in scp}

    sources: dict[str, tuple[str, Source]] = {name: (file.parent.as_posix(), file) for name, file in files.items()}
    if segmented := (folder / "segments").exists():
        sources = {}
        for where, name, value in _entries(folder / "segments"):
            recording, *times = value.split()
            if recording not in files or len(times) != 2:
                raise AudioError(f"{where}: should be an utterance, a recording of wav.scp, a start and an end")
            sources[name] = recording, Segment(files[recording], *span(times[0], times[1], where))

    clips = {}
    for where, name, label in _entries(folder / ("utt2spk" if labels == "speaker" else "text")):
        if name not in sources:
            raise AudioError(f"{where}: the utterance {name} is not in {'segments' if segmented else 'wav.scp'}")
        clips[name] = Clip(canonical(label), *sources[name])
    if labels == "speaker" and (unowned := sources.keys() - clips.keys()):
        raise AudioError(f"{folder / 'utt2spk'}: has no speaker for the utterance {min(unowned)}")
    if labels == "speaker" and len(clips) > 1 and all(name == clip.label for name, clip in clips.items()):
        raise AudioError(f"{folder / 'utt2spk'}: names no speakers: each utterance stands for itself")
    return clips


def _entries(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each line of a Kaldi table: where it is, its key and the rest."""
    seen: dict[str, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        if fields := line.strip().split(maxsplit=1):
            where = f"{path}, line {number}"
            if len(fields) < 2:
                raise AudioError(f"{where}: nothing follows {fields[0]}")
            if seen.setdefault(fields[0], fields[1]) != fields[1]:
                raise AudioError(f"{where}: {fields[0]} is there twice")
            yield where, fields[0], fields[1]
    if not seen:
        raise AudioError(f"{path}: is empty")
