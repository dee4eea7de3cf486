"""A corpus as a CSV or TSV file, with a path and a label in each row."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from locutor.audio.lists import locator, read_text, segment
from locutor.audio.source import Clip, Labels, Source, canonical
from locutor.device.errors import AudioError

# What a column may be called, in order of preference. Case, spaces and punctuation do not count.
HEADINGS = {
    "path": "path filepath audiopath audiofilepath wavpath audiofile wavfile filename wavfilename file audio wav clip",
    "speaker": "speaker speakerid speakername clientid spkid spk person label name",
    "word": "word command keyword label sentence text",
    "recording": "recording recordingid session sessionid",
    "start": "start starttime",
    "end": "end endtime",
}
DELIMITERS = "\t,;|"
HEADER_WITHIN_LINES = 50


def read_table(path: Path, labels: Labels) -> list[Clip]:
    """Paths start from the list's folder, from `clips` beside it as in Common Voice, or from the working folder."""
    rows = list(_rows(path, labels))
    if not rows:
        raise AudioError(f"{path}: lists no clips")
    locate = locator(path, [row["path"] for _, row in rows], [path.parent, path.parent / "clips", Path()])
    clips: dict[Source, tuple[int, Clip]] = {}
    for line, row in rows:
        where = f"{path}, line {line}"
        file = locate(row["path"], where)
        source = segment(file, row["start"], row["end"], where) if row.get("start") or row.get("end") else file
        clip = Clip(canonical(row[labels]), row.get("recording") or file.parent.as_posix(), source)
        first_line, first = clips.setdefault(source, (line, clip))
        if first.label != clip.label:
            raise AudioError(f"{where}: gives {row['path']} to {clip.label}, and line {first_line} to {first.label}")
    return [clip for _, clip in clips.values()]


def is_table(path: Path, labels: Labels) -> bool:
    try:
        _header(path, read_text(path).split("\n", HEADER_WITHIN_LINES), labels)
    except AudioError:
        return False
    return True


def _rows(path: Path, labels: Labels) -> Iterator[tuple[int, dict[str, str]]]:
    """Each clip's line number, and its cells under the keys of `HEADINGS`. Totals and footnotes name no file."""
    lines = read_text(path).split("\n")
    above, delimiter, columns = _header(path, lines, labels)
    header = _cells(lines[above], delimiter)
    body = [f"{line}\n" for line in lines[above + 1 :]]
    quote = '"' if delimiter != "\t" or _is_quoted(body) else None
    reader = csv.reader(body, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line = above + 2
    try:
        for cells in reader:
            row = {key: cells[index].strip() if index < len(cells) else "" for key, index in columns.items()}
            if any(cell.strip() for cell in cells[len(header) :]):
                raise AudioError(f"{path}, line {line}: has more cells than the header; quote any with a {delimiter!r}")
            if not row[labels] and re.search(r"\.\w+$", row["path"]):
                raise AudioError(f"{path}, line {line}: has no {labels} beside {row['path']}")
            if row[labels] and row["path"] not in ("", header[columns["path"]].strip()):  # joined lists repeat it
                yield line, row
            line = above + 2 + reader.line_num
    except csv.Error as error:
        raise AudioError(f"{path}, line {line}: has a stray quotation mark, or is not CSV ({error})") from None


def _is_quoted(tab_separated: Sequence[str]) -> bool:
    """Spreadsheets quote cells. Common Voice does not, and a sentence's quotation marks would swallow whole rows."""
    rows = csv.reader(tab_separated, delimiter="\t", skipinitialspace=True, strict=True)
    try:
        return not any("\n" in cell and "\t" in cell for row in rows for cell in row)
    except csv.Error:
        return False


def _header(path: Path, lines: Sequence[str], labels: Labels) -> tuple[int, str, dict[str, int]]:
    """The number of lines above the header, the delimiter, and the place of each column that is of use."""
    for above, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for delimiter in DELIMITERS:
            names = [re.sub(r"[\W_]", "", cell.lower()) for cell in _cells(line, delimiter)]
            columns = {
                key: places[0]
                for key in ("path", labels, "recording", "start", "end")
                if (places := [names.index(name) for name in HEADINGS[key].split() if name in names])
            }
            if {"path", labels} <= columns.keys():
                if ("start" in columns) != ("end" in columns):
                    raise AudioError(f"{path}: needs both a start and an end column, in seconds, or neither")
                return above, delimiter, columns
    first = next((line for line in lines if line.strip()), None)
    seen = f"it begins with {first[:60]!r}" if first else "it is empty"
    raise AudioError(f"{path}: needs a header row that names a path and a {labels} column; {seen}")


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
