import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from secim.study.intervals import Uncertainty, corrected_error, wilson
from secim.study.outcome import Estimate
from secim.study.stability import stability
from secim.study.summary import p_value
from secim.study.verdict import judge
from tests.studies import METRICS

WOBBLE = np.tile([-0.01, 0, 0.01], 5)


def scores(values):
    samples = np.broadcast_to(values, 15)
    return Estimate(samples.mean(), samples, np.ones(15))


def uncertainty(metric="accuracy", baseline=0.5, trials=5000):
    return Uncertainty(METRICS[metric], scores(baseline), 1 / 4, 5, trials)


@pytest.mark.parametrize(
    ("successes", "trials", "expected"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_wilsons_interval_on_the_examples_of_newcombe_1998(successes, trials, expected):
    assert wilson(successes / trials, trials, 0.05) == pytest.approx(expected, abs=5e-5)


def test_the_correction_of_nadeau_and_bengio():
    # Mean 0.8 and variance 0.00625 over five splits that test on a quarter as many rows as they
    # train on: (1/5 + 1/4) × 0.00625.
    error = corrected_error(np.array([0.7, 0.75, 0.8, 0.85, 0.9]), np.ones(5), 1 / 4)
    assert error**2 == pytest.approx(0.0028125)


@given(st.integers(0, 999))
def test_stability_at_a_fixed_size_is_kunchevas_index_as_nogueira_proves(seed):
    rng = np.random.default_rng(seed)
    sets = [set(rng.permutation(12)[:4].tolist()) for _ in range(6)]
    pairs = [len(a & b) for place, a in enumerate(sets) for b in sets[:place]]
    by_chance = 4 * 4 / 12
    assert stability(sets, 12) == pytest.approx((np.mean(pairs) - by_chance) / (4 - by_chance))


def test_stability_reaches_its_bounds_and_is_undefined_at_the_extremes():
    assert stability(["ab", "ab", "ab"], 5) == 1
    assert stability(["a", "b", "c"], 3) == pytest.approx(-1 / (3 - 1))
    assert [stability(each, 2) for each in (["a"], ["", ""], ["ab", "ab"])] == [None] * 3


def test_a_p_value_counts_ties_unscored_shuffles_and_the_real_target():
    assert p_value(0.9, [0.5, 0.9, 0.4], 4, METRICS["accuracy"]) == 3 / 5
    assert p_value(0.1, [0.5, 0.9, 0.4], 3, METRICS["zero_one_loss"]) == 1 / 4


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_folds_that_all_agree_still_give_an_interval_inside_the_range(metric):
    finite = [end for end in metric.bounds if np.isfinite(end)]
    told = uncertainty(metric.name, baseline=finite[0] - metric.sign * 0.3, trials=60)
    for value in finite:
        low, high = told.score(scores(value))
        assert metric.bounds[0] <= low <= value <= high <= metric.bounds[1]
        assert high - low > 0.01
        low, high = told.difference(scores(value), scores(value), 1)
        assert low < 0 < high


def test_more_comparisons_widen_a_gains_interval():
    one, ten = (uncertainty().difference(scores(0.8 + WOBBLE), scores(0.8), n) for n in (1, 10))
    assert ten[0] < one[0] < 0 < one[1] < ten[1]


@pytest.mark.parametrize(
    ("everything", "few", "best", "recommended", "words"),
    [
        (0.505 + WOBBLE, 0.5, None, None, "nothing is recommended"),
        (0.9 + WOBBLE, 0.7 + WOBBLE, "all", "all", "not ruled out"),
        (0.9 + WOBBLE, 0.898 + WOBBLE, "all", "few", "smaller, and loses at most 0.01"),
        (0.9 + WOBBLE, 0.898 - 3 * WOBBLE, "all", "all", "cannot tell it apart from few"),
        (0.8 + WOBBLE, 0.9 + WOBBLE, "few", "few", "Use few."),
        (0.9 + WOBBLE, 0.9 + WOBBLE, "few", "few", "cannot tell it apart from all"),
    ],
)
@pytest.mark.parametrize("metric", ["accuracy", "zero_one_loss"])
def test_the_verdict(everything, few, best, recommended, words, metric):
    given = {"all": everything, "few": few}
    flipped = metric == "zero_one_loss"
    rows = {name: scores(1 - values if flipped else values) for name, values in given.items()}
    verdict = judge(rows, {"all": 20, "few": 3}, uncertainty(metric), tolerance=None)
    assert (verdict.best, verdict.recommended) == (best, recommended)
    assert words in verdict.text
