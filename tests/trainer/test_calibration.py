from dataclasses import replace

import numpy as np
import pytest

from locutor.device.twin import rule as device
from locutor.device.twin.fixed import log2
from locutor.export.quantize import Calibration, quantize_rule
from locutor.trainer.calibration import fit, log_odds_line
from locutor.trainer.trials import Trials


def trials(clip, enrolment, seed, speakers=200, lead=0.4, noise=1):
    """Normal scores whose spread falls with the clip's length, and whose mean moves with the enrolment's."""
    own = np.eye(speakers, dtype=bool).repeat(2, axis=0)
    scores = np.random.default_rng([clip, enrolment, seed]).normal(0, noise * clip**-0.35, own.shape)
    return Trials(scores + lead * own - 0.002 * np.sqrt(enrolment), own, clip, enrolment)


def grid(**settings):
    return [trials(clip, enrolment, 0, **settings) for clip in (50, 350, 2000) for enrolment in (700, 3000)]


@pytest.mark.parametrize("rate", [0.05, 0.01])
@pytest.mark.parametrize(("clip", "enrolment"), [(60, 700), (120, 1500), (900, 3000), (2000, 800)])
def test_the_device_lets_in_the_guest_rate_at_every_length(clip, enrolment, rate):
    rule, fresh = quantize_rule(fit(grid(), Calibration())), trials(clip, enrolment, 1)
    raw_q15 = np.rint(fresh.scores[~fresh.own] * 2**15).astype(np.int64)
    gain, offset = (device.follow(curve, log2(enrolment)) for curve in (rule.enrolment_gain, rule.enrolment_offset))
    scores = device.calibrate(rule, raw_q15 * gain >> 12, clip, offset)
    assert 0.5 * rate < np.mean(scores > device.threshold(rule, round(10 * rate * 1e6), 10)) < 1.5 * rate


def test_scores_become_log_odds():
    random = np.random.default_rng(0)
    line = log_odds_line(random.normal(2, 1, 5000), random.normal(0, 1, 50_000), steepest=12)
    np.testing.assert_allclose(line, np.array([2, -2]) / np.log(2), rtol=0.05)


@pytest.mark.parametrize("settings", [{"noise": 0}, {"noise": 0.01, "lead": 3}, {"lead": -1}, {"noise": 20}])
def test_any_trials_of_two_speakers_give_a_rule_that_tightens_with_the_rate(settings):
    cells = [replace(cell, scores=cell.scores - 3) for cell in grid(speakers=2, **settings)]
    rule = quantize_rule(fit(cells, Calibration()))
    assert np.all(np.diff(rule.threshold) >= 0)
    assert np.all(rule.clip_gain > 0)
