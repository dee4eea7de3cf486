"""The part of a report that shows an evaluation."""

from pathlib import Path
from statistics import NormalDist
from xml.etree.ElementTree import Element

import numpy as np

from locutor.trainer.evaluation import FIGURES, Evaluation, Scores, error_rates
from locutor.trainer.report.markup import figure, table, tag
from locutor.trainer.report.plot import Axis, linear_axis, plot

DET_TICKS = (0.1, 0.5, 2, 5, 20, 50, 80, 95)
WORST_CLIPS = 20
LABEL_LENGTH = 16


def accuracy_sections(evaluation: Evaluation) -> list[Element]:
    truth, scores, owners = evaluation.truth, evaluation.scores, evaluation.owners
    tiles = [
        tag("div", tag("b", "not measured" if value is None else f"{value:.1f}%"), FIGURES[key])
        for key, value in evaluation.figures().items()
    ]
    plots = []
    if truth.any() and not truth.all():
        plots.append(_det_curve(scores[truth], scores[~truth]))
    if np.isfinite(scores).any():
        groups = {"own voice": truth, "other owners": ~truth & owners[:, None], "guests": ~owners}
        plots.append(_distributions({name: scores[where].ravel() for name, where in groups.items()}))
    return [
        tag("h2", "Accuracy"),
        tag(
            "p",
            f"Speakers enrolled: {len(evaluation.speakers)}. Clips of theirs: {owners.sum()}. "
            f"Clips of guests: {(~owners).sum()}. The two error rates compare scores; "
            "the other figures count the names that were given.",
        ),
        tag("div", *tiles, class_="tiles"),
        *(tag("p", f"Left out: {problem}") for problem in evaluation.unreadable),
        tag("div", *plots, class_="plots"),
        tag("h2", "Confusion matrix"),
        tag("p", "A row is who spoke, and a column is the name given. Point at a cell for its count."),
        _confusion(evaluation),
        tag("h2", "Worst clips"),
        *_worst_clips(evaluation),
    ]


def _det_curve(own: Scores, others: Scores) -> Element:
    deviate = np.vectorize(NormalDist().inv_cdf)
    ticks = {float(deviate(tick / 100)): f"{tick:g}" for tick in DET_TICKS}
    rejected, accepted = (deviate(rate.clip(1e-6, 1 - 1e-6)) for rate in error_rates(own, others))
    shown = np.maximum(accepted, rejected) <= max(ticks)
    lines = {"this model": (accepted[shown], rejected[shown]), "equal errors": ([*ticks], [*ticks])}
    drawing = plot(Axis("false scores accepted, %", ticks), Axis("true scores rejected, %", ticks), lines)
    return figure("DET curve", drawing, "Every clip against every speaker. The lower left corner is best.")


def _distributions(groups: dict[str, Scores]) -> Element:
    groups = {name: scores[np.isfinite(scores)] for name, scores in groups.items()}
    edges = np.histogram_bin_edges(np.concatenate([*groups.values()]), 40)
    lines = {
        name: (edges.repeat(2), np.r_[0, (100 * np.histogram(scores, edges)[0] / scores.size).repeat(2), 0])
        for name, scores in groups.items()
        if scores.size
    }
    shares = linear_axis("share of the group, %", [heights for _, heights in lines.values()])
    drawing = plot(linear_axis("score", edges), shares, lines)
    return figure("Score distributions", drawing, "What each speaker's tables give each kind of clip.")


def _confusion(evaluation: Evaluation) -> Element:
    spoke, said = (np.c_[marks, ~marks.any(1)] for marks in (evaluation.truth, evaluation.answers))
    counts = np.zeros((spoke.shape[1],) * 2, int)
    np.add.at(counts, (spoke.argmax(1), said.argmax(1)), 1)
    rows, columns = [*evaluation.speakers, "(guests)"], [*evaluation.speakers, "(no name)"]
    cell = int(np.clip(900 // len(rows), 7, 36))
    font = min(cell, 12)
    margin = round(0.7 * font * min(max(map(len, rows + columns)), LABEL_LENGTH)) + 8
    side = cell * len(rows)

    parts = []
    for i, (row, column) in enumerate(zip(rows, columns, strict=True)):
        middle = (i + 0.5) * cell
        parts.append(tag("text", _shorten(row), x=-5, y=middle, text_anchor="end"))
        parts.append(tag("text", _shorten(column), x=5, y=middle, transform="rotate(-90)"))
    for at in [*range(0, side, cell if cell > font else 5 * cell), side]:
        parts += [tag("line", x1=at, x2=at, y1=0, y2=side), tag("line", x1=0, x2=side, y1=at, y2=at)]
    for i, j in np.argwhere(counts).tolist():
        count, total = counts[i, j], counts[i].sum()
        kind = "right" if i == j else "unnamed" if j == len(rows) - 1 else "wrong"
        hint = tag("title", f"{rows[i]} \N{RIGHTWARDS ARROW} {columns[j]}: {count} of {total}")
        box = {"x": j * cell, "y": i * cell, "width": cell, "height": cell}
        parts.append(tag("rect", hint, class_=kind, opacity=0.55 + 0.4 * count / total, **box))
        if cell >= 2 * font:
            parts.append(tag("text", str(count), x=(j + 0.5) * cell, y=(i + 0.5) * cell, text_anchor="middle"))
    size = margin + side + 1
    view = f"{-margin} {-margin} {size} {size}"
    drawing = tag("svg", *parts, viewBox=view, width=size, height=size, font_size=font, class_="matrix")
    return tag("div", drawing, class_="scroll")


def _shorten(name: str) -> str:
    return name if len(name) <= LABEL_LENGTH else name[: LABEL_LENGTH - 1] + "\N{HORIZONTAL ELLIPSIS}"


def _worst_clips(evaluation: Evaluation) -> list[Element]:
    own = np.where(evaluation.truth, evaluation.scores, -np.inf).max(1, initial=-np.inf)
    best = evaluation.scores.max(1, initial=-np.inf)
    named = [result.speaker is not None for result in evaluation.results]
    wrong = np.flatnonzero((evaluation.truth != evaluation.answers).any(1)).tolist()
    if not wrong:
        return [tag("p", "Every clip got the right answer.")]
    rows = []
    for i in sorted(wrong, key=lambda i: (not named[i], -best[i] if named[i] else own[i]))[:WORST_CLIPS]:
        clip, result = evaluation.clips[i], evaluation.results[i]
        answer = result.speaker or tag("i", result.status.value.replace("_", " "))
        likeliest = evaluation.speakers[evaluation.scores[i].argmax()] if result.scores else ""
        shown = [f"{score:.2f}" if np.isfinite(score) else "" for score in (best[i], own[i])]
        speaker = tag("span", clip.label, tag("i", "" if evaluation.owners[i] else " (guest)"))
        rows.append([str(Path(clip.recording, Path(str(clip.path)).name)), speaker, answer, likeliest, *shown])
    note = f"{len(rows)} of {len(wrong)} wrong answers: the surest wrong names, then the least recognised owners."
    return [tag("p", note), table(["Clip", "Speaker", "Answer", "Likeliest", "Its score", "Own score"], rows)]
