"""Seeded tables for the model tests, from the ordinary to the awkward."""

import numpy as np


def ordinary(n_rows=120, n_columns=8, n_classes=2, seed=0):
    """Columns of very different scales, of which the first three decide the target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    y = X[:, :3].sum(axis=1) + rng.normal(size=n_rows)
    if n_classes:
        y = y.argsort().argsort() * n_classes // n_rows
    return X * 10.0 ** rng.integers(-1, 2, n_columns) + rng.normal(size=n_columns), y


def _with(column):
    def table(n_classes):
        X, y = ordinary(n_classes=n_classes)
        return np.column_stack([column(X, y), X]), y

    return table


def _levels(n_classes):
    X, y = ordinary(n_classes=n_classes)
    words = np.array(list("abcd"))
    levels = {f"level{each}": words[np.digitize(X[:, each], [-1, 0, 1])] for each in (0, 4)}
    return {**levels, "flag": X[:, 1] > 0, **{f"x{each}": X[:, each] for each in (2, 5, 6)}}, y


def _lone_row(n_classes):
    X, y = ordinary(n_classes=n_classes)
    y[0] = y.max() + 1
    return X, y


AWKWARD = {
    "ordinary": lambda n_classes: ordinary(n_classes=n_classes),
    "constant": _with(lambda X, y: np.full(len(y), 0.1)),
    "copy": _with(lambda X, y: X[:, 0]),
    "dates": _with(lambda X, y: 1.7e18 + 1e15 * X[:, 0]),
    "huge": _with(lambda X, y: 1e200 * X[:, 3] ** 3),
    "separable": _with(lambda X, y: y),
    "few-values": lambda n_classes: (ordinary()[0].round() % 3, ordinary(n_classes=n_classes)[1]),
    "levels": _levels,
    "lone-row": _lone_row,
    "wide": lambda n_classes: ordinary(20, 150, n_classes),
    "very-wide": lambda n_classes: ordinary(15, 1100, n_classes),
}
"""Each function takes the number of classes, 0 for regression, and gives X and y."""
