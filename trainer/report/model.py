"""The parts of a report that show a model and the searches that made it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

import numpy as np

from locutor.device import Model
from locutor.device.blocks import from_blocks
from locutor.export.summary import feature_names, summarise, summary_rows
from locutor.trainer.report.markup import figure, table, tag
from locutor.trainer.report.plot import linear_axis, plot

if TYPE_CHECKING:
    from locutor.trainer.run import Curve


def search_sections(curves: Sequence[Curve]) -> list[Element]:
    plots = [_search_curve(curve) for curve in curves if curve.best]
    return [tag("h2", "Searches"), tag("div", *plots, class_="plots")] if plots else []


def model_sections(model: Model) -> list[Element]:
    names = feature_names(model.front_end)
    # A model stores each weight multiplied into a standard deviation; the codewords show it by itself.
    spreads = from_blocks(model.codebook.planes)[:, : len(names)].std(0)
    bars = [
        tag("div", name, tag("i", style=f"width:{100 * weight:.0f}%"), tag("span", f"{weight:.2f}"))
        for name, weight in zip(names, spreads / (spreads.max() or 1), strict=True)
    ]
    return [
        tag("h2", "Features and weights"),
        tag(
            "p",
            "c3 is the third cepstrum, E is energy, and each d is a difference over time. "
            "A weight is the spread of the codewords along a feature, against the widest.",
        ),
        tag("div", *bars, class_="weights"),
        tag("h2", "Footprint"),
        table([], summary_rows(summarise(model))),
    ]


def _search_curve(curve: Curve) -> Element:
    generations = np.arange(len(curve.best))
    drawing = plot(
        linear_axis("generation", generations, least_step=1),
        linear_axis("fitness", curve.best + curve.mean),
        {"best": (generations, curve.best), "mean": (generations, curve.mean)},
    )
    return figure(curve.name, drawing, f"The best went from {curve.best[0]:.4g} to {curve.best[-1]:.4g}.")
