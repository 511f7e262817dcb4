"""Finding the columns that could stand in for a given one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from secim.arrays import FloatArray, ranking, sample_rows, take
from secim.data.kinds import Kind
from secim.data.positions import positions_of
from secim.data.table import Features

_MIN_CORRELATION = 0.9
_MAX_LISTED, _MIN_ROWS = 10, 20
_MAX_CELLS, _MAX_PAIRS = 4_000_000, 20_000_000


def near_copies(features: Features, columns: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For those of `columns` that have any: up to ten others that correlate by 0.9, closest first.

    A column of three or more levels is compared with others of its kind, by which pairs of rows
    share a level. On a very wide table only the first of `columns` are looked up.
    """
    n_rows, width = features.values.shape
    if n_rows < _MIN_ROWS or not columns:
        return {}
    rows = np.random.default_rng(0).permutation(sample_rows(n_rows))
    X = take(features.values, rows[: max(_MAX_CELLS // width, 100)])
    has_levels = np.array(
        [
            kind is Kind.CATEGORICAL and len(features.labels[name]) > 2
            for name, kind in zip(features.columns, features.kinds, strict=True)
        ]
    )
    X[:, has_levels] = X[:, has_levels] == np.roll(X[:, has_levels], 1, axis=0)
    # One outlier that two columns share must not make them alike.
    ordered, trimmed = np.sort(X := _standardised(X), axis=0), 1 + len(X) // 200
    X = _standardised(X.clip(ordered[trimmed], ordered[-1 - trimmed]))
    positions, found = list(positions_of(columns[: _MAX_PAIRS // width], features.columns)), {}
    for position, products in zip(positions, X[:, positions].T @ X / len(X), strict=True):
        # Agreement on pairs of rows is on the scale of a squared correlation.
        correlations = np.abs(products) ** (0.5 if has_levels[position] else 1)
        correlations[has_levels != has_levels[position]] = correlations[position] = 0
        if len(close := np.flatnonzero(correlations >= _MIN_CORRELATION)):
            closest = close[ranking(correlations[close], _MAX_LISTED)]
            found[features.columns[position]] = tuple(features.columns[each] for each in closest)
    return found


def _standardised(X: FloatArray) -> FloatArray:
    """A missing cell, and each cell of a constant column, becomes 0."""
    with np.errstate(all="ignore"):
        present = ~np.isnan(X)
        X = X - np.fmin.reduce(X, axis=0)
        X /= np.fmax.reduce(X, axis=0)
        X = np.nan_to_num(X - np.nansum(X, axis=0) / present.sum(axis=0))
        return np.asarray(np.nan_to_num(X / np.sqrt(np.mean(X**2, axis=0))))
