"""Polars frames as the common form of every table that users hand over."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from secim import cells
from secim.data.kinds import Kind
from secim.errors import InputError, join_names
from secim.io.cells.type_inference import infer_types
from secim.io.limits import require_size
from secim.text import counted, label_of


def as_frame(table: Any) -> pl.DataFrame:
    """Convert a pandas frame, an Arrow table, a dict or a matrix. Rows keep their order."""
    if isinstance(table, pl.DataFrame):
        return table
    if isinstance(table, pl.LazyFrame):
        return table.collect()
    return pl.DataFrame([as_series(each, name) for name, each in named_columns(table).items()])


def with_typed_text(
    columns: Mapping[str, Any], categorical: Collection[str] = ()
) -> dict[str, Any]:
    """The columns, with those of text typed as they would be in a CSV file.

    A column of a categorical type stays as it is. One named in `categorical` keeps its spelling.
    """
    typed = {
        name: values if _needs_no_conversion(values) else as_series(values, name)
        for name, values in columns.items()
    }
    series = (each for each in typed.values() if isinstance(each, pl.Series))
    if not (texts := [each for each in series if isinstance(each.dtype, pl.String)]):
        return typed
    grid = cells.Grid.of(pl.DataFrame(texts))
    if any(map(_holds_floats, typed.values())):  # In the file, these would show a decimal point.
        grid = replace(grid, decimal=".")
    return typed | infer_types(grid, categorical=categorical).named().to_dict()


def holds_numbers(dtype: object) -> bool:
    """Whether this is a NumPy type of integers or floats."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def is_pandas_category(values: Any) -> bool:
    """Whether this is a pandas series or array of the type "category"."""
    dtype = getattr(values, "dtype", None)
    # NumPy is slow to make a type's name, which a wide table would ask of every column.
    return not isinstance(dtype, np.dtype) and getattr(dtype, "name", None) == "category"


def _holds_floats(values: Any) -> bool:
    if isinstance(values, pl.Series):
        return values.dtype.is_float()
    return holds_numbers(values.dtype) and values.dtype.kind == "f"


def _needs_no_conversion(values: Any) -> bool:
    # Numbers and pandas' codes are ready as they are, and a trip through Polars would cost more
    # than a quick selector does.
    dtype = getattr(values, "dtype", None)
    return is_pandas_category(values) or (holds_numbers(dtype) and values.ndim == 1)


def named_column(values: Any, role: str) -> tuple[str, Any]:
    """The name, or else `role`, and the cells of a series, a list or a table of one column."""
    if is_frame(values):
        columns = named_columns(values)
        if len(columns) != 1:
            raise InputError(f"{role} should be one column, but has {len(columns):,}")
        return columns.popitem()
    name = getattr(values, "name", None)
    return name if name and isinstance(name, str) else role, values


def dense(table: Any) -> Any:
    """A SciPy sparse matrix as an array, if it is within the limits. Anything else as it is."""
    if not hasattr(type(table), "toarray"):
        return table
    require_size(*table.shape)
    return table.toarray()


def is_arrow(table: Any) -> bool:
    """Whether this is a pyarrow table."""
    return hasattr(type(table), "column_names")


def is_frame(table: Any) -> bool:
    """Whether this is a table with named columns, of pandas, Polars or pyarrow."""
    # Asked of the class, since a pandas object also has an attribute for each of its labels.
    return hasattr(type(table), "columns")


def named_columns(table: Any) -> dict[str, Any]:
    """The cells of each column of a frame, a dict or a matrix, not yet converted."""
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return as_frame(table).to_dict()
    if is_arrow(table):
        arrow = zip(table.column_names, table.columns, strict=True)
        columns = [(name, as_series(values, name)) for name, values in arrow]
    elif isinstance(table, Mapping) or (hasattr(table, "iloc") and table.ndim == 2):
        columns = [(str(name), values) for name, values in table.items()]
    else:
        table = dense(table)
        array = table if isinstance(table, np.ndarray) else np.asarray(table, dtype=object)
        if array.ndim != 2:
            raise InputError(f"a table has two dimensions, but this one has shape {array.shape}")
        columns = list(zip(array_column_names(array.shape[1]), array.T, strict=True))
    if repeated := [name for name, count in Counter(n for n, _ in columns).items() if count > 1]:
        raise InputError(f"more than one column is named {join_names(map(repr, repeated))}")
    if single := [name for name, values in columns if np.isscalar(values) or values is None]:
        raise InputError(
            f"column {single[0]!r} is a single value. Put the cells of a column in a list"
        )
    if len({len(values) for _, values in columns}) > 1:
        raise InputError("the columns of this table differ in length")
    return dict(columns)


def array_column_name(position: int) -> str:
    """``x0``, ``x1`` and so on, as in scikit-learn."""
    return f"x{position}"


@lru_cache(maxsize=1)
def array_column_names(count: int) -> tuple[str, ...]:
    """The names of all an array's columns. A grid search asks for the same ones at every fit."""
    return tuple(map(array_column_name, range(count)))


def as_series(values: Any, name: str) -> pl.Series:
    """Convert one column, by position: a pandas index plays no part."""
    if isinstance(values, pl.Series):
        if isinstance(values.dtype, pl.Object):
            return _series_of_objects(values, name)
        return values if values.name == name else values.alias(name)
    if type(values).__module__.startswith("pyarrow"):
        return cells.from_arrow(values, name)
    if is_pandas_category(values):
        return _series_of_category(getattr(values, "array", values), name)
    if hasattr(values, "iloc") and not isinstance(values.dtype, np.dtype):
        return _series_of_extension(values, name)
    array = np.asarray(values, dtype=None if hasattr(values, "__array__") else object)
    if array.ndim != 1:
        raise InputError(f"{name} should be one column, but has shape {array.shape}")
    if array.dtype.kind == "O":
        return _series_of_objects(array, name)
    if array.dtype.kind in "Mm":
        array = array.astype(f"{array.dtype.char}8[us]")
    return pl.Series(name, array, nan_to_null=True)


def _series_of_category(values: Any, name: str) -> pl.Series:
    labels = pl.Series(name, list(map(label_of, values.categories)), pl.String)
    dtype = pl.Enum(labels.unique(maintain_order=True)) if values.ordered else pl.Categorical
    return labels.cast(dtype).extend_constant(None, 1).gather(values.codes)


def _series_of_extension(values: Any, name: str) -> pl.Series:
    """Convert a column of one of pandas' own types, through its distinct values."""
    codes, distinct = values.factorize()
    levels = distinct.to_numpy(dtype=object)
    return _series_of_objects(levels, name).extend_constant(None, 1).gather(codes)


def _series_of_objects(objects: Iterable[Any], name: str) -> pl.Series:
    plain = list(objects)
    if set(map(type, plain)) <= {str, type(None)}:
        return pl.Series(name, plain)
    plain = [_plain(cell) for cell in plain]
    types = {type(cell) for cell in plain if cell is not None}
    is_long = int in types and any(type(cell) is int and abs(cell) >= 2**63 for cell in plain)
    if is_long or (len(types) > 1 and not types <= {int, float}):
        plain = [cell if cell is None else str(cell) for cell in plain]
    return pl.Series(name, plain, strict=False)


def _plain(cell: Any) -> Any:
    """A cell as a type that Polars knows. A period is its start; other objects become text."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if isinstance(cell, np.ndarray | list | tuple | dict):
        return cell
    # NaN and NaT differ from themselves; pandas' NA answers the comparison with itself.
    if cell is None or (cell != cell) is not False:
        return None
    if isinstance(cell, dt.datetime) and cell.tzinfo:
        return cell.astimezone(dt.UTC)  # Polars refuses a zone such as +05:30.
    if isinstance(cell, str | Number | dt.date | dt.time | dt.timedelta):
        return cell
    return cell.to_timestamp() if hasattr(cell, "to_timestamp") else str(cell)


def kind_of(name: str, dtype: pl.DataType) -> Kind:
    """The kind of a column with this Polars type."""
    if dtype.is_numeric() or dtype == pl.Null:
        return Kind.NUMERIC
    if dtype == pl.Boolean:
        return Kind.BOOLEAN
    if dtype.is_temporal():
        return Kind.DATE
    if dtype.is_nested() or dtype == pl.Object:
        raise InputError(f"column {name!r} holds {dtype} cells, not single values; ignore it")
    return Kind.ORDINAL if dtype == pl.Enum else Kind.CATEGORICAL


def summary(n_rows: int, kinds: Iterable[Kind], target: str | None) -> str:
    """What was read, in one line.

    >>> summary(7, [Kind.NUMERIC, Kind.DATE, Kind.NUMERIC], "y")
    "7 rows, 3 columns (2 numeric, 1 date), target 'y'"
    """
    counts = Counter(kinds)
    by_kind = ", ".join(f"{counts[kind]:,} {kind}" for kind in Kind if counts[kind])
    aim = "no target" if target is None else f"target {target!r}"
    size = f"{counted(n_rows, 'row')}, {counted(counts.total(), 'column')}"
    return f"{size} ({by_kind or 'none'}), {aim}"
