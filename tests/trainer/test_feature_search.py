import numpy as np
import pytest

from locutor.trainer.feature_search import SearchPlan, select_features, weight_features
from locutor.trainer.run import Run

WORTH = np.random.default_rng(0).permutation(38)
IDEAL = np.linspace(0.4, 1.5, 8)


def worth(columns):
    return float(WORTH[columns].sum())


def closeness(weights):
    return float(weights @ IDEAL / np.linalg.norm(weights) / np.linalg.norm(IDEAL))


def test_selection_finds_the_best_features_and_measures_each_subset_once():
    seen, run = [], Run()
    chosen = select_features(lambda columns: seen.append(tuple(columns)) or worth(columns), 38, 6, SearchPlan(), run)
    assert worth(chosen) >= np.sort(WORTH)[-6:].sum() - 3
    assert len(seen) == len(set(seen))
    (curve,) = run.curves
    assert len(curve.best) == 40
    assert curve.best == sorted(curve.best)
    assert curve.best[-1] == worth(chosen)


@pytest.mark.parametrize(("plan", "start"), [(SearchPlan(), None), (SearchPlan(16, 15), np.ones(8))])
def test_weighting_finds_the_best_weights(plan, start):
    weights = weight_features(closeness, 8, plan, Run(), start)
    assert closeness(weights) > 0.99 > closeness(np.ones(8))
    assert np.mean(weights**2) == pytest.approx(1)


def test_a_start_that_cannot_be_bettered_is_kept():
    best = np.sort(np.argsort(WORTH)[-6:])
    np.testing.assert_array_equal(select_features(worth, 38, 6, SearchPlan(6, 2), Run(), best), best)


def test_a_seed_gives_the_same_weights_on_any_number_of_threads():
    def weights(**run):
        return weight_features(closeness, 8, SearchPlan(10, 5), Run(**run)).tobytes()

    assert weights(seed=1) == weights(seed=1, workers=lambda task, items: list(map(task, items)))
    assert weights(seed=1) != weights(seed=2)


def test_an_interrupted_search_repeats_at_most_one_generation(tmp_path):
    calls, plan = [], SearchPlan(10, 12)

    def counted(weights, limit=np.inf):
        if len(calls) >= limit:
            raise KeyboardInterrupt
        calls.append(weights)
        return closeness(weights)

    whole, resumed = Run(), Run(checkpoints=tmp_path)
    expected = weight_features(counted, 8, plan, whole)
    needed = len(calls)
    calls.clear()
    with pytest.raises(KeyboardInterrupt):
        weight_features(lambda weights: counted(weights, needed // 2), 8, plan, Run(checkpoints=tmp_path))
    np.testing.assert_array_equal(weight_features(counted, 8, plan, resumed), expected)
    assert len(calls) <= needed + plan.population
    assert resumed.curves == whole.curves
    assert all(np.load(path, allow_pickle=False).dtype == float for path in tmp_path.iterdir())
