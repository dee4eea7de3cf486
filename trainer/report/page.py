"""The page, and where it may be written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, tostring

from locutor.device import LocutorError, Model
from locutor.trainer.bootstrap import Bootstrap, Comparison, Estimate
from locutor.trainer.evaluation import Evaluation
from locutor.trainer.report.accuracy import accuracy_sections
from locutor.trainer.report.markup import tag
from locutor.trainer.report.model import model_sections, search_sections
from locutor.trainer.verification import Verification

if TYPE_CHECKING:
    from locutor.trainer.run import Curve

OPENING = b"<!doctype html>\n<!-- A Locutor report. The next one of this name replaces it. -->\n"


def check_destination(path: Path) -> None:
    """A report replaces nothing but an earlier report. Call this before any long work."""
    if not path.parent.is_dir():
        raise LocutorError(f"{path}: its folder does not exist")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(OPENING)) not in (b"", OPENING):
                raise LocutorError(f"{path}: exists and is not a report; choose another name")


def write(
    path: Path,
    title: str,
    model: Model | None,
    evaluation: Evaluation | Verification | None = None,
    curves: Sequence[Curve] = (),
    estimates: Mapping[str, Estimate] | None = None,
    comparison: Comparison | None = None,
) -> None:
    """`estimates` are the evaluation's, where the caller has them already."""
    sections = []
    if evaluation:
        sections += accuracy_sections(evaluation, estimates or Bootstrap(evaluation.metrics()).estimates(), comparison)
    sections += [*search_sections(curves), *(model_sections(model) if model else [])]
    check_destination(path)
    try:
        path.write_bytes(OPENING + _html(title, sections).encode(errors="backslashreplace"))
    except OSError as error:
        raise LocutorError(f"{path}: {error.strerror}") from None


def _html(title: str, sections: Sequence[Element]) -> str:
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", files(__package__).joinpath("style.css").read_text()),
    ]
    page = tag("html", tag("head", *head), tag("body", tag("h1", title), *sections), lang="en")
    return tostring(page, encoding="unicode", method="html")
