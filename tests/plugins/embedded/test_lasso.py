from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.preprocessing import scale

from secim_plugins.selectors.embedded import Lasso
from tests.plugins.models.trees.tables import TASKS, data_of, signal


def scores_of(data, selector):
    selection, scores = data.select(selector), np.zeros(len(data.columns))
    scores[list(data.positions(selection.columns))] = selection.scores
    return scores


@pytest.mark.parametrize("n_classes", TASKS)
@pytest.mark.parametrize("shape", [(300, 12), (60, 200)], ids=str)
def test_its_weights_are_those_of_one_plain_fit(n_classes, shape):
    X, y = signal(n_classes, *shape)
    X[:, 2] += X[:, 1]
    if n_classes:
        peer = linear_model.LogisticRegression(
            C=1 / (0.04 * len(y)),
            l1_ratio=1,
            solver="saga",
            tol=1e-5,
            max_iter=5000,
            random_state=0,
        )
        fits = [peer.fit(scale(X), y == label).coef_[0] for label in range(n_classes)]
    else:
        fits = [linear_model.Lasso(0.04).fit(scale(X), y).coef_]
    scores = scores_of(data_of(X, y, n_classes), Lasso(alpha=0.04))
    np.testing.assert_allclose(scores, np.abs(fits).max(axis=0), atol=0.02)


@pytest.mark.parametrize("n_classes", TASKS)
def test_the_units_of_columns_change_nothing(n_classes):
    X, y = signal(n_classes)
    plain = scores_of(data_of(X, y, n_classes), Lasso())
    rescaled = scores_of(data_of(X * np.logspace(-8, 8, 8) + 1e-3, y, n_classes), Lasso())
    np.testing.assert_allclose(rescaled, plain, atol=0.01)


@pytest.mark.parametrize("n_classes", TASKS)
def test_k_and_exact_copies(n_classes):
    X, y = signal(n_classes)
    data = data_of(X[:, [0, 1, 1, 4, 4]], y, n_classes)
    assert data.select(Lasso(k=1)).columns == data.names([1])
    assert data.select(Lasso(k=2)).columns == data.names([1, 3])
    assert len(data.select(Lasso(k=6)).columns) == 5


@pytest.mark.parametrize("n_classes", TASKS)
def test_noise_gets_no_weight(n_classes):
    X, y = signal(n_classes, n_columns=40)
    assert data_of(X[:, 5:], y, n_classes).select(Lasso()).columns == ()


def test_groups_hold_in_its_inner_folds():
    rng, groups = np.random.default_rng(0), np.arange(30).repeat(10)
    X, y = rng.normal(size=(30, 60))[groups], rng.normal(size=30)[groups]
    X += rng.normal(0, 1e-6, X.shape)
    assert len(data_of(X, y, 0).select(Lasso()).columns) > 15
    assert len(data_of(X, y, 0, groups=groups).select(Lasso()).columns) < 5


@pytest.mark.parametrize("n_classes", [2, 0])
def test_validation_rows_choose_the_penalty(n_classes):
    data = data_of(*signal(n_classes), n_classes)
    train, validation = data.take(np.arange(200)), data.take(np.arange(200, 300))
    assert replace(train, validation=validation).select(Lasso()).columns[:2] == data.names([1, 4])
    contrary = replace(validation, X=-validation.X)
    assert replace(train, validation=contrary).select(Lasso()).columns == ()


def test_copied_rows_stay_together_in_its_inner_folds():
    rng, rows = np.random.default_rng(0), np.arange(30).repeat(10)
    X, y = rng.normal(size=(30, 60))[rows], rng.normal(size=30)[rows]
    assert len(data_of(X, y, 0).select(Lasso()).columns) < 5
