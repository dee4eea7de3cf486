"""The figures against scikit-learn's curves, and the intervals against simulated people whose true rates are known."""

import numpy as np
import pytest
from scipy.optimize import brentq
from sklearn.metrics import roc_curve

from locutor.trainer import bootstrap
from locutor.trainer.bootstrap import Bootstrap
from locutor.trainer.metrics import Detection, Metrics, share


def independent(scores, targets, weights, p_target):
    accepted, hit, _ = roc_curve(targets, scores, sample_weight=weights, drop_intermediate=False)
    slant = 1e-12 * np.arange(len(hit))  # so that the curve's upright parts are a function too
    eer = brentq(lambda x: 1 - x - np.interp(x, accepted + slant, hit), -1e-9, 1)
    return eer, (p_target * (1 - hit) + (1 - p_target) * accepted).min() / min(p_target, 1 - p_target)


@pytest.mark.parametrize("p_target", [0.01, 0.05, 0.9])
@pytest.mark.parametrize(
    ("count", "step", "distance"), [(5000, 1e-9, 2), (5000, 1, 2), (200, 0.1, 1), (900, 99, 0), (900, 1, 30)]
)
def test_detection_agrees_with_scikit_learn_in_every_resample(count, step, distance, p_target):
    random = np.random.default_rng(count)
    speakers, enrolled = random.integers(8, size=(2, count))
    targets = speakers == enrolled
    scores = np.round((random.normal(size=count) + distance * targets) / step)
    counts = np.c_[np.ones(8), random.multinomial(8, np.full(8, 1 / 8), 4).T]
    detection = Detection(scores, targets, speakers, enrolled, 8)
    ours = np.c_[detection.equal_error_rate(counts), detection.min_dcf(counts, p_target)]
    weights = [each[speakers] * np.where(targets, 1, each[enrolled]) for each in counts.T]
    np.testing.assert_allclose(ours, [independent(scores, targets, each, p_target) for each in weights], atol=1e-6)


def errors(chances, random, clips=20):
    speakers = np.arange(len(chances)).repeat(clips)
    wrong = random.random(len(speakers)) < chances[speakers]
    return Bootstrap(Metrics(len(chances), {"error": share(wrong, speakers, len(chances))}))


@pytest.fixture
def random(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 400)
    monkeypatch.setattr(bootstrap, "AT_ONCE", 400)
    return np.random.default_rng(0)


@pytest.mark.parametrize("speakers", [8, 40])
def test_intervals_hold_the_true_rate_although_people_differ(random, speakers):
    """Resampling clips would hold it about half the time."""
    intervals = [errors(random.beta(1, 2, speakers), random).estimates()["error"].interval for _ in range(300)]
    assert 0.91 <= np.mean([low <= 100 / 3 <= high for low, high in intervals]) <= 0.985


@pytest.mark.parametrize(
    ("harm", "verdict", "least"), [(0, "within noise", 0.91), (0.1, "better", 0.9), (-0.1, "worse", 0.9)]
)
def test_a_comparison_sees_a_difference_smaller_than_that_between_people(random, harm, verdict, least):
    verdicts = []
    for chances in random.uniform(0.1, 0.9, (200, 30)):
        verdicts.append(errors(chances, random).compare("other", errors(chances + harm, random)).verdict("error"))
    assert verdicts.count(verdict) >= least * len(verdicts)


def test_a_few_speakers_give_no_interval_and_no_verdict(random):
    ours, theirs = errors(np.zeros(4), random), errors(np.ones(4), random)
    assert vars(theirs.estimates()["error"]) == {"value": 100, "interval": None}
    assert ours.compare("other", theirs).verdict("error") == "too few speakers"
