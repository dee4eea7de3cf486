from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from locutor.audio import find_clips, load
from locutor.device import Model, Recognizer, stages
from locutor.export.quantize import Calibration, quantize_rule
from locutor.trainer import run
from locutor.trainer.corpus import Corpus
from locutor.trainer.evaluation import evaluate
from locutor.trainer.options import Options
from locutor.trainer.robust import searches, vectors
from locutor.trainer.robust.candidates import usual_choice, weight_knots
from locutor.trainer.robust.directions import nuisance_directions
from locutor.trainer.robust.recipe import RobustRecipe
from locutor.trainer.split import Split
from locutor.trainer.train import train

VOICES = files("locutor.cli") / "demo_voices"
TINY = Options("tiny", effort="quick", from_scratch=True, guest_rate=1)


@pytest.mark.slow
def test_a_seed_gives_one_model_that_knows_its_speakers(small_corpus, monkeypatch):
    corpus, training = Corpus.find(small_corpus), run.Run()
    model = train(corpus, TINY, training)
    assert [curve.name for curve in training.curves] == ["selection", "weighting", "codebook"]
    later = [clip for clip in find_clips(VOICES / "test") if clip.label in model.names]
    assert evaluate(Recognizer(model), later).figures()["error"] < 20
    monkeypatch.setattr(run, "CORES", 1 + run.CORES)
    assert train(corpus, TINY, run.Run()).to_bytes() == model.to_bytes()


@pytest.mark.parametrize("found_is_poor", [True, False])
def test_a_second_trial_on_other_speakers_keeps_only_a_real_gain(monkeypatch, found_is_poor):
    corpus, poor, usual = Corpus.find(VOICES / "base"), np.arange(76, 84), usual_choice(8)  # the last double deltas
    recipe = RobustRecipe(corpus, TINY, run.Run(), Split.of(corpus, run.Run()))
    monkeypatch.setattr(searches, "usual_choice", lambda _: usual if found_is_poor else poor)
    monkeypatch.setattr(searches, "select_features", lambda *_: poor if found_is_poor else usual)
    trials = recipe.searches(16)
    np.testing.assert_array_equal(trials.select(8, recipe.plan.selection), usual)
    assert {*trials.judge.names}.isdisjoint(trials.second_judge().names)


@pytest.mark.parametrize("name", ["robust", "tiny"])
def test_the_devices_scores_are_the_trainers_cosines(name):
    """With every correction off, a score is the cosine of the centred vectors, less the speaker's nuisance."""
    built_in = Model.built_in(name)
    slopes, model = built_in.slopes, replace(built_in, rule=quantize_rule(Calibration(table_weight=0)))
    clips = [load(clip.path) for clip in find_clips(VOICES / "train")[::3]]
    home = Recognizer(model)
    home.enroll("first", *clips[:3], force=True)
    fixed = [home.identify(clip).scores["first"] / 64 for clip in clips]

    heard = [stages.extract(model.front_end, clip) for clip in clips]
    directions = (slopes.entries * (slopes.scales * (slopes.units / 2**30)[:, None])[..., None]).reshape(
        len(slopes.units), -1
    )
    centred = vectors.supervectors(model, [np.concatenate(heard[:3]), *heard]) - directions[0]
    floats = centred[1:] @ vectors.without(directions[1 : 1 + slopes.nuisance], centred[:1])[0]
    np.testing.assert_allclose(fixed, floats, atol=0.004, rtol=0.03)


def test_leading_directions_are_found():
    random = np.random.default_rng(0)
    planted = np.linalg.qr(random.normal(size=(300, 3)))[0].T
    rows = random.normal(size=(500, 3)) * [9, 7, 5] @ planted + random.normal(size=(500, 300))
    found = vectors.leading_directions(rows.astype(np.float32), 3)
    np.testing.assert_allclose(np.abs(found @ planted.T), np.eye(3), atol=0.2)


def test_equal_knots_leave_every_weight_alone():
    np.testing.assert_allclose(weight_knots(np.arange(84)).sum(1), 1)


def test_the_directions_leave_about_the_spread_that_the_others_have():
    random = np.random.default_rng(0)
    before = random.normal(size=(4000, 20)).astype(np.float32)
    after = before + random.normal(size=before.shape).astype(np.float32) * np.float32([9, 5] + [1] * 18)
    _, nuisance = nuisance_directions(before, after, 2)
    left = np.square(after - before).mean(0) * (1 - np.square(nuisance).sum(0))
    assert 0.3 < left[:2].min() < left[:2].max() < 1.5
