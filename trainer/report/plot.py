"""Line plots as SVG."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike, NDArray

from locutor.trainer.report.markup import tag

WIDTH, HEIGHT = 460, 310
LEFT, RIGHT, TOP, BOTTOM = 66, 440, 30, 268


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Mapping[float, str]  # the first and the last are the axis's ends

    def place(self, values: ArrayLike, start: float, end: float) -> NDArray[np.float64]:
        return np.asarray(np.interp(np.asarray(values, float), [min(self.ticks), max(self.ticks)], [start, end]))


def linear_axis(title: str, values: ArrayLike, least_step: float = 0) -> Axis:
    """An axis over all of `values`, with about five round ticks."""
    low, high = float(np.min(values)), float(np.max(values))
    rough = max((high - low) / 5 or abs(high) / 10 or 1, least_step)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    steps = range(first, max(math.ceil(high / step), first + 1) + 1)
    return Axis(title, {n * step: f"{n * step:.6g}" for n in steps})


def plot(x: Axis, y: Axis, lines: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Element:
    """Up to three named lines."""
    parts = [
        tag("text", x.title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 6, text_anchor="middle"),
        tag("text", y.title, transform=f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)", text_anchor="middle"),
    ]
    for at, label in zip(x.place([*x.ticks], LEFT, RIGHT), x.ticks.values(), strict=True):
        parts.append(tag("line", x1=at, x2=at, y1=TOP, y2=BOTTOM))
        parts.append(tag("text", label, x=at, y=BOTTOM + 16, text_anchor="middle"))
    for at, label in zip(y.place([*y.ticks], BOTTOM, TOP), y.ticks.values(), strict=True):
        parts.append(tag("line", x1=LEFT, x2=RIGHT, y1=at, y2=at))
        parts.append(tag("text", label, x=LEFT - 6, y=at + 4, text_anchor="end"))
    for number, (name, (xs, ys)) in enumerate(lines.items()):
        points = np.c_[x.place(xs, LEFT, RIGHT), y.place(ys, BOTTOM, TOP)].round()
        points = points[np.diff(points, axis=0, prepend=-1).any(1)]
        path = " ".join(f"{px:g},{py:g}" for px, py in [*points, *points[-1:]])  # twice, so a lone point shows
        key = LEFT + 125 * number
        parts.append(tag("polyline", points=path, class_=f"line-{number}"))
        parts.append(tag("polyline", points=f"{key},14 {key + 18},14", class_=f"line-{number}"))
        parts.append(tag("text", name, x=key + 23, y=18))
    return tag("svg", *parts, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=f"{y.title} by {x.title}")
