"""The learner and the calibration, on made-up measurements whose truth is known."""

import numpy as np
import pytest

from locutor.device import Model
from locutor.device.constants import OCTAVE, SHORTEST
from locutor.device.rule import MILLION, Input, Probe
from locutor.device.twin.decision import normalise
from locutor.device.twin.probes import probe
from locutor.device.twin.rule import interpolate, threshold
from locutor.export.quantize import Calibration, Network, quantize_rule
from locutor.trainer.homes.simulation import OTHER_CHANNEL, Traits
from locutor.trainer.homes.speaking import FREE_SPEECH, PHRASE
from locutor.trainer.rule.calibration import calibrate
from locutor.trainer.rule.learning import learn_rule
from locutor.trainer.rule.measuring import Measured, Term
from locutor.trainer.rule.playing import OUTCOME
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
    return Measured(kind, said, bool(words), np.inf, hertz, *sides, speaker, every, every, terms)


def homes(count, seed, kinds=tuple(KINDS)):
    random = np.random.default_rng(seed)
    return [made_up_home(random, kinds[number % len(kinds)]) for number in range(count)]


def probed(rule, inputs):
    return probe(rule, np.rint(inputs * 32767).astype(np.int64))


def outcomes(rule, home, sizes, guest_rate=0.05):
    """By the device's arithmetic. The first people are the owners."""
    table = rule.table_weight / (1 + rule.background_weight / 2**12)
    weights = np.array([2**12, rule.channel_weight, table, rule.table_weight - table, 0]) / 2**12
    gain = interpolate(rule.clip_gain, 256) * interpolate(rule.enrolment_gain, 2048) / 2**10
    similarities = np.rint(home.terms @ weights * gain + interpolate(rule.enrolment_offset, 2048)).astype(np.int64)
    speakers = [probed(rule, inputs) for inputs in home.speakers]
    for each in speakers:
        each[: rule.probe_count] += rule.phrase_probes * home.is_phrase
    rows = []
    for number, (speaker, inputs) in enumerate(zip(home.speaker, home.clips, strict=True)):
        for size in sizes:
            among, limit = similarities[number, :size], threshold(rule, round(guest_rate * MILLION), size)
            rivals = np.array([np.delete(among, place).max(initial=-32768) for place in range(size)])
            scores = normalise(rule, among, rivals, probed(rule, inputs), speakers[among.argmax()])
            second, best = np.sort([-np.inf, *scores])[-2:]
            flags = speaker < size, speaker == among.argmax(), best > limit
            rows.append((size, number, *flags, best / OCTAVE, second / OCTAVE, 256, 2048))
    return np.array(rows, OUTCOME)


@pytest.fixture(scope="module")
def learnt():
    blank = Calibration(network=Network.blank(MODEL.probe_inputs, 16, 16))
    return learn_rule(homes(400, 0), MODEL.codebook.size, blank, 600, Run())


@pytest.fixture(scope="module")
def rule(learnt):
    others, uncalibrated = homes(240, 1), quantize_rule(learnt)
    traits = [Traits(home.kind, 1, home.words, home.is_phrase) for home in others]
    return quantize_rule(calibrate(learnt, traits, [outcomes(uncalibrated, home, (1, 2, 4)) for home in others], Run()))


def named(rule, homes, size, guest_rate=0.05):
    """The shares of owners and of guests."""
    every = np.concatenate([outcomes(rule, home, [size], guest_rate) for home in homes])
    is_named, is_owner = every["is_named"], every["is_owner"]
    return np.mean(is_named & every["is_right"], where=is_owner), np.mean(is_named, where=~is_owner)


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


def test_a_kind_of_home_that_the_network_missed_still_keeps_the_rate(learnt):
    """Only the calibration hears that one kind's guests score two spreads higher."""
    others, uncalibrated = homes(120, 4, ["as recorded", OTHER_CHANNEL]), quantize_rule(learnt)
    played = [outcomes(uncalibrated, home, [1]) for home in others]
    for each in played[::2]:
        each["best"] += 2
    settings = calibrate(learnt, [Traits(home.kind, 1, FREE_SPEECH, False) for home in others], played, Run())
    limit = (settings.threshold[0] - settings.odds_offset) / settings.non_speech_weight
    worst = np.concatenate(played[::2])
    assert np.mean(worst["best"] > limit, where=~worst["is_owner"]) == pytest.approx(0.05, abs=0.005)


def test_the_detectors_tell_the_cause(rule):
    narrow, wide = (
        min(homes(20, 5, [kind]), key=lambda home: home.bandwidth_hertz) for kind in ("narrow band", PHRASE)
    )
    assert probed(rule, wide.speakers[0])[Probe.NARROW_BAND] < 0 < probed(rule, narrow.speakers[0])[Probe.NARROW_BAND]
    assert probed(rule, wide.clips[0])[Probe.NON_SPEECH] < 0 < probed(rule, wide.noises[0])[Probe.NON_SPEECH]
