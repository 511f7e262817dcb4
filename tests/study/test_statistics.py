from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import secim
from secim.study.diagnostics import Suspects
from secim.study.intervals import Uncertainty, wilson
from secim.study.outcome import Estimate
from secim.study.result import SelectorResult
from secim.study.stability import stability
from secim.study.summary import p_value
from secim.study.verdict import Evidence, judge
from tests.studies import METRICS

SIGNS = np.tile([-1, 1], 15)


def scores(test, error=0.0, size=20):
    """An estimate whose jackknife has this standard error."""
    return Estimate(test, np.full(5, test), test + SIGNS * error / 29**0.5, test, size=size)


def uncertainty(metric="accuracy", baseline=0.5, trials=5000):
    return Uncertainty(METRICS[metric], scores(baseline), 20, trials, 1, True, False)


@pytest.mark.parametrize(
    ("successes", "trials", "expected"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_wilsons_interval_on_the_examples_of_newcombe_1998(successes, trials, expected):
    assert wilson(successes / trials, trials, 1.959964) == pytest.approx(expected, abs=5e-5)


def test_the_jackknife_of_a_mean_gives_its_usual_standard_error():
    cells = np.random.default_rng(0).random(30)
    left_out = (cells.sum() - cells) / 29
    estimate = Estimate(cells.mean(), np.zeros(5), left_out, cells.mean(), size=20)
    error = uncertainty(baseline=0, trials=1e9).standard_error(estimate)
    assert error == pytest.approx(1.12**0.5 * cells.std(ddof=1) / 30**0.5)


def test_overfitting_and_a_choice_among_many_columns_each_widen_an_interval():
    plain, told = scores(0.7, 0.05), replace(uncertainty(trials=60), n_columns=5000)
    errors = [
        told.standard_error(replace(plain, **changes))
        for changes in ({"size": 5000}, {"size": 5000, "train": 1.0}, {"train": 1.0})
    ]
    assert errors == sorted(set(errors))


def test_intervals_cover_the_mean_of_many_tables_and_are_not_far_too_wide():
    rows = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(120, 8))
        frame = pl.DataFrame(X).with_columns(y=X[:, 0] + X[:, 1] + rng.normal(size=120) > 0)
        spec = {"data": {"target": "y"}, "selectors": {"s": {"use": "f-test", "k": 1}}}
        spec |= {"split": {"repeats": 1}, "checks": {"other_models": False}}
        row = secim.run(spec, frame, jobs=1)["s"]
        rows.append([(row.test, *row.interval), (row.gain, *row.gain_interval)])
    estimates, lows, highs = np.array(rows).T
    truth = estimates.mean(axis=1, keepdims=True)
    assert (((lows <= truth) & (truth <= highs)).mean(axis=1) >= 0.9).all()
    assert ((highs - lows).mean(axis=1) < 1.4 * 3.92 * estimates.std(axis=1)).all()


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
    one, ten = (uncertainty().difference(scores(0.8, 0.01), scores(0.8), n) for n in (1, 10))
    assert ten[0] < one[0] < 0 < one[1] < ten[1]


def verdict_on(estimates, metric="accuracy", tolerance=None, curve=(), others=None, **of_few):
    """The verdict on rows with these estimates, which are mirrored under a loss."""
    told = uncertainty(metric)
    if metric == "zero_one_loss":
        estimates = {
            name: Estimate(1 - each.test, 1 - each.by_split, 1 - each.jackknife, size=each.size)
            for name, each in estimates.items()
        }
    rows = {
        name: SelectorResult(
            name=name,
            columns=[f"x{place}" for place in range(each.size)],
            test=each.test,
            interval=told.score(each),
            **(of_few if name == "few" else {}),
        )
        for name, each in estimates.items()
    }
    curves = {"few": [rows.pop(name) for name in curve]} if curve else {}
    plan = SimpleNamespace(
        study=SimpleNamespace(metric=told.metric, model=secim.Model.named("lda")),
        spec=SimpleNamespace(
            selectors={"few": secim.Selector.named("f-test")},
            tolerance=tolerance,
            checks=SimpleNamespace(permutations=100),
        ),
        suspects=Suspects([], [], [], None),
    )
    return judge(Evidence(list(rows.values()), curves, estimates, told, others or {}), plan)


@pytest.mark.parametrize(
    ("everything", "few", "best", "recommended", "words"),
    [
        (0.505, 0.5, None, None, "nothing is recommended"),
        (0.9, 0.7, "all", "all", "Keep all 20 columns: the best selection, few, loses 0.2000"),
        (0.9, 0.888, "all", "all", "loses 0.0120, and the tolerance is 0.01."),
        (0.9, 0.892, "all", "few", "0.0080 worse than all columns, and on new rows may lose up to"),
        (0.8, 0.9, "few", "few", "3 of 20 columns that few chose: that scores 0.1000 better than"),
        (0.9, 0.9, "few", "few", "the same as all columns"),
    ],
)
@pytest.mark.parametrize("metric", ["accuracy", "zero_one_loss"])
def test_the_verdict_decides_in_three_sentences(everything, few, best, recommended, words, metric):
    verdict = verdict_on({"all": scores(everything, 0.02), "few": scores(few, 0.005, 3)}, metric)
    assert (verdict.best, verdict.recommended) == (best, recommended)
    assert words in verdict.text
    assert [each.split()[0] for each in verdict.text.split(". ")][1:] == ["Report", "Beware"]


def test_a_larger_tolerance_buys_fewer_columns():
    estimates = {"all": scores(0.9), "some": scores(0.895, size=9), "few": scores(0.86, size=3)}
    picks = [verdict_on(estimates, tolerance=each).recommended for each in (0, None, 0.05)]
    assert picks == ["all", "some", "few"]


@pytest.mark.parametrize(("error", "recommended"), [(0.03, "few"), (0.001, "few@10")])
def test_a_selector_with_a_curve_gives_way_to_a_larger_size_only_beyond_noise(error, recommended):
    curve = {"few@1": scores(0.9, size=1), "few@5": scores(0.88, size=5)}
    curve |= {"few@10": scores(0.895, size=10), "few@15": scores(0.9, size=15)}
    estimates = {"all": scores(0.9), "few": scores(0.87, error, 3), **curve}
    assert verdict_on(estimates, curve=curve).recommended == recommended


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "Beware only that"),
        ({"out_of_budget": True}, "few ran out of budget"),
        ({"claimed": 0.95, "inflation": 0.15}, "few promised 0.9500 and scored 0.8000"),
        ({"claimed": 0.805, "inflation": 0.005}, "Beware only that"),
        ({"stability": 0.2}, "other rows give other ones"),
        ({"p_value": 0.3}, "shuffled targets often score as well"),
        ({"others": {"boosting": [0.95] * 3}}, "boosting on all columns scores about 0.15 better"),
        ({"others": {"boosting": [0.82] * 3, "logistic": []}}, "Beware only that"),
    ],
)
def test_what_the_verdict_warns_of(given, words):
    assert words in verdict_on({"all": scores(0.8), "few": scores(0.8, size=3)}, **given).text
