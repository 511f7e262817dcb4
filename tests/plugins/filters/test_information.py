"""The filters that rest on mutual information, against scikit-learn and slow twins."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

import secim
from tests.plugins.filters.helpers import as_text, picks, scores, table


def beyond_chance(column, y):
    chance = expected_mutual_information(contingency_matrix(column, y, sparse=True), len(y))
    return max(0, mutual_info_score(column, y) - chance)


@pytest.mark.parametrize("neighbours", [1, 3, 8])
@pytest.mark.parametrize("n_classes", [0, 2, 9])
def test_neighbour_estimate(n_classes, neighbours):
    X, y = table(n_classes, 1500, 5)
    X[:, 1], X[:, 2] = np.exp(X[:, 1]), X[:, 2] ** 3
    peer = mutual_info_classif if n_classes else mutual_info_regression
    expected = peer(X, y, n_neighbors=neighbours, random_state=0)
    assert_allclose(scores("mutual-info", X, y, neighbours=neighbours), expected, atol=2e-4)


def test_neighbour_estimate_of_levels_and_a_number():
    X, y = table(0)
    levels = (X[:, :1] > 0) + 2 * (X[:, 1:2] > 0)
    expected = mutual_info_regression(levels, y, discrete_features=True, random_state=0)
    assert_allclose(scores("mutual-info", {"a": as_text(levels[:, 0])}, y), expected)


@pytest.mark.parametrize("dtype", [int, float])
def test_neighbour_estimate_with_ties(dtype):
    y, noise = np.random.default_rng(0).integers(4, size=(2, 4000))
    nats = scores("mutual-info", np.c_[y, y // 2, noise], y.astype(dtype))
    assert_allclose(nats, np.log([4, 2, 1]), atol=0.03)


@pytest.mark.parametrize("n_rows", [25, 5000])
@pytest.mark.parametrize(("adjust", "peer"), [(False, mutual_info_score), (True, beyond_chance)])
def test_binned_estimate(adjust, peer, n_rows):
    X, y = table(3, n_rows)
    X[:, 1] = X[:, 1] > 2
    expected = [peer(column, y) for column in secim.discretise(X, None, "quantile", 6).T]
    nats = scores("mutual-info", X, y, estimate="binned", bins=6, adjust=adjust)
    assert_allclose(nats, expected, atol=1e-9)


def test_levels_are_counted():
    X, y = table(3, 1000)
    levels = [X[:, 0].round(digits) + 0 for digits in (0, 2, 9)]
    columns = {str(place): as_text(each) for place, each in enumerate(levels)}
    expected = [beyond_chance(each, y) for each in columns.values()]
    assert_allclose(scores("mutual-info", columns, y), expected, atol=1e-9)


@pytest.mark.parametrize(("n_rows", "bins"), [(300, 4), (40, 20)])
def test_jmi_against_its_definition(n_rows, bins):
    X, y = table(3, n_rows, 8)
    codes = secim.discretise(X, None, "quantile", bins).T

    def merit(column):
        pairs = [codes[column] * bins + codes[other] for other in chosen] or [codes[column]]
        return round(sum(beyond_chance(pair, y) for pair in pairs), 9)

    chosen = []
    while len(chosen) < 5:
        chosen.append(max((each for each in range(8) if each not in chosen), key=merit))
    assert picks("jmi", X, y, bins=bins, k=5) == chosen


def test_jmi_prefers_a_complement_to_a_near_copy():
    rng = np.random.default_rng(0)
    first, second, noise = rng.random((3, 1000)) < [[0.5], [0.3], [0.02]]
    X, y = np.c_[first, first ^ noise, second] * 1.0, (first ^ second) * 1
    assert picks("jmi", X, y, k=2)[1] == 2


def uncertainties(X, y):
    """Symmetric uncertainty, corrected for chance, with the target and between the columns."""

    def symmetric(first, second):
        return max(0, adjusted_mutual_info_score(first, second))

    codes = secim.discretise(X, y, "mdl").T
    between = np.array([[symmetric(first, second) for first in codes] for second in codes])
    return np.array([symmetric(column, y) for column in codes]), between


def redundant_table(seed):
    X, y = table(3, 400, 6, seed=seed)
    return np.c_[X, X[:, :2] + 0.2 * X[:, 4:]], y


@pytest.mark.parametrize("seed", range(3))
def test_cfs_finds_the_subset_of_best_merit(seed):
    X, y = redundant_table(seed)
    relevance, between = uncertainties(X, y)
    subsets = [list(each) for size in range(1, 9) for each in combinations(range(8), size)]
    best = max(
        subsets, key=lambda each: relevance[each].sum() / between[each][:, each].sum() ** 0.5
    )
    assert_allclose(scores("cfs", X, y), relevance, atol=1e-9)
    assert sorted(picks("cfs", X, y)) == best
    assert picks("cfs", X, y, k=1) == [relevance.argmax()]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("threshold", [1e-9, 0.12])
def test_fcbf_against_its_definition(seed, threshold):
    X, y = redundant_table(seed)
    relevance, between = uncertainties(X, y)
    kept = []
    for column in np.argsort(-relevance, kind="stable"):
        if relevance[column] >= threshold and all(between[column, kept] < relevance[column]):
            kept.append(column)
    assert picks("fcbf", X, y, min_score=threshold) == kept
