"""HTML and SVG as a tree of elements, so that a name can only ever be text."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str, **attributes: str | float) -> Element:
    """`class_` stands for `class`, and `text_anchor` for `text-anchor`."""
    element = Element(name)
    for key, value in attributes.items():
        element.set(key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{value:.5g}")
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + item
        else:
            element.text = (element.text or "") + item
    return element


def table(headings: Sequence[str], rows: Iterable[Sequence[Element | str]]) -> Element:
    head = tag("tr", *(tag("th", heading) for heading in headings))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head, *body), class_="scroll")


def figure(title: str, drawing: Element, note: str) -> Element:
    return tag("figure", tag("h3", title), drawing, tag("figcaption", note))
