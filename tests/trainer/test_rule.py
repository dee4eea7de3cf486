"""The fit, on made-up measurements whose truth is known. Half of the homes share a channel that the probes see."""

import numpy as np
import pytest

from locutor.device import Model
from locutor.device.constants import SHORTEST
from locutor.device.rule import MILLION, Input, Probe
from locutor.device.twin.decision import normalise
from locutor.device.twin.probes import probe
from locutor.device.twin.rule import interpolate, threshold
from locutor.trainer.feature_search import SearchPlan
from locutor.trainer.rule.fit import fit_to_homes
from locutor.trainer.rule.measuring import NOISE, Measured, Side, Term
from locutor.trainer.run import Run

MODEL = Model.built_in("tiny")
PEOPLE, CLIPS = 6, 12


def made_up_home(random, shared):
    """A shared channel adds up to twice an owner's lead to everybody's cosine."""
    strength, speaker = shared * random.random(), np.r_[np.arange(CLIPS) // 2, NOISE]

    def side(count, frames):
        inputs = np.c_[random.normal(0, 0.02, (count, MODEL.probe_inputs - 1)), np.ones(count)]
        inputs[:, 0] += strength / 2
        inputs[:, Input.SHORTNESS] = (SHORTEST / frames) ** 0.5
        return Side(np.full(count, frames), inputs.astype(np.float32))

    clips, terms = side(CLIPS + 1, 256), np.zeros((CLIPS + 1, PEOPLE, len(Term)), np.float32)
    clips.inputs[-1, 1] += 0.5
    own = speaker[:, None] == np.arange(PEOPLE)
    terms[..., Term.COSINE] = random.normal(0, 0.03, own.shape) + 0.15 * own + 0.3 * strength
    kind, bandwidth = ("narrow band", 8000 - 5000 * strength) if shared else ("as recorded", 8000)
    return Measured(
        kind, 1, 0, np.inf, bandwidth, side(PEOPLE, 2048), clips, speaker, speaker >= 0, speaker < NOISE, terms
    )


def homes(count, seed, kinds=(0, 1)):
    random = np.random.default_rng(seed)
    return [made_up_home(random, kinds[number % len(kinds)]) for number in range(count)]


@pytest.fixture(scope="module")
def rule():
    return fit_to_homes(MODEL, homes(400, 0), np.arange(400) % 3, SearchPlan(12, 8, averaged=True), Run()).rule


def probed(rule, inputs):
    return probe(rule, np.rint(inputs * 32767).astype(np.int64))


def named(rule, homes, size, guest_rate=0.05):
    """The shares of owners, guests and noises that the device's arithmetic names."""
    outcomes, limit = {"owner": [], "guest": [], "noise": []}, threshold(rule, round(guest_rate * MILLION), size)
    for home in homes:
        gain = interpolate(rule.clip_gain, 256) * interpolate(rule.enrolment_gain, 2048) / 2**10
        offset = interpolate(rule.clip_offset, 256) + interpolate(rule.enrolment_offset, 2048)
        for speaker, terms, inputs in zip(home.speaker, home.terms, home.clips.inputs, strict=True):
            similarities = np.rint(terms[:size, Term.COSINE] * gain + offset).astype(np.int64)
            best = similarities.argmax()
            rivals = np.full(size, np.delete(similarities, best).max(initial=-32768))
            scores = normalise(
                rule, similarities, rivals, probed(rule, inputs), probed(rule, home.speakers.inputs[best])
            )
            role = "noise" if speaker == NOISE else "owner" if speaker < size else "guest"
            outcomes[role].append(scores[best] > limit and (role != "owner" or best == speaker))
    return [np.mean(each) for each in outcomes.values()]


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("shared", [0, 1])
def test_the_guest_rate_holds_with_and_without_a_shared_channel(rule, size, shared):
    owners, guests, noises = named(rule, homes(150, 1, [shared]), size)
    assert owners > 0.9
    assert guests < 0.07
    assert noises < 0.02


def test_guests_follow_the_guest_rate(rule):
    fresh = homes(300, 2)
    strict, usual, lax, everyone = (named(rule, fresh, 1, rate)[1] for rate in (0.005, 0.05, 0.25, 1))
    assert strict < 0.01
    assert usual < 0.07 < lax < 0.3
    assert everyone == 1


def test_the_detectors_tell_the_cause(rule):
    narrow, wide = (max(homes(20, 3, [kind]), key=lambda home: -home.bandwidth_hertz) for kind in (1, 0))
    assert probed(rule, narrow.speakers.inputs[0])[Probe.NARROW_BAND] > 0
    assert probed(rule, wide.speakers.inputs[0])[Probe.NARROW_BAND] < 0
    assert (
        probed(rule, wide.clips.inputs[0])[Probe.NON_SPEECH] < 0 < probed(rule, wide.clips.inputs[-1])[Probe.NON_SPEECH]
    )
