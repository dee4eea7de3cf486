"""The manual's accuracy tables are true. `python -m benchmarks accuracy --write` renews them, and so this guard."""

import re

import pytest

from benchmarks.common import published
from benchmarks.common.tables import GuestCell, Table
from benchmarks.main import GROUPS, prepare

QUICK = ("conditions", "decisions")
CLIPS = 600  # About so many make a figure.
GUEST_BOUND = 1.4  # Times the guest rate: 7% at the default.
# Where more guests get in, as the manual says, and the most that may. No script renews these.
MISSES = {
    ("conditions-homes", "Locutor `phone`", "kitchen"): 12,
    ("decisions", "Homes of 13", "Guests named"): 8,
    ("decisions", "Homes of 29", "Guests named"): 10,
    ("guests", "AMR", "`robust`", "Homes of 1"): 15,
    ("guests", "AMR", "`robust`", "Of 2"): 12,
    ("guests", "days", "`tiny`", "Of 5"): 8,
    ("guests", "kitchen", "`phone`", "Homes of 1"): 13,
    ("guests", "kitchen", "`phone`", "Of 2"): 12,
    ("guests", "kitchen", "`phone`", "Of 5"): 9,
    ("guests", "MP3 at 16 kbit/s", "`tiny`", "Homes of 1"): 22,
    ("guests", "MP3 at 16 kbit/s", "`tiny`", "Of 2"): 12,
    ("guests", "MP3 at 16 kbit/s", "`tiny`", "Of 5"): 12,
    ("listening-robust", "A follow-up of 1 s", "Guests as clips"): 8,
    ("listening-robust", "Turns with no gap", "Guests named"): 18,
    ("listening-phone", "Turns with no gap", "Guests named"): 13,
    ("narrow-lines", "telephone", "Guests named"): 10,
    ("phrases", "Five takes of a word, then a sixth", "`phone`", "Of 2"): 8,
    ("phrases", "Five takes of a word, then a sixth", "`phone`", "Of 5"): 16,
    ("phrases", "Two takes of a sentence, then another day", "`robust`", "Homes of 1"): 8,
    ("shared-formats", "Telephone", "Homes of 1"): 8,
}


def margin(figure):
    """Two standard errors of a percentage, and at least a point. For a finer figure, ten in its last digit."""
    if (decimals := len(figure.partition(".")[2])) > 1:
        return 10 ** (1 - decimals)
    return max(1, 2 * (max(float(figure) * (100 - float(figure)), 0) / CLIPS) ** 0.5)


def agree(written, measured, margins):
    ours, theirs = (re.findall(r"\d+\.?\d*", str(cell).replace(",", "")) for cell in (measured, written))
    return len(ours) == len(theirs) and all(
        abs(float(one) - float(other)) <= margins * margin(other) for one, other in zip(ours, theirs, strict=True)
    )


def faults(table, pages=None):
    cells, copies = table.cells(), [*published.figures(table, pages)]
    for key in cells.keys() - {key for _, key, _ in copies}:
        yield f"{table.name} {key} is in no page"
    for page, key, written in copies:
        if not agree(written, cells[key], margins=3 if table.trained else 1):
            yield f"{page.name} gives {table.name} {key} as {written}, but it is {cells[key]}"
    for key, cell in cells.items():
        if isinstance(cell, GuestCell):
            bound, most = GUEST_BOUND * cell.guest_rate, MISSES.get((table.name, *key))
            if cell.guests > (most or bound):
                yield f"{table.name} {key} names {cell.guests:.1f}% of guests, over the bound"
            elif most and cell.guests <= bound:
                yield f"{table.name} {key} is no longer a miss"


@pytest.mark.speech
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in GROUPS["accuracy"]]
)
def test_the_manual_gives_what_is_measured(speech, need, name):
    if name == "guests":
        need("ffmpeg", "sox")
    benchmark, args = prepare(name, ["--speech", str(speech)])
    tables = [outcome for outcome in benchmark.run(args) if isinstance(outcome, Table)]
    found = [fault for table in tables for fault in faults(table)]
    assert tables
    assert not found, "\n".join(found)


PAGE = """Text.

<!-- benchmark: example -->
| System | far | Note |
|---|--:|---|
| **[`ours`](page.md)** | 60 / 2.5 | Kept |
| A peer | 90 / 5.0 | |

| System | far |
|---|---|
| `ours` | Not marked |
"""


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.md").write_text(PAGE)
    return tmp_path / "page.md"


def example(cell, label="`ours`"):
    return Table("example", ["System", "far"], [[label, cell]])


@pytest.mark.parametrize(
    ("cell", "passes"),
    [("57 / 3.7", True), ("55 / 2.5", False), ("65 / 2.5", False), ("60 / 3.9", False), ("60 / nan", False)],
)
def test_a_figure_may_move_only_by_the_margin(page, cell, passes):
    assert (not [*faults(example(cell), [page])]) == passes


def test_a_row_that_the_manual_has_lost_is_a_fault(page):
    assert "is in no page" in next(faults(example("60 / 2.5", label="renamed"), [page]))


def test_renewing_changes_only_what_was_measured_and_excuses_no_guests(page):
    table = example(GuestCell("40 / 7.5", guests=7.5, guest_rate=5))
    assert published.renew(table, [page]) == []
    assert page.read_text() == PAGE.replace("60 / 2.5", "40 / 7.5")
    (fault,) = faults(table, [page])
    assert "over the bound" in fault


def test_other_settings_cannot_overwrite_the_manual(capsys):
    with pytest.raises(SystemExit):
        prepare("conditions", ["--dev", "--write"])
    assert "--write" in capsys.readouterr().err


@pytest.mark.parametrize("name", [*GROUPS["speed"], *GROUPS["experiments"]])
def test_the_other_benchmarks_still_import(name):
    try:
        assert prepare(name, [])[0].run
    except ModuleNotFoundError as error:
        assert not error.name.startswith(("locutor", "benchmarks"))
        pytest.skip(f"needs {error.name}, from `make peers`")
