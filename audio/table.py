"""A corpus as a CSV or TSV file, with a path and a label in each row."""

import csv
import io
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
    """Each clip's line number, and its cells under the keys of `HEADINGS`."""
    lines = read_text(path).split("\n")
    above, delimiter, columns = _header(path, lines, labels)
    header = _cells(lines[above], delimiter)
    body = lines[above + 1 :]
    # Common Voice quotes nothing, so that a sentence may open a quotation and never close it.
    unquoted = delimiter == "\t" and all(line.count("\t") >= max(columns.values()) for line in body if line.strip())
    reader = csv.reader(
        io.StringIO("\n".join(body)),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=not unquoted,
    )
    line = above + 2
    try:
        for cells in reader:
            row = {key: cells[index].strip() if index < len(cells) else "" for key, index in columns.items()}
            if unquoted:
                row = {key: _unquote(cell) for key, cell in row.items()}
            if any(cell.strip() for cell in cells[len(header) :]):
                raise AudioError(
                    f"{path}, line {line}: has more cells than the header; quote those with a {delimiter!r}"
                )
            if row["path"] and row[labels]:
                if row["path"] != header[columns["path"]].strip():  # lists that were joined repeat their header
                    yield line, {"start": "", "end": ""} | row
            elif (row["path"] or row[labels]) and not cells[0].startswith("#"):
                has, lacks = ("path", labels) if row["path"] else (labels, "path")
                raise AudioError(f"{path}, line {line}: has no {lacks} beside {row[has]}")
            line = above + 2 + reader.line_num
    except csv.Error as error:
        raise AudioError(f"{path}, line {line}: has a stray quotation mark, or is not CSV ({error})") from None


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


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
