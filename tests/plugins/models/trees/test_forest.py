from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from secim_plugins.models import Forest
from secim_plugins.models.trees.builder import TreeBuilder
from tests.plugins.models.trees import twin
from tests.plugins.models.trees.tables import TASKS, data_of, signal


@pytest.mark.parametrize("n_classes", TASKS)
def test_a_tree_on_all_columns_is_the_tree_of_its_bootstrap_sample(n_classes):
    X, y = signal(n_classes, n_rows=50, n_columns=5)
    data, forest = data_of(X, y, n_classes), Forest(trees=1, column_share=1, min_leaf=3)
    builder = TreeBuilder(forest, data)
    builder.fit()
    drawn = np.repeat(np.arange(50), builder.targets.weights)
    assert len(drawn) == 50
    assert 25 < len(set(drawn)) < 40
    expected, _ = twin.tree(X[drawn], y[drawn], X, n_classes, min_leaf=3)
    np.testing.assert_allclose(data.fit(forest).predict(X), expected, atol=1e-12)


@pytest.mark.parametrize("n_classes", TASKS)
def test_it_differs_from_scikit_learns_as_another_seed_would(n_classes):
    X, y = signal(n_classes, n_rows=600, n_columns=9)
    kind = RandomForestClassifier if n_classes else RandomForestRegressor
    peer, reseeded = (kind(400, max_features=3, random_state=seed) for seed in (0, 1))
    expected, other = (
        (each.predict_proba if n_classes else each.predict)(X[300:]).reshape(300, -1)
        for each in (peer.fit(X[:300], y[:300]), reseeded.fit(X[:300], y[:300]))
    )
    fitted = data_of(X[:300], y[:300], n_classes).fit(Forest(trees=400))
    distance = np.abs(fitted.predict(X[300:]) - expected).mean()
    assert distance == pytest.approx(np.abs(other - expected).mean(), rel=0.2)
    np.testing.assert_allclose(fitted.importances(), peer.feature_importances_, atol=0.03)


def test_the_seed_decides_the_forest():
    data = data_of(*signal(2), 2)
    first, again, other = (
        replace(data, seed=seed).fit(Forest(trees=5)).predict(data.X) for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_copies_of_a_column_share_its_importance():
    X, y = signal(2)
    importances = data_of(X[:, [1, 1, 1, 1]], y, 2).fit(Forest(trees=400)).importances()
    np.testing.assert_allclose(importances, 0.25, atol=0.04)


def test_a_node_draws_on_until_a_column_gains():
    X, y = np.zeros((40, 50)), np.arange(40) % 2
    X[:, 17] = y
    assert np.array_equal(data_of(X, y, 2).fit(Forest(trees=20)).predict(X)[:, 1], y)
