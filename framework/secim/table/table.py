"""A table as numbers, with nothing yet learned from it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.errors import InputError
from secim.table.frames import array_column_names, kind_of
from secim.table.indicators import MOST_INDICATORS
from secim.table.kinds import Kind
from secim.table.positions import positions_of

MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True, eq=False)
class Features:
    """Candidate columns as one matrix.

    A missing cell is NaN, a date is a number of days, and a level is a code. These codes only name
    the levels: each split numbers them anew, from its own training rows.
    """

    values: FloatArray
    columns: tuple[str, ...]
    kinds: tuple[Kind, ...]
    plain: BoolArray = field(init=False)
    """Which columns need no preparation: those that hold numbers and have no gap."""

    @classmethod
    def of(cls, frame: pl.DataFrame, categorical: Collection[str] = ()) -> Features:
        """Encode a frame. The `categorical` columns count as such even if they hold numbers."""
        kinds = tuple(
            Kind.CATEGORICAL if name in categorical else kind_of(name, dtype)
            for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        )
        values = np.empty(frame.shape, order="F")
        for position, (column, kind) in enumerate(zip(frame.get_columns(), kinds, strict=True)):
            values[:, position] = as_numbers(column, kind)
        return cls(values, tuple(frame.columns), kinds)

    @classmethod
    def of_numbers(cls, values: NDArray[Any]) -> Features:
        """Wrap a numeric matrix, without a copy if it is contiguous float64."""
        values = np.asarray(values, dtype=np.float64)
        if not values.flags.forc:
            values = np.ascontiguousarray(values)
        columns = array_column_names(values.shape[1])
        return cls(values, columns, (Kind.NUMERIC,) * len(columns))

    @property
    def bytes_as_numbers(self) -> int:
        """The size of the matrix once its categorical columns are indicators."""
        categorical = [place for place, kind in enumerate(self.kinds) if kind is Kind.CATEGORICAL]
        levels = [np.nanmax(self.values[:, place], initial=0) + 1 for place in categorical]
        extra = sum(min(int(count), MOST_INDICATORS) for count in levels)
        return self.values.nbytes + 8 * len(self.values) * extra

    def positions(self, columns: Sequence[str]) -> list[int]:
        """The positions of some columns, by name."""
        return list(positions_of(columns, self.columns))

    def __post_init__(self) -> None:
        with np.errstate(all="ignore"):
            totals = np.ones(len(self.values)) @ self.values
        # One quick pass finds the few columns that can hold a gap or an infinity.
        whole = np.isfinite(totals)
        for position in np.flatnonzero(~whole):
            require_finite(self.values[:, position], self.columns[position])
        if Kind.CATEGORICAL in self.kinds:
            whole &= [kind is not Kind.CATEGORICAL for kind in self.kinds]
        object.__setattr__(self, "plain", whole)


@dataclass(frozen=True, eq=False)
class Table:
    """Everything that a study knows about its rows."""

    features: Features
    y: NDArray[Any]
    """Class positions (int64), or the target's values (float64)."""
    classes: tuple[str, ...]
    """The sorted class labels, with a chosen positive one last. Empty in regression."""
    kept: BoolArray
    """Which rows of the source are here: those that have a target."""
    groups: IntArray | None = None
    times: FloatArray | None = None

    def __len__(self) -> int:
        return len(self.y)

    def one_row_of_each_uniform_group(self) -> IntArray | None:
        """The first row of each group, if there are groups and each has a single target value."""
        if self.groups is None:
            return None
        _, first_rows = np.unique(self.groups, return_index=True)
        return first_rows if (self.y == self.y[first_rows][self.groups]).all() else None

    @property
    def target_described(self) -> str:
        """How the target was understood."""
        if len(self.classes) == 2:
            return f"2 classes, {self.classes[1]!r} positive"
        return f"{len(self.classes):,} classes" if self.classes else "regression"


def as_numbers(column: pl.Series, kind: Kind) -> NDArray[Any]:
    """One column's cells as numbers, with NaN where one is missing."""
    if kind is Kind.CATEGORICAL:
        if column.dtype.is_float():
            column = column.fill_nan(None)
        return np.asarray(column.to_physical().rank("dense").to_numpy() - 1.0)
    if kind is Kind.DATE:
        if column.dtype == pl.Date:
            return column.to_physical().to_numpy()
        if column.dtype == pl.Time:
            column = column.cast(pl.Duration("us"))
        microseconds = column.dt.cast_time_unit("us").to_physical().to_numpy()
        return np.asarray(microseconds / MICROSECONDS_A_DAY)
    if column.dtype.is_decimal() or column.dtype in (pl.Null, pl.Boolean, pl.Int128, pl.UInt128):
        column = column.cast(pl.Float64)
    return column.to_numpy()


def require_finite(values: NDArray[Any], name: str) -> None:
    """Refuse a column with an infinity, naming the first."""
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"column {name!r} holds {values[rows[0]]} in data row {rows[0] + 1}. "
            "Replace it with a number, or leave the cell empty"
        )
