import numpy as np
import pytest
import skrebate
from numpy.testing import assert_allclose

from tests.plugins.filters.helpers import as_columns, as_data, as_text, named, picks, scores, table


def slow_relief(data, count, sample):
    """Kononenko's ReliefF, and RReliefF with equal weights for the neighbours."""
    X, y = data.X, data.y
    spans = np.ptp(X, axis=0)
    gaps = np.where(data.categorical, X[:, None] != X, abs(X[:, None] - X) / spans)
    orders = np.argsort(gaps.sum(axis=2).round(9), kind="stable")
    if not data.n_classes:
        pairs = [
            (row, other) for row in sample for other in orders[row][orders[row] != row][:count]
        ]
        unlike = np.array([abs(y[row] - y[other]) for row, other in pairs]) / np.ptp(y)
        gaps = np.array([gaps[pair] for pair in pairs])
        return np.average(gaps, 0, unlike) - np.average(gaps, 0, 1 - unlike)
    priors, total = np.bincount(y) / len(y), 0
    for row in sample:
        for label, prior in enumerate(priors):
            near = [other for other in orders[row] if other != row and y[other] == label][:count]
            weight = -1 if label == y[row] else prior / (1 - priors[y[row]])
            total += weight * gaps[row, near].mean(axis=0)
    return total / len(sample)


def test_agrees_with_skrebate():
    X, y = table(2, 120, 20)
    expected = skrebate.ReliefF(n_neighbors=10).fit(X, y).feature_importances_
    assert_allclose(scores("relieff", X, y), expected, atol=1e-7)


@pytest.mark.parametrize("n_classes", [0, 2, 5])
@pytest.mark.parametrize(("n_rows", "samples"), [(30, 30), (300, 300), (530, 41)])
def test_agrees_with_a_slow_twin_on_mixed_columns(n_classes, n_rows, samples):
    X, y = table(n_classes, n_rows)
    levels = {name: as_text(each) for name, each in as_columns(X[:, :3].round(), "c").items()}
    data = as_data(levels | as_columns(X), y)
    sample = data.rng().choice(n_rows, samples, replace=False)
    found = named("relieff", samples=samples).score(data)
    assert_allclose(found, slow_relief(data, 10, sample), atol=1e-7)


def test_the_earlier_of_equally_near_rows_wins():
    X, y = table(3, 280, 5)
    data = as_data(X.round().clip(-1, 2), y)
    assert_allclose(named("relieff").score(data), slow_relief(data, 10, range(280)), atol=1e-12)


def test_finds_parity():
    X = np.random.default_rng(0).integers(2, size=(500, 12))
    assert sorted(picks("relieff", X, X[:, 4:7].sum(axis=1) % 2, k=3)) == [4, 5, 6]
