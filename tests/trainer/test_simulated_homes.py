from dataclasses import replace
from importlib.resources import files
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from locutor.audio import Clip
from locutor.device import Model, Recognizer, stages
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.corpus import Corpus
from locutor.trainer.homes.mimicry import Mimic
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Simulator
from locutor.trainer.homes.speaking import FREE_SPEECH, PHRASE, speak
from locutor.trainer.people import Person
from locutor.trainer.rule.households import predict
from locutor.trainer.rule.measuring import HomeScorer
from locutor.trainer.run import Run
from locutor.trainer.split import Split


@pytest.fixture(scope="module")
def population():
    corpus = Corpus.find(files("locutor.cli") / "demo_voices/base")
    return Population.read(corpus, list(corpus.speakers)[:10], Run())


@pytest.mark.parametrize("judges", [(), ("0", "1")])
def test_nobody_has_two_roles_and_each_role_gets_every_kind_of_speaker(judges):
    clips = [Clip(str(n), str(day), Path()) for n in range(120) for day in range(2 if n < 20 else 1)]
    corpus = Corpus(Path(), clips, sources={str(n): "rare" for n in range(110, 120)})
    roles = [set(names) for names in vars(Split.of(corpus, Run(), judges)).values()]
    assert all(one.isdisjoint(other) for one, other in combinations(roles, 2))
    assert set.union(*roles) == corpus.speakers.keys()
    for role in roles[: 3 if judges else 4]:
        assert len(role) >= 24
        assert min(map(int, role)) < 20 and max(map(int, role)) >= 110


def test_a_source_is_drawn_by_its_share_whatever_its_size(population):
    people = [replace(person, source="few" if n < 2 else "many") for n, person in enumerate(population.people)]
    odds = replace(population, people=people, shares={"few": 3, "many": 1}).odds
    assert odds[:2].sum() / odds.sum() == pytest.approx(0.75)


def homes(population, seed):
    return Simulator(population, np.eye(10)).homes(4, np.random.default_rng(seed))


def test_the_second_home_changes_the_enrolments_or_the_clips_and_keeps_the_other(population):
    kept = set()
    for seed in range(8):
        before, after = (home.people[0] for home in homes(population, seed))
        kept.add((before.enrolment is after.enrolment, before.clips is after.clips))
    assert kept == {(True, False), (False, True)}


def test_people_with_takes_say_the_same_words_and_no_take_twice():
    takes = {word: [np.int16([100 * word + take]) for take in range(11)] for word in range(20)}
    people = [Person(name, [np.zeros(0, np.int16)], takes=takes) for name in "ab"]
    drawn = [speak(people, np.random.default_rng(seed)) for seed in range(20)]
    assert FREE_SPEECH not in {kind for kind, _ in drawn}
    for first, second in (said for kind, said in drawn if kind == PHRASE):
        assert {*first.enrolment // 100} == {*second.clips[0] // 100}
        assert len({*first.enrolment, *first.clips[0]}) == len(first.enrolment) + len(first.clips[0])


def test_a_mimic_uses_the_codewords_of_the_phrase(population):
    model, random = Model.built_in("robust"), np.random.default_rng(0)
    first, second = (Mimic(np.concatenate(person.recordings)) for person in population.people[:2])

    def roots(mimic, phrase):
        counts = stages.accumulate(model, stages.extract(model.front_end, next(mimic.takes(phrase, random))))[0]
        return np.sqrt(counts / counts.sum())

    phrases = [first.phrase(0.4, random) for _ in range(8)]
    overlaps = np.array([roots(first, x) for x in phrases]) @ np.transpose([roots(second, x) for x in phrases])
    others = overlaps[~np.eye(8, dtype=bool)]
    assert overlaps.diagonal().mean() > others.mean() + others.std()


@pytest.mark.parametrize("words", [FREE_SPEECH, PHRASE])
def test_the_trainers_scores_are_the_devices(population, words):
    tiny, random = Model.built_in("tiny"), np.random.default_rng(0)
    network = Network(*(random.normal(0, 0.5, shape) for shape in ((16, tiny.probe_inputs), (16, 48), (2, 16))))
    curves = {"clip_gain": 20, "enrolment_gain": np.linspace(0.5, 2, 32), "enrolment_offset": np.linspace(1, 0, 32)}
    settings = Calibration(
        0.05, 1.5, 0.2, **curves, guest_weight=1, network=network._replace(outputs=network.outputs / 4)
    )
    model, home = replace(tiny, rule=quantize_rule(settings)), replace(homes(population, 1)[0], words=words)
    scorer = HomeScorer(model)
    speakers = tuple(replace(record, name=str(place)) for place, record in scorer.enrolled(home).items())
    results = map(Recognizer(replace(model, speakers=speakers)).identify, (trial.clip for trial in home.trials))
    scores = [max(result.scores.values()) for result in results if result.status in ("match", "unknown")]
    similarity, mean, log_spread = predict(settings, scorer.measure(home))
    expected = np.take_along_axis((similarity - mean) / 2**log_spread, similarity.argmax(1)[:, None], 1)
    np.testing.assert_allclose(expected[:, 0], scores, rtol=0.02, atol=0.05)
