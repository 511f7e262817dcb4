"""Standardising columns inside a fit, and laying them out for the kernels: one column a row."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import secim

_LARGEST = 1e100
"""Values are clipped to this, so that sums of their squares stay finite."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """Centres columns, and perhaps divides them by their spread. A constant one becomes zero."""

    centres: secim.FloatArray
    spreads: secim.FloatArray
    factors: secim.FloatArray

    @classmethod
    def learn(cls, X: secim.FloatArray, scale: bool = True) -> tuple[Scaling, secim.FloatArray]:
        """Learn from training rows, and give their columns as `apply` would."""
        columns = np.array(X.T, order="C")
        centres, spreads, factors = np.zeros((3, len(columns)))
        _measure(columns, scale, centres, spreads, factors)
        _standardise(columns, centres, factors)
        return cls(centres, spreads, factors), columns

    def apply(self, X: secim.FloatArray) -> secim.FloatArray:
        """Standardise rows. The result has shape (columns, rows)."""
        columns = np.array(X.T, dtype=np.float64, order="C")
        if len(columns) != len(self.centres):
            raise ValueError(f"{len(columns)} columns for a model fitted on {len(self.centres)}")
        _standardise(columns, self.centres, self.factors)
        return columns


@secim.kernel(fastmath={"reassoc"})
def _measure(
    columns: secim.FloatArray,
    scale: bool,
    centres: secim.FloatArray,
    spreads: secim.FloatArray,
    factors: secim.FloatArray,
) -> None:
    n_columns, n_rows = columns.shape
    for column in range(n_columns):
        first, reach = columns[column, 0], 0.0
        for row in range(n_rows):
            reach += abs(columns[column, row] - first)
        # Measured from the first value and in units of the reach, nothing overflows or cancels.
        if 1e-290 < reach < np.inf:
            unit, total, squares = 1 / reach, 0.0, 0.0
            for row in range(n_rows):
                offset = (columns[column, row] - first) * unit
                total += offset
                squares += offset * offset
            centres[column] = first + reach * (total / n_rows)
            spreads[column] = reach * np.sqrt(squares / n_rows - (total / n_rows) ** 2)
            factors[column] = 1 / spreads[column] if scale else 1.0


@secim.kernel
def _standardise(
    columns: secim.FloatArray, centres: secim.FloatArray, factors: secim.FloatArray
) -> None:
    for column in range(columns.shape[0]):
        centre, factor = centres[column], factors[column]
        for row in range(columns.shape[1]):
            value = (columns[column, row] - centre) * factor
            columns[column, row] = min(max(value, -_LARGEST), _LARGEST)
