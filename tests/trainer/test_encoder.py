"""Learning the encoder, on the demo's synthetic voices. They prove the plumbing, not the accuracy."""

from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

pytest.importorskip("torch", reason="not installed: PyTorch, which `make lint` or the phone extra brings")

import torch

from locutor.cli.main import main
from locutor.device import Model, stages
from locutor.device.errors import LocutorError
from locutor.device.front_end import FrontEnd
from locutor.trainer.corpus import Corpus
from locutor.trainer.front_end import without_mean
from locutor.trainer.options import Options
from locutor.trainer.people import Person, read_people
from locutor.trainer.phone import design, learning, recipe
from locutor.trainer.phone import examples as phone_examples
from locutor.trainer.phone import network as networks
from locutor.trainer.phone.design import FRONT_END, Convolution, Schedule
from locutor.trainer.phone.examples import Examples
from locutor.trainer.rule import fit
from locutor.trainer.run import Run
from locutor.trainer.split import Split

SMALL = (
    Convolution(16, (4, 4), stride=(4, 4)),
    Convolution(16, (3, 3), dilation=2, residual=True),
    Convolution(32, (1, 16), stride=(1, 16)),
)


@pytest.fixture(autouse=True)
def small_network(monkeypatch):
    monkeypatch.setattr(learning, "LAYERS", SMALL)
    monkeypatch.setattr(networks, "NATIVE_BFLOAT16", False)  # PyTorch 2.13 gets a kernel of 16 bands wrong in it.
    monkeypatch.setattr(learning, "VALIDATION_GROUPS", 2)


@pytest.fixture(scope="module")
def corpus():
    return Corpus.find(files("locutor.cli") / "demo_voices/base")


@pytest.fixture(scope="module")
def examples(corpus):
    return Examples.of(read_people(corpus, list(corpus.speakers)[:8], Run()), (), (), 0)


def test_it_learns_and_the_device_gives_the_embeddings_that_it_learnt(examples):
    schedule, cpu = Schedule(steps=60, groups=2, fresh=0, replayed=2), torch.device("cpu")
    torch.manual_seed(0)
    learner = learning.Learner(examples, schedule, cpu, None)
    batches = learning.batches(examples, schedule, 0, cpu)
    losses = [float(learner.step(*batch, progress=0.3)) for batch in batches]
    assert np.mean(losses[-5:]) < 0.6 * np.mean(losses[:5])

    network, encoder = learner.network, learning.finished(learner.network, examples, 2)
    clips = [person.recordings[0][:40000] for person in examples.people]
    uncentred = without_mean(FrontEnd(FRONT_END.bands, encoder.features))
    centred = [network.centred(torch.tensor(stages.extract(uncentred, clip))[None].float()) for clip in clips]
    floats = torch.cat([network(features, torch.ones(1, 1)) for features in centred]).detach().numpy()
    cosines = floats @ np.transpose([stages.extract_and_embed(FRONT_END, encoder, clip)[1] / 2**14 for clip in clips])
    assert cosines.diagonal().min() > 0.99
    assert np.median(cosines) < 0.7


@pytest.mark.skipif(not networks.NATIVE_BFLOAT16, reason="this processor trains in floats")
def test_the_real_layers_give_the_same_in_bfloat16(monkeypatch):
    network, clips = networks.Network(FRONT_END.features, design.LAYERS, 192), torch.randn(4, 200, design.BANDS)
    floats = network.pooled(clips, torch.ones(1, 1))
    monkeypatch.setattr(networks, "NATIVE_BFLOAT16", True)
    assert (network.pooled(clips, torch.ones(1, 1)) - floats).norm() < 0.03 * floats.norm()


def test_an_interrupted_training_ends_with_the_same_bytes(examples, monkeypatch, tmp_path):
    schedule, step, taken = Schedule(steps=5, groups=1, fresh=1, replayed=2), learning.Learner.step, []
    unbroken = learning.learn_encoder(examples, examples, schedule, Run())

    def step_until_stopped(*args):
        taken.append(args[-1])
        if len(taken) == 4:
            raise KeyboardInterrupt
        return step(*args)

    monkeypatch.setattr(learning.Learner, "step", step_until_stopped)
    monkeypatch.setattr(learning, "SAVING_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        learning.learn_encoder(examples, examples, schedule, Run(checkpoints=tmp_path))
    assert learning.learn_encoder(examples, examples, schedule, Run(checkpoints=tmp_path)) == unbroken
    assert taken == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.7, 0.9])
    assert learning.learn_encoder(replace(examples, seed=1), examples, schedule, Run(seed=1)) != unbroken


def test_it_goes_on_from_an_encoder_and_keeps_that_unless_the_validation_improves(examples):
    schedule = Schedule(steps=5, groups=1, fresh=1, replayed=2)
    start = learning.learn_encoder(examples, examples, schedule, Run())
    loaded = learning.Learner(examples, schedule, torch.device("cpu"), start).network.quantized()
    clip = examples.people[0].recordings[0]
    first, second = (stages.extract_and_embed(FRONT_END, each, clip)[1] / 2**14 for each in (start, loaded))
    assert first @ second > 0.99
    assert learning.learn_encoder(examples, examples, replace(schedule, steps=20, rate=10), Run(), start) == start


@pytest.mark.parametrize("recordings", [[np.arange(20000)], [np.arange(60000), np.arange(60000, 70000)]])
def test_a_pair_never_overlaps_and_comes_from_two_recordings_where_there_are_two(monkeypatch, recordings):
    monkeypatch.setattr(phone_examples, "at_pace", lambda samples, _: samples)
    for seed in range(20):
        first, second = phone_examples._two_excerpts(Person("", recordings), 1, np.random.default_rng(seed))
        assert not np.intersect1d(first, second).size
        assert len(recordings) == 1 or (first[0] < 60000) != (second[0] < 60000)


def test_too_few_speakers_are_refused(corpus):
    names, options = list(corpus.speakers), Options("phone", effort="quick", from_scratch=True)
    with pytest.raises(LocutorError, match="7 of its speakers are left to teach an encoder"):
        recipe.PhoneRecipe(corpus, options, Run(), Split(names[:7], names, names, names))._learn_encoder()


def train(corpus, output, *options):
    size = ["--effort", "quick", "--features", "16", "--codewords", "16", "--no-enroll"]
    return main(["train", str(corpus.folder), "-o", str(output), "--recipe", "phone", *size, *options])


@pytest.mark.slow
def test_the_recipe_calibrates_on_voices_that_the_encoder_never_heard(corpus, monkeypatch, tmp_path):
    heard, calibrators, learn, fit_rule = set(), set(), learning.learn_encoder, fit.measure_homes

    def watched_learning(examples, validation, *args):
        heard.update(person.name for person in (*examples.people, *validation.people))
        return learn(examples, validation, *args)

    def watched_fit(model, learners, others, *args):
        calibrators.update(person.name for person in others.people)
        return fit_rule(model, learners, others, *args)

    monkeypatch.setattr(learning, "learn_encoder", watched_learning)
    monkeypatch.setattr(fit, "measure_homes", watched_fit)
    monkeypatch.setitem(design.SCHEDULES, "quick", Schedule(steps=3, groups=1, fresh=1, replayed=2))
    assert train(corpus, tmp_path / "own.lct", "--from-scratch") == 0
    assert heard and calibrators and heard.isdisjoint(calibrators)
    assert [layer.channels for layer in Model.load(tmp_path / "own.lct").encoder.layers] == [16, 16, 32]


def test_a_small_corpus_keeps_the_built_in_encoder_and_needs_no_pytorch(corpus, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(recipe, "find_spec", lambda name: None)
    assert train(corpus, tmp_path / "own.lct", "--from-scratch") == 1
    assert "pip install '.[phone]'" in capsys.readouterr().err

    sketch = recipe.PhoneRecipe(corpus, Options("phone", effort="quick"), Run(), Split.of(corpus, Run())).sketch(16, 16)
    built_in = Model.built_in("phone")
    assert (sketch.encoder, sketch.front_end.bands) == (built_in.encoder, built_in.front_end.bands)
    assert sketch.notes.credits == built_in.notes.credits
