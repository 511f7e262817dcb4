"""The filters that rest on a classic statistic, against SciPy and scikit-learn."""

from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_selection import SelectFdr, f_classif, f_regression

import secim
from secim_plugins.selectors.filters.measures.association import Association, categorical_codes
from secim_plugins.selectors.filters.measures.chi2_tail import chi2_log_sf
from tests.plugins.filters.helpers import (
    as_columns,
    as_data,
    as_text,
    p_values,
    picks,
    scores,
    table,
)

both_orders = pytest.mark.parametrize("order", "CF")


@both_orders
def test_variance(order):
    X, y = table(2, order=order)
    assert_allclose(scores("variance", X, y), X.var(axis=0))


def test_variance_of_levels_is_that_of_the_commonest():
    assert_allclose(scores("variance", {"a": list("xyxxz")}, [0, 1, 0, 1, 0]), [0.6 * 0.4])


@both_orders
def test_mean_gap(order):
    X, y = table(2, order=order)
    assert_allclose(scores("mean-gap", X, y), abs(X[y == 0].mean(0) - X[y == 1].mean(0)))


@both_orders
@pytest.mark.parametrize("n_classes", [0, 2, 7])
def test_f_test(n_classes, order):
    X, y = table(n_classes, order=order)
    ratios, tails = (f_classif if n_classes else f_regression)(X, y)
    assert_allclose(scores("f-test", X, y), ratios)
    assert_allclose(p_values("f-test", X, y), tails)


@both_orders
def test_t_test(order):
    X, y = table(2, order=order)
    X[y == 0] *= 3
    expected = stats.ttest_ind(X[y == 0], X[y == 1], equal_var=False)
    assert_allclose(scores("t-test", X, y), abs(expected.statistic))
    assert_allclose(p_values("t-test", X, y), expected.pvalue)


def test_t_test_pools_the_variance_for_a_class_of_one_row():
    X, y = table(2)[0], (np.arange(300) == 7).astype(int)
    expected = stats.ttest_ind(X[y == 0], X[y == 1])
    assert_allclose(scores("t-test", X, y), abs(expected.statistic))
    assert_allclose(p_values("t-test", X, y), expected.pvalue)


@both_orders
@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize(
    ("method", "peer"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_correlation(method, peer, n_classes, order):
    X, y = table(n_classes, order=order)
    X, y = X.round(1), y.round(1)
    correlations, tails = np.transpose([peer(column, y) for column in X.T])
    assert_allclose(scores("correlation", X, y, method=method), abs(correlations))
    assert_allclose(p_values("correlation", X, y, method=method), tails)


def test_mann_whitney_with_ties():
    X, y = table(2)
    X = X.round()
    expected = stats.mannwhitneyu(X[y == 0], X[y == 1], use_continuity=False)
    assert_allclose(p_values("mann-whitney", X, y), expected.pvalue)


def test_mann_whitney_on_many_classes_is_kruskal_wallis():
    X, y = table(4)
    expected = stats.kruskal(*(X[y == each] for each in range(4)))
    assert_allclose(scores("mann-whitney", X, y), expected.statistic)
    assert_allclose(p_values("mann-whitney", X, y), expected.pvalue)


def contingency_p(column, y):
    return stats.chi2_contingency(stats.contingency.crosstab(column, y).count, False).pvalue


@both_orders
@pytest.mark.parametrize(("n_classes", "n_rows"), [(0, 301), (2, 801), (4, 301)])
def test_chi2(n_classes, n_rows, order):
    X, y = table(n_classes, n_rows, order=order)
    X[:, 1], X[:, 2] = X[:, 1].round().clip(0, 2), X[:, 2].round().clip(-1, 1)
    X[:200, 3] = X[:200, 3] > 0  # It looks like codes at first, but is not.
    classes = y if n_classes else secim.discretise(y[:, None], None, "quantile", 4)[:, 0]
    expected = [contingency_p(each, classes) for each in secim.discretise(X, None, "quantile", 4).T]
    assert_allclose(10 ** -scores("chi2", X, y, bins=4), expected)
    assert_allclose(p_values("chi2", X, y, bins=4), expected)


def test_chi2_with_more_levels_than_a_byte_holds():
    levels, y = np.random.default_rng(0).integers([400, 3], size=(3000, 2)).T
    assert_allclose(10 ** -scores("chi2", {"a": as_text(levels)}, y), contingency_p(levels, y))


@pytest.mark.parametrize("degrees", [1, 2, 9, 400])
def test_the_tail_goes_on_smoothly_where_it_underflows(degrees):
    statistics = np.linspace(1000, 9000, 801)
    slopes = np.diff(chi2_log_sf(statistics, degrees)) / 10
    assert_allclose(slopes, (degrees / 2 - 1) / (statistics[1:] - 5) - 0.5, atol=1e-3)


@pytest.mark.parametrize("n_rows", [300, 20_000])
def test_levels_score_as_a_number_of_the_same_significance(n_rows):
    X, y = table(2, n_rows, 3)
    data = as_data({"a": as_text(X[:, 0].round().clip(-2, 2) + 0)}, y)
    association = Association(data)
    expected = association.dependence(categorical_codes(data)).log_p()
    assert_allclose(chi2_log_sf(n_rows * association.shares(), 1), expected)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_two_levels_score_as_zeros_and_ones(n_classes):
    X, y = table(n_classes)
    flags = X[:, 0] > 0
    ratios = scores("f-test", {"text": as_text(flags), "number": flags * 1.0}, y)
    assert_allclose(ratios[0], ratios[1])


@pytest.mark.parametrize("y", [[0, 0, 0, 0, 1, 2], [0.0, 1, 1, 2, 3, 9]])
def test_the_variance_under_shuffling_is_exact(y):
    codes = categorical_codes(data := as_data({"a": list("aaabbc")}, y))
    traces = [
        Association(data, np.array(each)).dependence(codes).traces for each in permutations(y)
    ]
    assert_allclose(Association(data, np.array(y)).dependence(codes).variance(), np.var(traces))


@pytest.mark.parametrize("use", ["f-test", "t-test", "correlation", "mann-whitney", "chi2"])
@pytest.mark.parametrize("levels", ["even", "half unique"])
def test_p_values_of_noisy_levels_are_valid(use, levels):
    rng = np.random.default_rng(0)
    codes = rng.integers(20 if levels == "even" else 10**6, size=(400, 300))
    codes *= (rng.random(codes.shape) < 0.5) | (levels == "even")
    X = {name: as_text(column) for name, column in as_columns(codes).items()}
    assert np.mean(p_values(use, X, (np.arange(400) < 20) * 1) < 0.05) < 0.08


@pytest.mark.parametrize("fdr", [1e-30, 0.01, 0.2, 0.9])
def test_fdr_is_benjamini_and_hochbergs(fdr):
    X, y = table(2, 60, 200)
    expected = SelectFdr(alpha=fdr).fit(X, y).get_support(indices=True).tolist()
    assert sorted(picks("f-test", X, y, fdr=fdr)) == expected
    with_constants = np.c_[X, np.ones((60, 500))]
    assert sorted(picks("f-test", with_constants, y, fdr=fdr)) == expected


def test_every_cut_applies():
    X, y = table(2)
    ranked, ratios = picks("f-test", X, y, k=12), np.sort(scores("f-test", X, y))
    assert picks("f-test", X, y, fdr=0.5, k=2) == ranked[:2]
    assert picks("f-test", X, y, fdr=0.5, min_score=ratios[-3]) == ranked[:3]
