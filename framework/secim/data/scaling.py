"""Standardising columns, and laying them out for kernels: one column a row."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from secim.arrays import FloatArray
from secim.kernels.jit import kernel

_LARGEST = 1e100
"""Values are clipped to this, so that sums of their squares stay finite."""


@dataclass(frozen=True, eq=False)
class Scaler:
    """Centres columns, and perhaps divides them by their standard deviation.

    A constant column becomes zero. Results are transposed, to the shape (columns, rows).

    >>> scaler, columns = Scaler.fit_transform(np.array([[1.0, 7.0], [5.0, 7.0]]))
    >>> columns.tolist(), scaler.deviations.tolist()
    ([[-1.0, 1.0], [0.0, 0.0]], [2.0, 0.0])
    """

    means: FloatArray
    deviations: FloatArray
    factors: FloatArray
    """What each centred column is multiplied by."""

    @classmethod
    def fit_transform(
        cls, X: FloatArray, scale: bool = True, weights: FloatArray | None = None
    ) -> tuple[Scaler, FloatArray]:
        """Learn from training rows, which may have `weights`, and give their columns."""
        columns = np.array(X.T, dtype=np.float64, order="C")
        means, deviations, factors = np.zeros((3, len(columns)))
        _fit(columns, scale, means, deviations, factors)
        if weights is not None:
            varying, shares = factors > 0, weights / weights.sum()
            standard = (columns[varying] - means[varying, None]) / deviations[varying, None]
            shifts = standard @ shares
            means[varying] += shifts * deviations[varying]
            deviations[varying] *= np.sqrt(np.square(standard - shifts[:, None]) @ shares)
            factors[varying] = 1 / deviations[varying] if scale else 1
        _transform(columns, means, factors)
        return cls(means, deviations, factors), columns

    def transform(self, X: FloatArray) -> FloatArray:
        """Standardise rows. The result has shape (columns, rows)."""
        columns = np.array(X.T, dtype=np.float64, order="C")
        if len(columns) != len(self.means):
            raise ValueError(f"{len(columns)} columns for a model fitted on {len(self.means)}")
        _transform(columns, self.means, self.factors)
        return columns


@kernel(fastmath={"reassoc"})
def _fit(
    columns: FloatArray, scale: bool, means: FloatArray, deviations: FloatArray, factors: FloatArray
) -> None:
    n_columns, n_rows = columns.shape
    for column in range(n_columns):
        # Measured from the first value, in mean distances from it, nothing overflows or cancels.
        first, unit, weight = columns[column, 0], 0.0, 1 / n_rows
        for row in range(n_rows):
            unit += abs(columns[column, row] - first) * weight
        if 1e-295 < unit < np.inf:
            reciprocal, total, squares = 1 / unit, 0.0, 0.0
            for row in range(n_rows):
                offset = (columns[column, row] - first) * reciprocal
                total += offset
                squares += offset * offset
            means[column] = first + unit * (total / n_rows)
            deviations[column] = unit * np.sqrt(squares / n_rows - (total / n_rows) ** 2)
            factors[column] = 1 / deviations[column] if scale else 1.0


@kernel
def _transform(columns: FloatArray, means: FloatArray, factors: FloatArray) -> None:
    for column in range(columns.shape[0]):
        mean, factor = means[column], factors[column]
        for row in range(columns.shape[1]):
            value = (columns[column, row] - mean) * factor
            columns[column, row] = min(max(value, -_LARGEST), _LARGEST)
