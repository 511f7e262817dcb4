"""One column of any origin, as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.arrays import Codes, IntArray
from secim.data.frames import as_series, holds_numbers, is_pandas_category, kind_of
from secim.data.kinds import Kind
from secim.io.cells.dates import MICROSECONDS_A_DAY
from secim.kernels.grouping import numbered
from secim.text import label_of

EXACT_INTEGERS = 2**53
"""From here on, neighbouring integers can be the same float."""
_FEW_ROWS = 2000
"""Below this, each query of Polars costs more than a Python loop over the column."""


@dataclass(frozen=True, eq=False)
class Column:
    """A missing cell is NaN, a date is a number of days, and a level is a small whole number."""

    name: str
    kind: Kind
    values: NDArray[Any]
    cells: Any
    """The cells as they came, by position."""
    origin: int = 0
    """What has been taken off integers that are too large for floats."""

    @classmethod
    def of(cls, cells: Any, name: str, categorical: bool = False) -> Column:
        """Encode a series, an array or a list; if `categorical`, even numbers become levels."""
        if is_pandas_category(cells):
            cells = getattr(cells, "array", cells)
            kind = Kind.ORDINAL if cells.ordered and not categorical else Kind.CATEGORICAL
            return cls(name, kind, np.where(cells.codes < 0, np.nan, cells.codes), cells)
        if holds_numbers(getattr(cells, "dtype", None)) and cells.ndim == 1:
            array = np.asarray(cells)
            if categorical:
                return cls(name, Kind.CATEGORICAL, _level_codes(array), array)
            if not has_huge_integers(array):
                return cls(name, Kind.NUMERIC, array, array)
        series = as_series(cells, name)
        kind = kind_of(name, series.dtype)
        kind = Kind.CATEGORICAL if categorical else kind
        if kind is Kind.NUMERIC and series.dtype.is_integer() and _is_huge(series):
            # They are counted from the smallest. If floats would still merge two, they are levels.
            wide = series.cast(pl.Int128)
            least = wide.sort(nulls_last=True).head(1)
            offsets = (wide - least).cast(pl.Float64)
            if offsets.n_unique() == series.n_unique():
                return cls(name, kind, offsets.to_numpy(), series, least.item())
            kind = Kind.CATEGORICAL
        return cls(name, kind, _as_numbers(series, kind), series)

    def cell(self, row: int) -> Any:
        """One cell, as a plain Python value."""
        cell = self.cells[int(row)]
        return cell.item() if isinstance(cell, np.generic) else cell

    def labels(self) -> list[str]:
        """The label of each code of a categorical or an ordinal column."""
        if is_pandas_category(self.cells):
            return list(map(label_of, self.cells.categories))
        if self.kind is Kind.ORDINAL:
            return list(self.cells.dtype.categories)
        codes = code_slots(self.values)
        examples = np.empty(codes.max(initial=-1) + 2, dtype=np.int64)
        examples[codes] = np.arange(len(codes))
        found = self.cells[examples[:-1]]
        levels = found.to_list() if isinstance(found, pl.Series) else found.tolist()
        return list(map(label_of, levels))


def code_slots(codes: NDArray[Any]) -> IntArray:
    """Codes as indices, with -1 for a missing cell."""
    return np.asarray(np.fmax(codes, -1), dtype=np.int64)


def has_huge_integers(array: NDArray[Any]) -> bool:
    """Whether an array holds integers that floats may not tell apart."""
    if array.dtype.kind not in "iu" or array.itemsize < 8 or not array.size:
        return False
    return max(int(array.max()), -int(array.min())) >= EXACT_INTEGERS


def _is_huge(integers: pl.Series) -> bool:
    ends: list[Any] = [integers.min(), integers.max()]
    return any(abs(end or 0) >= EXACT_INTEGERS for end in ends)


def _as_numbers(series: pl.Series, kind: Kind) -> NDArray[Any]:
    if kind is Kind.ORDINAL:
        return series.to_physical().cast(pl.Float64).to_numpy()
    if kind is Kind.CATEGORICAL:
        return _level_codes(series)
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


def _level_codes(cells: pl.Series | NDArray[Any]) -> NDArray[Any]:
    """Whole numbers from 0 that are equal exactly where the cells are; NaN for a missing cell."""
    if isinstance(cells, pl.Series) and cells.dtype.is_float():
        cells = cells.to_numpy()
    if isinstance(cells, pl.Series):
        if not cells.null_count():
            return _codes_of_present(cells)
        present, codes = cells.is_not_null().to_numpy(), _codes_of_present(cells.drop_nulls())
    elif cells.dtype.kind != "f":
        return numbered(cells)
    else:
        present = ~np.isnan(cells)
        # Adding zero turns -0.0 into 0.0, after which equal numbers have equal bits.
        codes = numbered(np.add(cells[present], 0.0, dtype=np.float64).view(np.uint64))
    if len(codes) == len(present):
        return codes
    values = np.full(len(present), np.nan)
    values[present] = codes
    return values


def _codes_of_present(series: pl.Series) -> Codes:
    if isinstance(series.dtype, pl.String | pl.Categorical):
        if len(series) < _FEW_ROWS:
            code_of: dict[str, int] = {}
            codes = [code_of.setdefault(text, len(code_of)) for text in series.to_list()]
            return np.array(codes, dtype=np.int32)
        series = series.cast(pl.Categorical)
    series = series.to_physical()
    fits_a_word = series.dtype.is_integer() and series.dtype not in (pl.Int128, pl.UInt128)
    return numbered((series if fits_a_word else series.rank("dense")).to_numpy())
