"""A corpus as a CSV, TSV or JSON Lines file, with a path and a label in each row."""

import csv
import io
import json
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from locutor.audio.columns import Columns, find_columns
from locutor.audio.decode import blocks
from locutor.audio.lists import locator, number, read_lines, span
from locutor.audio.source import Clip, Labels, Segment, Source, canonical
from locutor.device.errors import AudioError, AudioWarning

DELIMITERS = "\t,;|"
HEADER_WITHIN_LINES = 50
TIME_WORDS = re.compile("start|begin|onset|offset|stop", re.IGNORECASE)

Cells = tuple[int, list[str]]  # a line's number, and a cell for each heading


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the keys of `Columns.places`
    unknown: tuple[str, ...]


def read_table(path: Path, labels: Labels) -> list[Clip]:
    """Paths start from the list's folder, from `clips` beside it as in Common Voice, or from the working folder."""
    columns, rows = _read(path, labels)
    if not rows:
        raise AudioError(f"{path}: lists no clips")
    locate = locator(path, [row.cells["path"] for row in rows], [path.parent, path.parent / "clips", Path()])
    files = [locate(row.cells["path"], f"{path}, line {row.line}") for row in rows]
    if not columns.units and (times := _unread_times(columns, rows, files)):
        raise AudioError(
            f"{path}: the times of the clips may be in {times}; call such columns 'start' and 'end', or remove them"
        )
    clips: dict[Source, tuple[int, Clip]] = {}
    for (line, cells, _), file in zip(rows, files, strict=True):
        where = f"{path}, line {line}"
        source = _segment(file, cells, columns, where) if any(map(cells.get, columns.units)) else file
        clip = Clip(canonical(cells[labels]), cells.get("recording") or file.parent.as_posix(), source)
        first_line, first = clips.setdefault(source, (line, clip))
        if first.label != clip.label:
            raise AudioError(f"{where}: gives {cells['path']} to {clip.label}, and line {first_line} to {first.label}")
    if None in columns.units.values():
        _check_seconds(path, [each for each in clips if isinstance(each, Segment) and each.end < math.inf])
    if unused := sorted(columns.rivals + columns.unknown):
        used = _quoted(columns, [columns.places[labels]])
        message = f"{path}: took the {labels} from {used}, and did not use {_quoted(columns, unused)}"
        warnings.warn(message, AudioWarning, stacklevel=1)
    return [clip for _, clip in clips.values()]


def is_table(path: Path, labels: Labels) -> bool:
    try:
        _read(path, labels)
    except AudioError:
        return False
    return True


def _segment(file: Path, cells: dict[str, str], columns: Columns, where: str) -> Segment:
    per_second = {key: 1000 if unit == "ms" else 1 for key, unit in columns.units.items()}
    if "end" in cells:
        start, end = span(cells["start"], cells["end"], where)
        start, end = start / per_second["start"], end / per_second["end"]
    else:
        start = span(cells["start"], "", where)[0] / per_second["start"]
        end = start + span("0", cells["duration"], where)[1] / per_second["duration"]
    return Segment(file, start, end, in_samples=columns.units["start"] == "samples")


def _check_seconds(path: Path, segments: Sequence[Segment]) -> None:
    """Milliseconds or samples that passed for seconds would give a whole file to whoever speaks first."""
    last = max(segments, key=lambda segment: segment.end, default=None)
    if last and _ends_long_before(Path(last.file), last.end):
        raise AudioError(
            f"{path}: {last.file} ends long before {last.end:g} s; "
            "if the times are not seconds, call the columns 'start_ms' and 'end_ms', or 'start_sample' and 'end_sample'"
        )


def _unread_times(columns: Columns, rows: Sequence[Row], files: Sequence[Path]) -> str:
    """Unknown columns that are named as times, tell rows of one file apart, or could be a start and an end."""
    values = {place: [number(row.unknown[at] or "0") for row in rows] for at, place in enumerate(columns.unknown)}
    values = {place: column for place, column in values.items() if not any(map(math.isnan, column))}
    times = {
        place
        for place, column in values.items()
        if TIME_WORDS.search(columns.headings[place]) or len(set(zip(files, column, strict=True))) > len(set(files))
    }
    for (first, starts), (second, ends) in pairwise(values.items()):
        if all(map(float.__lt__, starts, ends)) and not _ends_long_before(files[ends.index(max(ends))], max(ends)):
            times |= {first, second}
    return _quoted(columns, sorted(times))


def _ends_long_before(file: Path, seconds: float) -> bool:
    """False for a file that cannot be read, which is reported when its turn comes."""
    with suppress(AudioError, OSError), io.FileIO(file) as opened:
        return not sum(len(block.samples) for block in blocks(opened, seconds / 2, seconds / 2 + 1))
    return False


def _quoted(columns: Columns, places: Sequence[int]) -> str:
    return ", ".join(repr(columns.headings[place]) for place in places)


def _read(path: Path, labels: Labels) -> tuple[Columns, list[Row]]:
    """Totals and footnotes name no file, and are left out."""
    columns, body = _parse(path, read_lines(path, lambda head: _parse(path, head, labels)), labels)
    rows = []
    for line, cells in body:
        known = {key: cells[place] for key, place in columns.places.items()}
        if not known[labels] and re.search(r"\.\w+$", known["path"]):
            raise AudioError(f"{path}, line {line}: has no {labels} beside {known['path']}")
        if known[labels] and known["path"] not in ("", columns.headings[columns.places["path"]]):  # in joined lists
            rows.append(Row(line, known, tuple(cells[place] for place in columns.unknown)))
    return columns, rows


def _parse(path: Path, lines: Sequence[str], labels: Labels) -> tuple[Columns, Iterable[Cells]]:
    if next(filter(None, map(str.strip, lines)), "").startswith("{"):
        return _manifest(path, lines, labels)
    above, delimiter, columns = _header(path, lines, labels)
    return columns, _body(path, lines, above + 1, delimiter, len(columns.headings))


def _manifest(path: Path, lines: Sequence[str], labels: Labels) -> tuple[Columns, Iterable[Cells]]:
    """NeMo's form: an object on each line. Its keys are the headings."""
    entries: dict[int, dict[str, object]] = {}
    for line, text in enumerate(lines, 1):
        try:
            if text.strip():
                entries[line] = {key: value for key, value in json.loads(text).items() if value is not None}
        except (ValueError, AttributeError, RecursionError):
            raise AudioError(f"{path}, line {line}: is not one JSON object, as each line of a manifest is") from None
    keys = list(dict.fromkeys(key for entry in entries.values() for key in entry))
    if not (columns := find_columns(path, keys, labels)):
        raise AudioError(f"{path}: needs keys that name a path and a {labels}, such as 'audio_filepath' and 'label'")
    return columns, ((line, [str(entry.get(key, "")).strip() for key in keys]) for line, entry in entries.items())


def _body(path: Path, lines: Sequence[str], above: int, delimiter: str, width: int) -> Iterator[Cells]:
    body = [f"{line}\n" for line in lines[above:]]
    quote = '"' if delimiter != "\t" or _is_quoted(body) else None
    reader = csv.reader(body, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[width:])):
                raise AudioError(f"{path}, line {line}: has more cells than the header; quote any with a {delimiter!r}")
            yield line, [cell.strip() for cell in cells] + [""] * (width - len(cells))
            line = above + 1 + reader.line_num
    except csv.Error as error:
        raise AudioError(f"{path}, line {line}: has a stray quotation mark, or is not CSV ({error})") from None


def _is_quoted(tab_separated: Sequence[str]) -> bool:
    """Spreadsheets quote cells. Common Voice does not, and a sentence's quotation marks would swallow whole rows."""
    rows = csv.reader(tab_separated, delimiter="\t", skipinitialspace=True, strict=True)
    try:
        return not any("\n" in cell and "\t" in cell for row in rows for cell in row)
    except csv.Error:
        return False


def _header(path: Path, lines: Sequence[str], labels: Labels) -> tuple[int, str, Columns]:
    """The number of lines above the header, the delimiter, and what the header says."""
    for above, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
            if columns := find_columns(path, [cell.strip() for cell in cells], labels):
                return above, delimiter, columns
    first = next((line for line in lines if line.strip()), None)
    seen = f"it begins with {first[:60]!r}" if first else "it is empty"
    raise AudioError(f"{path}: needs a header row that names a path and a {labels} column; {seen}")
