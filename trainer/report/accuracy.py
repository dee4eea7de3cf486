"""The part of a report that shows an evaluation."""

from collections.abc import Mapping
from pathlib import Path
from statistics import NormalDist
from xml.etree.ElementTree import Element

import numpy as np

from locutor.trainer.bootstrap import Comparison, Estimate
from locutor.trainer.evaluation import Evaluation
from locutor.trainer.metrics import FIGURES, Scores, error_rates
from locutor.trainer.report.confusion import confusion_sections
from locutor.trainer.report.markup import figure, table, tag
from locutor.trainer.report.plot import Axis, linear_axis, plot
from locutor.trainer.verification import Verification

DET_TICKS = (0.1, 0.5, 2, 5, 20, 50, 80, 95)
WORST_CLIPS = 20


def accuracy_sections(
    result: Evaluation | Verification, estimates: Mapping[str, Estimate], comparison: Comparison | None
) -> list[Element]:
    scores, details = result.scores, []
    if isinstance(result, Evaluation):
        targets, owners = result.truth, result.owners
        groups = {"own voice": targets, "other owners": ~targets & owners[:, None], "guests": ~owners}
        summary = (
            f"Speakers enrolled: {len(result.speakers)}. Clips of theirs: {owners.sum()}. "
            f"Clips of guests: {(~owners).sum()}. The two error rates and the cost compare scores; "
            "the other figures count the names that were given."
        )
        details = [*confusion_sections(result), tag("h2", "Worst clips"), *_worst_clips(result)]
    else:
        targets = result.targets
        groups = {"same speaker": targets, "two speakers": ~targets}
        summary = f"Trials: {len(targets)}, of which targets: {targets.sum()}."
    tiles = [
        tag("div", tag("b", estimate.text(key)), FIGURES[key], tag("small", estimate.interval_text(key)))
        for key, estimate in estimates.items()
    ]
    plots = []
    if targets.any() and not targets.all():
        plots.append(_det_curve(scores[targets], scores[~targets]))
    if np.isfinite(scores).any():
        plots.append(_distributions({name: scores[where].ravel() for name, where in groups.items()}))
    return [
        tag("h2", "Accuracy"),
        tag("p", f"{summary} Intervals are 95%, from resampling the speakers."),
        tag("div", *tiles, class_="tiles"),
        *(tag("p", f"Left out: {problem}") for problem in result.unreadable),
        tag("div", *plots, class_="plots"),
        *(_comparison(estimates, comparison) if comparison else []),
        *details,
    ]


def _comparison(estimates: Mapping[str, Estimate], comparison: Comparison) -> list[Element]:
    headings, *rows = comparison.table("This model", estimates)
    return [tag("h2", f"Against {comparison.name}"), table(headings, rows)]


def _det_curve(own: Scores, others: Scores) -> Element:
    deviate = np.vectorize(NormalDist().inv_cdf)
    ticks = {float(deviate(tick / 100)): f"{tick:g}" for tick in DET_TICKS}
    rejected, accepted = (deviate(rate.clip(1e-6, 1 - 1e-6)) for rate in error_rates(own, others))
    shown = np.maximum(accepted, rejected) <= max(ticks)
    lines = {"this model": (accepted[shown], rejected[shown]), "equal errors": ([*ticks], [*ticks])}
    drawing = plot(Axis("false scores accepted, %", ticks), Axis("true scores rejected, %", ticks), lines)
    return figure("DET curve", drawing, "The two errors at every threshold. The lower left corner is best.")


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
    return figure("Score distributions", drawing, "The scores of each kind of trial.")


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
