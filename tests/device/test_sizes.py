"""The budgets of the small built-in models."""

import pytest

from locutor.device import Model, Recognizer


@pytest.mark.parametrize(("name", "base", "each"), [("robust", 115_000, 7000), ("tiny", 23_200, 1250)])
def test_sizes(voices, name, base, each):
    home = Recognizer.new(name)
    home.enroll("a name of some length", *voices["alice"])
    assert len(Model.built_in(name).to_bytes()) <= base
    assert len(home.model.speakers[0].section) <= each
