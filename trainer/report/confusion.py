"""Who was taken for whom, in a form that can be read for any number of speakers."""

from collections import Counter
from xml.etree.ElementTree import Element

from locutor.trainer.evaluation import Evaluation
from locutor.trainer.report.markup import table, tag

MOST_SPEAKERS = 36  # whose names and counts fit across the page
MOST_PAIRS = 20
CELL, FONT = 22, 12
LABEL_LENGTH = 16
GUESTS, OTHERS, NO_NAME = -1, -2, -3  # beside the speakers' own numbers


def confusion_sections(evaluation: Evaluation) -> list[Element]:
    number = {name: i for i, name in enumerate(evaluation.speakers)}
    counts = Counter(
        (number.get(clip.label, GUESTS), NO_NAME if result.speaker is None else number[result.speaker])
        for clip, result in zip(evaluation.clips, evaluation.results, strict=True)
    )
    names = dict(enumerate(evaluation.speakers)) | {GUESTS: "(guests)", NO_NAME: "(no name)"}
    heading = [tag("h2", "Confusion matrix"), tag("p", "A row is who spoke, and a column is the name given.")]
    if len(number) <= MOST_SPEAKERS:
        return [*heading, _matrix(counts, list(number.values()), names)]

    mistakes = [pair for pair, _ in counts.most_common() if pair[1] not in (pair[0], NO_NAME)]
    unnamed = [spoke for (spoke, said), _ in counts.most_common() if said == NO_NAME]
    mistakes.sort(key=lambda pair: pair[0] == GUESTS)
    # In this order, two people who are confused stand side by side.
    worst = dict.fromkeys([*(speaker for pair in mistakes for speaker in pair), *unnamed, *number.values()])
    shown = [speaker for speaker in worst if speaker != GUESTS][: MOST_SPEAKERS - 1]
    names[OTHERS] = f"({len(number) - len(shown)} others)"
    pooled: Counter[tuple[int, int]] = Counter()
    astray = 0
    for pair, count in counts.items():
        spoke, said = (speaker if speaker < 0 or speaker in shown else OTHERS for speaker in pair)
        if spoke == said and pair[0] != pair[1]:
            astray += count
        else:
            pooled[spoke, said] += count
    note = (
        f"Of {len(number)} speakers, these {len(shown)} were most often confused or, after those, left unnamed. "
        "The others share a row and a column, which meet at their right answers."
        + (f" Not drawn are {astray} clips of theirs that got another of their names." if astray else "")
    )
    clips = Counter(number.get(clip.label, GUESTS) for clip in evaluation.clips)
    rows = [
        [names[spoke], names[said], f"{counts[spoke, said]} of {clips[spoke]}"] for spoke, said in mistakes[:MOST_PAIRS]
    ]
    listed = [
        tag("h3", f"Commonest mistakes, {len(rows)} of {len(mistakes)}"),
        table(["Speaker", "Named", "Clips"], rows),
    ]
    return [*heading, tag("p", note), _matrix(pooled, [*shown, OTHERS], names), *(listed if rows else [])]


def _matrix(counts: Counter[tuple[int, int]], speakers: list[int], names: dict[int, str]) -> Element:
    rows, columns = [*speakers, GUESTS], [*speakers, NO_NAME]
    cell = min(max(CELL, 600 // len(rows)), 36)
    margin = round(0.7 * FONT * min(max(len(names[each]) for each in rows + columns), LABEL_LENGTH)) + 8
    side = cell * len(rows)

    parts = []
    for i, (row, column) in enumerate(zip(rows, columns, strict=True)):
        middle = (i + 0.5) * cell
        parts.append(tag("text", _shorten(names[row]), x=-5, y=middle, text_anchor="end"))
        parts.append(tag("text", _shorten(names[column]), x=5, y=middle, transform="rotate(-90)"))
    for at in range(0, side + 1, cell):
        parts += [tag("line", x1=at, x2=at, y1=0, y2=side), tag("line", x1=0, x2=side, y1=at, y2=at)]
    for i, row in enumerate(rows):
        total = sum(counts[row, column] for column in columns)
        for j, column in enumerate(columns):
            if count := counts[row, column]:
                kind = "right" if i == j else "unnamed" if column == NO_NAME else "wrong"
                hint = tag("title", f"{names[row]} \N{RIGHTWARDS ARROW} {names[column]}: {count} of {total}")
                box = {"x": j * cell, "y": i * cell, "width": cell, "height": cell}
                parts.append(tag("rect", hint, class_=kind, opacity=0.45 + 0.4 * count / total, **box))
                size = min(FONT, 1.45 * cell / len(str(count)))
                centre = {"x": (j + 0.5) * cell, "y": (i + 0.5) * cell}
                parts.append(tag("text", str(count), text_anchor="middle", font_size=size, **centre))
    size = margin + side + 1
    view = f"{-margin} {-margin} {size} {size}"
    drawing = tag("svg", *parts, viewBox=view, width=size, height=size, font_size=FONT, class_="matrix")
    return tag("div", drawing, class_="scroll")


def _shorten(name: str) -> str:
    """Long names are mostly numbered, so both ends stay."""
    half = LABEL_LENGTH // 2
    return name if len(name) <= LABEL_LENGTH else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[1 - half :]}"
