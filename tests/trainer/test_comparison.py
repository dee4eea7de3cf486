from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from locutor.device import Model
from locutor.trainer import train
from locutor.trainer.comparison import Comparison, compare
from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Options
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.run import Run
from locutor.trainer.significance import Gain

TINY = Model.built_in("tiny")
DEAF = replace(TINY, rule=replace(TINY.rule, threshold=np.full(32, 30000)))


@pytest.fixture(scope="module")
def corpus():
    return Corpus.find(files("locutor.cli") / "demo_voices/base")


def test_a_gain_from_one_speaker_is_noise_however_many_clips_they_have():
    speakers = np.repeat(np.arange(10), 100)
    assert not Gain.of(speakers == 0, speakers).is_real
    assert Gain.of(np.arange(1000) % 10 == 0, speakers).is_real


@pytest.mark.parametrize(
    ("guests", "gain", "is_better"),
    [
        ((0.04, 0.03), Gain(0.05, 0.02), True),
        ((0.03, 0.03), Gain(0.01, 0.02), False),
        ((0.08, 0.03), Gain(0.3, 0.02), False),
        ((0.04, 0.08), Gain(-0.05, 0.02), True),
        ((0.09, 0.08), Gain(0.05, 0.02), False),
    ],
)
def test_better_means_the_guest_rate_first_and_then_a_real_gain(guests, gain, is_better):
    assert Comparison(20, (0, 0), guests, gain, 0.05).is_better == is_better


def test_both_models_hear_the_same_clips(corpus):
    same, worse = (compare(new, TINY, corpus, [*corpus.speakers][:6], "quick", Run()) for new in (TINY, DEAF))
    assert same.gain == (0, 0) and same.owners[0] > 0.1
    assert worse.owners == (0, same.owners[0])


@pytest.mark.parametrize(("options", "kept"), [({}, True), ({"from_scratch": True}, False), ({"codewords": 16}, False)])
def test_train_keeps_the_built_in_model_unless_told_otherwise(corpus, monkeypatch, capsys, options, kept):
    monkeypatch.setattr(train, "ENOUGH_SPEAKERS", 20)
    monkeypatch.setattr(RobustRecipe, "train", lambda *_: DEAF.with_guest_rate(0.999))  # So neither breaks its rate.
    model = train.train(corpus, Options("tiny", effort="quick", enroll=False, **options), Run(verbose=True))
    assert (model == TINY) == kept
    assert "beside the built-in tiny: in simulated homes of 4 held-out speakers" in capsys.readouterr().err
