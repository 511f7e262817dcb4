"""Both neighbour searches, against the definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import secim
from secim.testing import training_data
from secim_plugins.models.batch import SubsetBatch
from secim_plugins.models.neighbours.brute_force import brute_force_predict
from secim_plugins.models.neighbours.kd_tree import kd_tree_predict
from tests.plugins.models.tables import ordinary


def slow_neighbours(columns, queries, targets, k):
    predictions = []
    for query in queries.T:
        distances = ((columns.T - query) ** 2).sum(axis=1)
        radius = np.sort(distances)[k - 1]
        tied = np.isclose(distances, radius, rtol=1e-9, atol=0)
        inside = (distances < radius) & ~tied
        predictions.append((inside + tied * (k - inside.sum()) / tied.sum()) @ targets / k)
    return np.array(predictions)


@st.composite
def problems(draw):
    """Columns with few or many values, on scales that make quick distances lose their digits."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    n_rows, n_values = draw(st.sampled_from([1, 7, 50, 400])), draw(st.sampled_from([2, 5, 10**6]))
    scales = 0.1 * draw(st.sampled_from([1.0, 1e4])) ** rng.integers(3, size=(4, 1))
    columns, queries = (scales * rng.integers(n_values, size=(4, n)) for n in (n_rows, 9))
    k = min(draw(st.sampled_from([1, 2, 5, 17, 400])), n_rows)
    return columns, queries, rng.normal(size=(n_rows, 2)), k


ANY_SETS = st.lists(st.sets(st.integers(0, 3), min_size=1), min_size=1, max_size=5)
ADDITIONS = st.just([{0}, {0, 1}, {0, 2}, {0, 3}, {0, 1, 2}, {0, 2, 3}])


@settings(max_examples=200)
@given(problems(), ANY_SETS | ADDITIONS)
def test_brute_force_and_the_tree_find_the_true_neighbours(problem, subsets):
    columns, queries, targets, k = problem
    subsets = list(map(list, subsets))
    for subset, by_brute_force in zip(
        subsets, brute_force_predict(*problem, SubsetBatch.of(subsets)), strict=True
    ):
        part = columns[subset], queries[subset], targets, k
        assert by_brute_force == pytest.approx(slow_neighbours(*part))
        assert kd_tree_predict(*part) == pytest.approx(slow_neighbours(*part))


def test_a_tall_batch_mixes_the_routes():
    X, y = ordinary(6000, 24, n_classes=0)
    data = training_data(X, y, model={"use": "knn", "scale": False})
    fold = secim.Fold(data, np.arange(200, 6000), np.arange(200))
    subsets = [[0], list(range(7)), list(range(8)), list(range(6)), list(range(24))]
    for subset, fast in zip(
        subsets, data.model.subset_predictor(fold).predict(subsets), strict=True
    ):
        slow = slow_neighbours(X[200:, subset].T, X[:200, subset].T, y[200:, None], 5)
        assert fast == pytest.approx(slow)


def test_tied_rows_share_the_last_votes():
    X, y = np.array([[0.3], [0.2], [0.4], [0.4], [9]]), np.array([0, 0, 1, 1, 1])
    fitted = training_data(X, y, model={"use": "knn", "k": 2}).fit()
    assert fitted.predict(X[:1])[0] == pytest.approx([2 / 3, 1 / 3])


def test_all_rows_vote_when_k_is_larger():
    X, y = ordinary(9, 3, n_classes=0)
    fitted = training_data(X, y, model={"use": "knn", "k": 50}).fit()
    assert fitted.predict(X) == pytest.approx(y.mean())
