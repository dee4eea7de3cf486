"""The learner and the calibration, on made-up measurements whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from locutor.device import Model
from locutor.device.constants import SHORTEST
from locutor.device.rule import MILLION, Input, Probe
from locutor.device.twin.decision import normalise
from locutor.device.twin.probes import probe
from locutor.device.twin.rule import interpolate, threshold
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.homes.simulation import OTHER_CHANNEL
from locutor.trainer.homes.speaking import FREE_SPEECH, PHRASE
from locutor.trainer.rule.calibration import calibrate
from locutor.trainer.rule.learning import learn_rule
from locutor.trainer.rule.measuring import Measured, Term
from locutor.trainer.run import Run

MODEL = Model.built_in("tiny")
PEOPLE, CLIPS = 6, 12
# Each kind's channel, which the probes see, and words, which they do not. Both add to everybody's cosine.
KINDS = {"as recorded": (0, 0), OTHER_CHANNEL: (0, 0), "narrow band": (0.3, 0), PHRASE: (0, 0.3)}


def made_up_home(random, kind):
    (channel, words), strength, speaker = KINDS[kind], random.random(), np.arange(CLIPS) // 2

    def inputs(count, frames):
        rows = np.c_[random.normal(0, 0.02, (count, MODEL.probe_inputs - 1)), np.ones(count)]
        rows[:, Input.COMMON_MODE] += channel * strength
        rows[:, Input.SHORTNESS] = (SHORTEST / frames) ** 0.5
        return rows.astype(np.float32)

    noise, own = inputs(1, 256), speaker[:, None] == np.arange(PEOPLE)
    noise[:, Input.REMAINDER] += 0.5
    terms = random.normal(0, 0.03, (CLIPS, PEOPLE, len(Term))).astype(np.float32)
    terms[..., Term.COSINE] += 0.15 * own + channel * strength + words
    terms[..., Term.EMBEDDING] = 0
    said, hertz = PHRASE if words else FREE_SPEECH, 8000 - 5000 * strength * bool(channel)
    sides, every = (inputs(PEOPLE, 2048), inputs(CLIPS, 256), noise), np.ones(CLIPS, bool)
    change = kind if kind == OTHER_CHANNEL else ""
    return Measured(kind, change, 1, said, bool(words), np.inf, hertz, *sides, speaker, every, every, terms)


def homes(count, seed, kinds=tuple(KINDS)):
    random = np.random.default_rng(seed)
    return [made_up_home(random, kinds[number % len(kinds)]) for number in range(count)]


def probed(rule, inputs):
    return probe(rule, np.rint(inputs * 32767).astype(np.int64))


def named(rule, homes, size, guest_rate=0.05):
    """The shares of owners and of guests that the device's arithmetic names. A home's first people own it."""
    table = rule.table_weight / (1 + rule.background_weight / 2**12)
    weights = np.array([2**12, rule.channel_weight, table, rule.table_weight - table, 0]) / 2**12
    gain = interpolate(rule.clip_gain, 256) * interpolate(rule.enrolment_gain, 2048) / 2**10
    limit, outcomes = threshold(rule, round(guest_rate * MILLION), size), ([], [])
    for home in homes:
        similarities = home.terms[:, :size] @ weights * gain + interpolate(rule.enrolment_offset, 2048)
        for speaker, among, inputs in zip(
            home.speaker, np.rint(similarities).astype(np.int64), home.clips, strict=True
        ):
            best = among.argmax()
            likeliest, rivals = (
                probed(rule, home.speakers[best]),
                np.full(size, np.delete(among, best).max(initial=-32768)),
            )
            passes = normalise(rule, among, rivals, probed(rule, inputs), likeliest, home.is_phrase)[best] > limit
            outcomes[int(speaker >= size)].append(passes and (speaker >= size or best == speaker))
    return [*map(np.mean, outcomes)]


@pytest.fixture(scope="module")
def learnt():
    blank = Calibration(network=Network.blank(MODEL.probe_inputs, 16, 16))
    return learn_rule(homes(400, 0), MODEL.codebook.size, blank, 1200, Run())


@pytest.fixture(scope="module")
def rule(learnt):
    return quantize_rule(calibrate(learnt, homes(240, 1), Run()))


def test_terms_that_are_only_noise_get_little_weight(learnt):
    assert max(learnt.channel_weight, learnt.table_weight) < 0.3


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("kind", ["as recorded", "narrow band", PHRASE])
def test_the_guest_rate_holds_whatever_is_shared(rule, size, kind):
    owners, guests = named(rule, homes(100, 2, [kind]), size)
    assert owners > 0.9
    assert guests < 0.07


def test_guests_follow_the_guest_rate(rule):
    fresh = homes(150, 3, ["as recorded", "narrow band"])
    strict, usual, lax, everyone = (named(rule, fresh, 1, rate)[1] for rate in (0.005, 0.05, 0.25, 1))
    assert strict < 0.01
    assert usual < 0.07 < lax < 0.3
    assert everyone == 1


@pytest.mark.parametrize("kind", ["as recorded", PHRASE])
def test_guests_whom_the_network_underrates_still_keep_the_rate(learnt, rule, kind):
    """Only the calibration hears that one kind's cosines are higher. A phrase's cost free speech nothing."""
    cosine = np.eye(len(Term))[Term.COSINE]

    def raised(some):
        return [replace(home, terms=home.terms + 0.06 * (home.kind == kind) * cosine) for home in some]

    wary, fresh = quantize_rule(calibrate(learnt, raised(homes(240, 1)), Run())), raised(homes(100, 4, [kind]))
    size = 1 if kind == PHRASE else 2  # One person alone is held to the average home.
    assert named(wary, fresh, size)[1] < 0.07 < 0.2 < named(rule, fresh, size)[1]
    if kind == PHRASE:
        assert (wary.threshold == rule.threshold).all()


def test_the_detectors_tell_the_cause(rule):
    narrow, wide = (
        min(homes(20, 5, [kind]), key=lambda home: home.bandwidth_hertz) for kind in ("narrow band", PHRASE)
    )
    assert probed(rule, wide.speakers[0])[Probe.NARROW_BAND] < 0 < probed(rule, narrow.speakers[0])[Probe.NARROW_BAND]
    assert probed(rule, wide.clips[0])[Probe.NON_SPEECH] < 0 < probed(rule, wide.noises[0])[Probe.NON_SPEECH]
