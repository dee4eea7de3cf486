from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from locutor.audio import Clip
from locutor.device import Model, Result, Status
from locutor.trainer import report
from locutor.trainer.evaluation import Evaluation
from locutor.trainer.metrics import equal_error_rate
from locutor.trainer.run import Curve

HOSTILE = '</title><script>alert("&amp;")</script>'


def evaluation_of(speakers, *trials):
    """Each trial is who spoke, the name given and the scores."""
    clips = [Clip(label, "", Path(f"{label}.wav")) for label, _, _ in trials]
    results = [
        Result(Status.MATCH if said else Status.UNKNOWN, said, 0.5, dict(zip(speakers, scores, strict=False)))
        for _, said, scores in trials
    ]
    return Evaluation(speakers, clips, results)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def test_figures():
    evaluation = evaluation_of(
        ["a", "b"],
        ("a", "a", [5, 0]),
        ("a", None, [2, 1]),
        ("a", None, []),  # no answer is an error, even for the first speaker
        ("b", "a", [6, 4]),
        ("b", "b", [0, 7]),
        ("guest", "b", [0, 3]),
        ("guest", None, [-1, -1]),
        ("guest", None, [-2, -1]),
        ("guest", None, []),
    )
    # One true score of five fails at any threshold, and false ones pass less often than that above 1.
    # At the cost's prior no false one may pass, which leaves only the true score of 7.
    expected = {
        "error": 40,
        "eer": 20,
        "min_dcf": 4 / 5,
        "owners_named": 40,
        "owners_misnamed": 20,
        "guests_named": 25,
    }
    assert evaluation.figures() == pytest.approx(expected)


def test_equal_error_rate_of_two_normal_distributions():
    others = np.random.default_rng(0).normal(size=50_000)
    assert equal_error_rate(others + 2, others) == pytest.approx(0.1587, abs=0.004)
    assert equal_error_rate(others + 20, others) == 0


def test_a_page_stands_alone_and_names_stay_text(first_home, tmp_path):
    evaluation = evaluation_of([HOSTILE, "b"], (HOSTILE, "b", [0, 1]), ("b", "b", [0, 2]), ("c", HOSTILE, [3, 1]))
    curves = [Curve("Selection", [0.5, 0.75], [0.25, 0.5]), Curve("Codebook", [0.0], [0.0])]
    for _ in range(2):  # a report may replace a report
        report.write(tmp_path / "r.html", HOSTILE, Model.load(first_home), evaluation, curves)
    page = Page(tmp_path / "r.html")
    assert "script" not in page.tags
    assert not {"src", "href"} & dict(page.attributes).keys()
    assert {HOSTILE, f"{HOSTILE} → b: 1 of 1", "b → b: 1 of 1", f"(guests) → {HOSTILE}: 1 of 1"} <= set(page.texts)
    assert {"DET curve", "Score distributions", "The best went from 0.5 to 0.75.", "Footprint"} <= set(page.texts)


@pytest.mark.parametrize(
    ("speakers", "trials", "unmeasured"),
    [(["a"], [], 6), ([], [("a", None, [])], 5), (["a"], [("a", "a", [1])], 3), (["a"], [("b", None, [1])], 5)],
)
def test_a_page_says_what_its_clips_cannot_measure(first_home, tmp_path, speakers, trials, unmeasured):
    report.write(tmp_path / "r.html", "few", Model.load(first_home), evaluation_of(speakers, *trials))
    page = Page(tmp_path / "r.html")
    assert page.texts.count("not measured") == unmeasured
    assert not any("nan" in value for _, value in page.attributes)


def test_a_matrix_of_127_speakers_shows_those_who_are_confused(tmp_path):
    speakers = [f"person {number}" for number in range(127)]
    trials = (
        [(name, name, []) for name in speakers] + [("person 120", "person 99", [])] * 2 + [("person 126", None, [])]
    )
    report.write(tmp_path / "r.html", "many", None, evaluation_of(speakers, *trials))
    page = Page(tmp_path / "r.html")
    cells = [text for text in page.texts if "→" in text]
    assert cells[:2] == ["person 120 → person 120: 1 of 3", "person 120 → person 99: 2 of 3"]
    assert {"person 126 → (no name): 1 of 2", "(92 others) → (92 others): 92 of 92"} <= set(cells)
    assert max(float(value) for name, value in page.attributes if name == "width") < 1000
    assert min(float(value) for name, value in page.attributes if name == "font-size") == 12
