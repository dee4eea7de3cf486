"""The encoder stage. The tests of the whole runtime also run on a model with one."""

from dataclasses import replace

import numpy as np
import pytest
from toy_models import label_model, random_encoder

from locutor.device import Model, ModelError, Recognizer
from locutor.device.native import batch as native
from locutor.device.native._runtime import lib
from locutor.device.twin import batch as twin


@pytest.fixture(scope="module")
def model(voices):
    plain = label_model(voices)
    return replace(plain, encoder=random_encoder(plain.front_end))


def embedding_of(model, *enrolments):
    recognizer = Recognizer(replace(model, rule=replace(model.rule, least_enrolment=1)))
    for clips in enrolments:
        recognizer.enroll("someone", *clips, force=True)
    return recognizer.model.speakers[0].embedding


@pytest.mark.parametrize("batch", [native, twin])
def test_the_trainer_gets_the_embedding_that_a_record_keeps(model, voice, batch):
    features, embedding = batch.extract_and_embed(model.front_end, model.encoder, voice)
    assert np.array_equal(features, batch.extract(model.front_end, voice))
    assert np.array_equal(embedding, embedding_of(model, [voice]))
    assert np.linalg.norm(embedding) == pytest.approx(2**14, abs=4)
    assert not batch.extract_and_embed(model.front_end, model.encoder, voice[:0])[1].any()


def test_added_speech_counts_by_its_length(model, voices):
    long, short = voices["alice"][:3], voices["bob"][:1]
    first, second, both = (embedding_of(model, *clips) for clips in ([long], [short], [long, short]))
    shares = np.linalg.lstsq(np.c_[first, second].astype(float), both, rcond=None)[0]
    frames = [sum(len(native.extract(model.front_end, clip)) for clip in clips) for clips in (long, short)]
    assert shares[0] / shares[1] == pytest.approx(frames[0] / frames[1], rel=0.05)


def test_the_encoder_is_part_of_the_identity(model):
    first, *rest = model.encoder.layers
    other = replace(model, encoder=replace(model.encoder, layers=(replace(first, bias=first.bias + 1), *rest)))
    assert len({model.identity, other.identity, replace(model, encoder=None).identity}) == 3
    assert Model.from_bytes(other.to_bytes()) == other


@pytest.mark.parametrize("order", [(0, 2, 1, 3), (1, 1, 2, 3), (0, 1, 3, 2), (0, 1, 2, 2)])
def test_layers_that_do_not_fit_are_refused_alike(model, order):
    misfit = replace(model.encoder)
    object.__setattr__(misfit, "layers", tuple(model.encoder.layers[place] for place in order))
    data = replace(model, encoder=misfit).to_bytes()
    assert lib.locutor_memory_size(data, len(data)) == 0
    with pytest.raises(ModelError, match="fit"):
        Model.from_bytes(data)
