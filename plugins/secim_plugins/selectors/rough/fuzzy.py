"""Fuzzy-rough reduction, which compares numbers by degree instead of cutting them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from pydantic import Field

import secim

_ROUNDING = 1e-12
_CELLS_PER_CALL = 200_000_000
_FAR = 1e150
"""In standard deviations, where a missing cell is put: far from any number."""


class FuzzyRough(secim.Selector):
    """Add the column that most raises the fuzzy-rough dependency degree, for as long as it rises.

    Two numbers are alike to the degree 1 - distance / standard deviation, and the operators are
    Łukasiewicz's (Jensen and Shen, 2009). Levels and missing cells are alike only if equal, and a
    numeric target is compared as a column is. Where no single column raises the degree but all
    together would, it adds the one that best parts the rows which are still alike. A tie goes to
    the earlier column. As with any reduct, its columns have no scores.
    """

    name = "fuzzy-rough"
    takes_weights = "counts"

    max_rows: int = Field(
        10_000, ge=2, description="It compares all pairs, so of more rows it takes a sample."
    )

    def dependency(self, data: secim.TrainingData) -> float:
        """The fuzzy-rough dependency degree of all the columns of `data`."""
        return _degree(_Rows.of(data))

    def select(self, data: secim.TrainingData) -> secim.Selection:
        if len(data.y) > self.max_rows:
            secim.note(f"fuzzy-rough compares a sample of {self.max_rows:,} rows: see max_rows")
        rows, chosen = _Rows.of(data.sample(self.max_rows)), list(data.constraints.first(()))
        most, now = _degree(rows), _measure(rows.X.T[chosen], rows)
        while now.degree < most - _ROUNDING:
            rises = now.degrees.max() > now.degree + _ROUNDING
            merits = now.degrees if rises else now.distances
            merits[chosen] = -np.inf
            best = int(secim.ranking(merits, 1)[0])
            chosen = list(data.constraints.first([*chosen, best]))
            now = _measure(rows.X.T[chosen], rows)
        selection = secim.Selection(data.names(chosen))
        return selection.if_empty("none helps to tell the rows' targets apart")


class _Rows(NamedTuple):
    """Rows sorted by target, in units in which cells that are 1 apart are wholly unlike."""

    X: secim.FloatArray
    y: secim.FloatArray
    next_target: secim.IntArray
    """For each row, the first with a greater target."""

    @classmethod
    def of(cls, data: secim.TrainingData) -> _Rows:
        order = np.argsort(data.y, kind="stable")
        X, y = data.X[order], data.y[order].astype(np.float64)
        is_level = data.categorical | [kind is secim.Kind.BOOLEAN for kind in data.kinds]
        missing = np.zeros(X.shape, np.bool_) if data.missing is None else data.missing[order]
        X = np.where(is_level, X, _standardised(X, missing))
        y = y if data.n_classes else _standardised(y, np.zeros(len(y), np.bool_))
        return cls(np.ascontiguousarray(X), y, np.searchsorted(y, y, side="right"))


def _standardised(X: secim.FloatArray, missing: secim.BoolArray) -> secim.FloatArray:
    """In sample deviations of the cells that are present."""
    counts = (~missing).sum(axis=0)
    X = X / np.maximum(np.abs(X).max(axis=0), np.finfo(np.float64).tiny)
    X = (X - X.sum(axis=0, where=~missing) / np.maximum(counts, 1)) * ~missing
    deviations = np.sqrt(np.square(X).sum(axis=0) / np.maximum(counts - 1, 1))
    return np.where(missing, _FAR, X / np.where(deviations > _ROUNDING, deviations, np.inf))


class _Measures(NamedTuple):
    degree: float
    """The dependency degree of the chosen columns."""
    degrees: secim.FloatArray
    """The same with each column in turn added."""
    distances: secim.FloatArray
    """With each added, the sum over the pairs that were still alike of how unlike they are."""


def _degree(rows: _Rows) -> float:
    return _measure(rows.X.T, rows._replace(X=np.empty((len(rows.y), 0)))).degree


def _measure(chosen: secim.FloatArray, rows: _Rows) -> _Measures:
    """`chosen` has the shape (columns, rows). Memory is that of the table: no pair is kept."""
    n_rows, n_columns = rows.X.shape
    own, candidates, distances = np.ones(n_rows), np.ones(rows.X.shape), np.zeros(n_columns)
    columns = np.ascontiguousarray(chosen)
    step = 1 + _CELLS_PER_CALL // (n_rows + chosen.size + rows.X.size)
    for start in range(0, n_rows, step):  # Short calls, between which Ctrl-C is heard.
        _compare(rows, columns, start, min(start + step, n_rows), own, candidates, distances)
    return _Measures(float(own.mean()), candidates.mean(axis=0), distances)


@secim.kernel(fastmath={"nnan", "nsz"})
def _compare(
    rows: _Rows,
    chosen: secim.FloatArray,
    start: int,
    stop: int,
    own: secim.FloatArray,
    candidates: secim.FloatArray,
    distances: secim.FloatArray,
) -> None:
    """Lower each row's membership of the positive region to what each of its pairs allows."""
    X, y, allowed = rows.X, rows.y, np.empty(len(rows.y))
    for row in range(start, stop):
        first, end = np.uint64(rows.next_target[row]), np.uint64(len(y))
        for other in range(first, end):
            allowed[other] = max(1 - (y[other] - y[row]), 0.0)
        for place in range(len(chosen)):
            values = chosen[place]
            for other in range(first, end):
                allowed[other] += abs(values[other] - values[row])
        for other in range(first, end):
            base = allowed[other]
            if base < 1:
                own[row] = min(own[row], base)
                own[other] = min(own[other], base)
                ours = candidates[row]
                theirs = candidates[other]
                for column in range(X.shape[1]):
                    unlike = min(base + abs(X[row, column] - X[other, column]), 1.0)
                    ours[column] = min(ours[column], unlike)
                    theirs[column] = min(theirs[column], unlike)
                    distances[column] += unlike
