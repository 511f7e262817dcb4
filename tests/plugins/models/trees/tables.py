"""Tables for the tests of trees and of the selectors that use them."""

import numpy as np

from secim.testing import training_data

TASKS = [2, 4, 0]
"""Numbers of classes; 0 is regression."""


def data_of(X, y, n_classes, **study):
    return training_data(X, y, task="classification" if n_classes else "regression", **study)


def signal(n_classes, n_rows=300, n_columns=8, seed=0):
    """X and y, where y follows columns 1 and 4, the first more strongly."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    y = 3 * X[:, 1] + 2 * X[:, 4] + 0.3 * rng.normal(size=n_rows)
    return X, y.argsort().argsort() * n_classes // n_rows if n_classes else y


def full_of_ties(n_classes, seed, n_rows=40):
    """Few distinct values, with a copy, a mirror image and a constant among the columns."""
    rng = np.random.default_rng(seed)
    X = rng.integers([2, 3, 6, 30], size=(n_rows, 4)).astype(float)
    X = np.column_stack([X, X[:, 2], -X[:, 3], np.ones(n_rows)])[:, rng.permutation(7)]
    y = rng.permutation(n_rows) % (n_classes or 7)
    return X, y if n_classes else y / 4 + 1e6
