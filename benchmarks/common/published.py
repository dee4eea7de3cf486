"""The manual's copies of a table. Each stands below the table's marker, and may have any of its rows and columns."""

import re

from benchmarks import ROOT
from benchmarks.common.tables import marker, to_line


def manual():
    return [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def figures(table, pages=None):
    """Yields (page, key, text) for each published cell that `table` has measured."""
    for page in pages or manual():
        for _, row, column, key in _places(table, page.read_text("utf-8").split("\n")):
            yield page, key, row[column]


def renew(table, pages=None):
    """Puts the figures into every copy, and keeps its other cells. Returns the keys of those that no copy has."""
    cells, placed = table.cells(), set()
    for page in pages or manual():
        lines = page.read_text("utf-8").split("\n")
        if places := list(_places(table, lines)):
            for number, row, column, key in places:
                row[column] = cells[key]
                lines[number] = to_line(row)
                placed.add(key)
            page.write_text("\n".join(lines), "utf-8")
    return [key for key in cells if key not in placed]


def _places(table, lines):
    """Yields (line number, the row's cells, column, key)."""
    keys = {tuple(map(_plain, key)): key for key in table.cells()}
    for start in (number for number, line in enumerate(lines) if line == marker(table.name)):
        header = _split(lines[start + 1])
        for number in range(start + 3, len(lines)):
            if not lines[number].startswith("|"):
                break
            row = _split(lines[number])
            for column in range(table.labels, len(header)):
                if key := keys.get(tuple(map(_plain, [*row[: table.labels], header[column]]))):
                    yield number, row, column, key


def _split(line):
    return [cell.strip() for cell in line.split("|")[1:-1]]


def _plain(label):
    """Without the emphasis and links that a page may add."""
    return re.sub(r"\]\(.*?\)|[\[*`]", "", label)
