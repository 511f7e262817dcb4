"""Finding columns that give the target away, alone or as a sum."""

from __future__ import annotations

import numpy as np

from secim.arrays import BoolArray, FloatArray, IntArray, sample_rows, take
from secim.data.kinds import Kind
from secim.data.table import Table

_MIN_ROWS = 20
_MAX_TERMS = 6
_CELLS_SEARCHED = 20_000_000
_EXACT = 1e-4
"""A sum is the target if it leaves no more than this share of its variance."""


def target_leaks(table: Table) -> list[str]:
    """Columns in whose order neighbouring rows almost always share their target."""
    rows = np.random.default_rng(0).permutation(sample_rows(len(table)))
    y, sample = table.y[rows], take(table.features.values, rows)
    orders = np.argsort(sample, axis=0)
    if table.classes:
        by_chance = len(y) * (1 - ((np.bincount(y) / len(y)) ** 2).sum())
        changes = np.count_nonzero(np.diff(y[orders], axis=0), axis=0) - (len(np.unique(y)) - 1)
        is_leak = (changes <= 0.02 * by_chance) & (by_chance >= _MIN_ROWS / 2)
    else:
        jumps = np.abs(np.diff(y[orders], axis=0)).sum(axis=0) - np.ptp(y)
        is_leak = (jumps <= 0.05 * np.abs(np.diff(y)).sum()) & (len(y) >= _MIN_ROWS)
    for position, kind in enumerate(table.features.kinds):
        if kind is Kind.CATEGORICAL:
            is_leak[position] = _levels_decide_target(sample[:, position], y, table)
    is_leak |= _relabels_target(sample, y, table)
    return [table.features.columns[position] for position in np.flatnonzero(is_leak)]


def _relabels_target(sample: FloatArray, y: FloatArray, table: Table) -> BoolArray:
    """Columns that are the target under other labels, which needs no test against chance."""
    _, first_rows, codes = np.unique(y, return_index=True, return_inverse=True)
    labels = sample[first_rows] if table.classes else y[first_rows, np.newaxis]
    distinct = (np.diff(np.sort(labels, axis=0), axis=0) > 0).all(axis=0) & (len(labels) > 1)
    return np.asarray(distinct & (sample == labels[codes]).all(axis=0))


def _levels_decide_target(codes: FloatArray, y: FloatArray, table: Table) -> bool:
    """Whether rows of the same level almost always share their target. Levels have no order."""
    order = np.argsort(codes, kind="stable")
    same_level = np.diff(np.nan_to_num(codes[order], nan=-1)) == 0
    within, by_chance = np.abs(np.diff(y[order]))[same_level], np.abs(np.diff(y))
    if table.classes:
        within, by_chance = within > 0, by_chance > 0
    enough = same_level.sum() >= max(_MIN_ROWS, len(y) // 2)
    return bool(enough and within.mean() < 0.02 * by_chance.mean())


def terms_of_target(table: Table) -> list[str]:
    """A few columns of which a numeric target is a weighted sum or a product, if any are found."""
    if table.classes:
        return []
    rows = sample_rows(len(table))
    numeric = np.flatnonzero([kind is Kind.NUMERIC for kind in table.features.kinds])
    X, y = take(table.features.values, rows, numeric.tolist()), table.y[rows]
    terms = _terms_of_sum(X, y)
    if not len(terms) and (positive := y > 0).mean() > 0.5:
        terms = _terms_of_sum(np.log(np.where(X > 0, X, np.nan)[positive]), np.log(y[positive]))
    return [table.features.columns[position] for position in numeric[terms]]


def _terms_of_sum(X: FloatArray, y: FloatArray) -> IntArray:
    """It is sought on complete rows, among the columns that leave enough of them."""
    missing = np.isnan(X)
    order = np.argsort(missing.sum(axis=0), kind="stable")
    incomplete = np.logical_or.accumulate(missing[:, order], axis=1)
    n_usable = np.count_nonzero((~incomplete).sum(axis=0) >= max(_MIN_ROWS, len(y) / 4))
    if not n_usable:
        return order[:0]
    usable, complete = np.sort(order[:n_usable]), ~incomplete[:, n_usable - 1]
    X, y = _standardised(X[complete][:, usable]), _standardised(y[complete])
    terms = np.sort(_exact_fit(X, y))
    needed = terms[np.linalg.lstsq(X[:, terms], y)[0] ** 2 > _EXACT]
    return np.asarray(usable[needed if len(needed) <= _MAX_TERMS else needed[:0]])


def _exact_fit(X: FloatArray, y: FloatArray) -> IntArray:
    """The columns that forward selection takes to fit `y` exactly, or none if it does not.

    It takes many steps where they are cheap: the terms of a small difference come late.
    """
    steps = min(X.shape[1], len(X) // 2, max(_MAX_TERMS, _CELLS_SEARCHED // max(X.size, 1)))
    terms, rest, residual = [], X.copy(), y.copy()
    for _ in range(steps):
        lengths = np.einsum("ij,ij->j", rest, rest).clip(1e-12)
        terms.append(((residual @ rest) ** 2 / lengths).argmax())
        direction = rest[:, terms[-1]] / np.sqrt(lengths[terms[-1]])
        residual -= direction * (direction @ residual)
        if residual @ residual <= _EXACT:
            return np.array(terms)
        rest -= np.outer(direction, direction @ rest)
    return np.array([], dtype=np.int64)


def _standardised(values: FloatArray) -> FloatArray:
    """Columns with mean 0 and length 1, or all zeros."""
    values = values / np.abs(values).max(axis=0).clip(1e-300)
    values -= values.mean(axis=0)
    return np.asarray(values / np.linalg.norm(values, axis=0).clip(1e-14))
