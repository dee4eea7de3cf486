from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from locutor.device import Model, Recognizer
from locutor.export.quantize import Calibration, quantize_rule
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.rule.measuring import Meter
from locutor.trainer.rule.similarity import similarities
from locutor.trainer.run import Run


@pytest.fixture(scope="module")
def population():
    return Population.read(Corpus.find(files("locutor.cli") / "demo_voices/base"), Run())


def test_residents_have_no_part_in_the_background(population):
    residents, background = ({person.name for person in part} for part in (population.residents, population.background))
    assert (len(residents), len(background), residents & background) == (10, 10, set())


def test_the_trainers_similarities_are_the_devices(population):
    settings = Calibration(0.05, 1.5, 0.2, clip_gain=np.linspace(20, 8, 32), enrolment_offset=np.linspace(1, 0, 32))
    model = replace(Model.built_in("tiny"), rule=quantize_rule(settings))
    home = Simulator(population, np.eye(10)).home(4, np.random.default_rng(1))
    measured, device = Meter(model).measure(home), Recognizer(model)
    for place, person in enumerate(home.people):
        device.enroll(str(place), person.enrolment, force=True)
    results = [device.identify(clip) for person in home.people for clip in person.clips]
    scores = [[*result.scores.values()] for result in results if result.status in ("match", "unknown")]
    np.testing.assert_allclose(similarities(settings, measured)[: len(scores)], scores, atol=0.03)
