"""A benchmark's figures, as a Markdown table of the manual."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class GuestCell:
    """A cell that includes Locutor's share of guests named, beside the guest rate that it was set to. In percent."""

    text: str
    guests: float
    guest_rate: float

    def __str__(self):
        return self.text


@dataclass(frozen=True)
class Table:
    name: str  # By which the manual marks its copies.
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1  # So many columns name a row, and the rest hold figures.
    trained: bool = False  # The benchmark trained its model, in floats, which another processor rounds differently.

    def cells(self):
        """By (the row's labels..., the column's heading)."""
        return {
            (*map(str, row[: self.labels]), heading): cell
            for row in self.rows
            for heading, cell in list(zip(self.header, row, strict=True))[self.labels :]
        }

    def __str__(self):
        rule = "|---" * len(self.header) + "|"
        return "\n".join([marker(self.name), to_line(self.header), rule, *map(to_line, self.rows)])


def marker(name):
    return f"<!-- benchmark: {name} -->"


def to_line(cells):
    return "|" + "".join(f" {cell} |" if str(cell) else " |" for cell in cells)


def model_label(base):
    """For a built-in model's name or a file."""
    return f"`{Path(base).stem}`"
