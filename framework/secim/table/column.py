"""One column of any origin, as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.table.frames import as_series, kind_of
from secim.table.kinds import Kind

MICROSECONDS_A_DAY = 86_400e6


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
        # Numbers and pandas' codes are ready as they are, and a trip through Polars would cost
        # more than a quick selector does.
        dtype = getattr(cells, "dtype", None)
        if getattr(dtype, "name", None) == "category":
            cells = getattr(cells, "array", cells)
            return cls(
                name, Kind.CATEGORICAL, np.where(cells.codes < 0, np.nan, cells.codes), cells
            )
        if holds_numbers(dtype) and cells.ndim == 1 and not categorical:
            return cls(name, Kind.NUMERIC, np.asarray(cells), np.asarray(cells))
        series = as_series(cells, name)
        kind = kind_of(name, series.dtype)
        kind = Kind.CATEGORICAL if categorical else kind
        return cls(name, kind, _as_numbers(series, kind), series)

    def cell(self, row: int) -> Any:
        """One cell, as a plain Python value."""
        cell = self.cells[int(row)]
        return cell.item() if isinstance(cell, np.generic) else cell


def holds_numbers(dtype: object) -> bool:
    """Whether this is a NumPy type of integers or floats."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _as_numbers(series: pl.Series, kind: Kind) -> NDArray[Any]:
    if kind is Kind.CATEGORICAL:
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
