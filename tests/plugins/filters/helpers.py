"""Short ways to call a filter, and tables to call it on."""

import numpy as np

import secim
from secim.testing import training_data


def named(use, **options):
    return secim.Selector.named({"use": use, **options})


def as_data(X, y):
    """Floats are a numeric target and anything else is classes, however few rows there are."""
    task = "regression" if np.asarray(y).dtype.kind == "f" else "classification"
    return training_data(X, y, task=task)


def scores(use, X, y, **options):
    return named(use, **options).score(as_data(X, y))


def p_values(use, X, y, **options):
    selector, data = named(use, **options), as_data(X, y)
    return selector.p_values(data, selector.score(data))


def select(use, X, y, **options):
    return as_data(X, y).select(named(use, **options))


def picks(use, X, y, **options):
    data = as_data(X, y)
    return list(data.positions(data.select(named(use, **options)).columns))


def table(n_classes, n_rows=300, n_columns=12, order="C", seed=0):
    """Correlated columns, of which the first three bear on the target; 0 classes give a number."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns)) + 0.5 * rng.normal(size=(n_rows, 1))
    y = X[:, :3] @ [1.5, 1.0, 0.7] + rng.normal(size=n_rows)
    if n_classes:
        y = np.searchsorted(np.quantile(y, np.linspace(0, 1, n_classes + 1)[1:-1] ** 0.8), y)
    return np.array(X, order=order), y


def as_columns(X, prefix="x"):
    return {f"{prefix}{position}": column for position, column in enumerate(X.T)}


def as_text(codes):
    return [f"level {code}" for code in codes]
