from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from locutor.device import Model, Recognizer
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.rule.households import Predictions
from locutor.trainer.rule.measuring import HomeScorer
from locutor.trainer.rule.similarity import similarities
from locutor.trainer.run import Run


@pytest.fixture(scope="module")
def population():
    return Population.read(Corpus.find(files("locutor.cli") / "demo_voices/base"), Run())


def test_residents_have_no_part_in_the_background(population):
    residents, background = ({person.name for person in part} for part in (population.residents, population.background))
    assert (len(residents), len(background), residents & background) == (10, 10, set())


def homes(population, seed):
    return Simulator(population, np.eye(10)).homes(4, np.random.default_rng(seed))


def test_the_second_home_changes_the_enrolments_or_the_clips_and_keeps_the_other(population):
    kept = set()
    for seed in range(8):
        before, after = (home.people[0] for home in homes(population, seed))
        kept.add((before.enrolment is after.enrolment, before.clips is after.clips))
    assert kept == {(True, False), (False, True)}


def test_the_trainers_scores_are_the_devices(population):
    tiny, random = Model.built_in("tiny"), np.random.default_rng(0)
    network = Network(*(random.normal(0, 0.5, shape) for shape in ((16, tiny.probe_inputs), (16, 48), (2, 16))))
    network = network._replace(outputs=network.outputs / 4)
    curves = {"clip_gain": np.linspace(20, 8, 32), "enrolment_offset": np.linspace(1, 0, 32)}
    settings = Calibration(0.05, 1.5, 0.2, **curves, guest_weight=1, network=network)
    model, (home, _) = replace(tiny, rule=quantize_rule(settings)), homes(population, 1)
    (measured,), device = HomeScorer(model).measure([home]), Recognizer(model)
    for place, person in enumerate(home.people):
        device.enroll(str(place), person.enrolment, force=True)
    results = [device.identify(clip) for person in home.people for clip in person.clips]
    scores = [max(result.scores.values()) for result in results if result.status in ("match", "unknown")]
    similarity, mean, log_spread, _ = Predictions.of(measured, similarities(settings, measured), network)
    expected = np.take_along_axis((similarity - mean) / 2**log_spread, similarity.argmax(1)[:, None], 1)
    np.testing.assert_allclose(expected[: len(scores), 0], scores, rtol=0.02, atol=0.05)
