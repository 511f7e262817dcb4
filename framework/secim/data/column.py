"""One column of any origin, as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.data.frames import as_series, holds_numbers, is_pandas_category, kind_of
from secim.data.kinds import Kind
from secim.io.cells.dates import MICROSECONDS_A_DAY

EXACT_INTEGERS = 2**53
"""From here on, neighbouring integers can be the same float."""


@dataclass(frozen=True, eq=False)
class Column:
    """A missing cell is NaN, a date is a number of days, and a level is a small whole number."""

    name: str
    kind: Kind
    values: NDArray[Any]
    cells: Any
    """The cells as they came, by position."""

    @classmethod
    def of(cls, cells: Any, name: str, categorical: bool = False) -> Column:
        """Encode a series, an array or a list; if `categorical`, even numbers become levels."""
        if is_pandas_category(cells):
            cells = getattr(cells, "array", cells)
            kind = Kind.ORDINAL if cells.ordered and not categorical else Kind.CATEGORICAL
            return cls(name, kind, np.where(cells.codes < 0, np.nan, cells.codes), cells)
        if holds_numbers(getattr(cells, "dtype", None)) and cells.ndim == 1 and not categorical:
            array = np.asarray(cells)
            if not has_huge_integers(array):
                return cls(name, Kind.NUMERIC, array, array)
        series = as_series(cells, name)
        kind = kind_of(name, series.dtype)
        kind = Kind.CATEGORICAL if categorical else kind
        if kind is Kind.NUMERIC and series.dtype.is_integer() and _is_huge(series):
            return cls(name, *_kept_apart(series), series)
        return cls(name, kind, _as_numbers(series, kind), series)

    def cell(self, row: int) -> Any:
        """One cell, as a plain Python value."""
        cell = self.cells[int(row)]
        return cell.item() if isinstance(cell, np.generic) else cell


def has_huge_integers(array: NDArray[Any]) -> bool:
    """Whether an array holds integers that floats may not tell apart."""
    if array.dtype.kind not in "iu" or array.itemsize < 8 or not array.size:
        return False
    return max(int(array.max()), -int(array.min())) >= EXACT_INTEGERS


def _is_huge(integers: pl.Series) -> bool:
    ends: list[Any] = [integers.min(), integers.max()]
    return any(abs(end or 0) >= EXACT_INTEGERS for end in ends)


def _kept_apart(integers: pl.Series) -> tuple[Kind, NDArray[Any]]:
    """Count from the smallest. If floats would still merge two integers, they are levels."""
    wide = integers.cast(pl.Int128)
    offsets = (wide - wide.sort(nulls_last=True).head(1)).cast(pl.Float64)
    if offsets.n_unique() == integers.n_unique():
        return Kind.NUMERIC, offsets.to_numpy()
    return Kind.CATEGORICAL, _as_numbers(integers, Kind.CATEGORICAL)


def _as_numbers(series: pl.Series, kind: Kind) -> NDArray[Any]:
    if kind is Kind.ORDINAL:
        return series.to_physical().cast(pl.Float64).to_numpy()
    if kind is Kind.CATEGORICAL:
        if series.dtype in (pl.String, pl.Categorical):  # Sorting only the levels is far quicker.
            levels = series.unique().drop_nulls().cast(pl.String).sort()
            return _as_numbers(series.cast(pl.Enum(levels)), Kind.ORDINAL)
        if series.dtype.is_float():
            series = series.fill_nan(None)
        return np.asarray(series.rank("dense").to_numpy() - 1.0)
    if kind is Kind.DATE:
        if series.dtype == pl.Date:
            return series.to_physical().to_numpy()
        if series.dtype == pl.Time:
            series = series.cast(pl.Duration("us"))
        microseconds = series.dt.cast_time_unit("us").to_physical().to_numpy()
        return np.asarray(microseconds / MICROSECONDS_A_DAY)
    if series.dtype.is_decimal() or series.dtype in (pl.Null, pl.Boolean, pl.Int128, pl.UInt128):
        series = series.cast(pl.Float64)
    return series.to_numpy()
