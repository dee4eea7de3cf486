from dataclasses import replace

import pytest
from toy_models import label_model, load_voices, random_encoder, with_random_slopes

from locutor.device import Model, Recognizer


@pytest.fixture(scope="session")
def voices():
    """Synthetic clips by speaker, to enrol with."""
    return load_voices("train")


@pytest.fixture(scope="session")
def later_voices():
    """Other clips of the same speakers, and of two guests."""
    return load_voices("test")


@pytest.fixture(scope="session")
def voice(voices):
    """Four seconds of one of them."""
    return next(iter(voices.values()))[0]


@pytest.fixture(scope="session", params=["labels", "slopes", "encoder", "robust", "tiny"])
def base(request, voices):
    """Each kind of model, with nobody enrolled."""
    if request.param == "labels":
        return label_model(voices)
    if request.param == "encoder":
        model = with_random_slopes(label_model(voices))
        rule = replace(model.rule, odds_offset=-16 * 256)  # Random embeddings are all alike, and would name any guest.
        return replace(model, encoder=random_encoder(model.front_end), rule=rule)
    return with_random_slopes(label_model(voices)) if request.param == "slopes" else Model.built_in(request.param)


@pytest.fixture(scope="session")
def home(base, voices):
    """That model with five people enrolled."""
    recognizer = Recognizer.new(base)
    for name in list(voices)[:5]:
        recognizer.enroll(name, *voices[name])
    return recognizer.model
