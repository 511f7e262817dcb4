"""Putting a `Table` together from what users hand over."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from secim.arrays import BoolArray, FloatArray, IntArray, take
from secim.data.column import Column, code_slots, has_huge_integers
from secim.data.frames import (
    array_column_names,
    as_series,
    dense,
    holds_numbers,
    is_pandas_category,
    named_column,
    named_columns,
    with_typed_text,
)
from secim.data.kinds import Kind, TaskName, Transform
from secim.data.metadata import Rows, Target
from secim.data.table import Features, Table
from secim.data.target import encode_target, rows_with_target, transformed
from secim.errors import InputError
from secim.notes import note


def assemble(
    X: Any,
    y: Any,
    *,
    task: TaskName | None = None,
    if_ambiguous: TaskName | None = None,
    positive: object = None,
    categorical: Collection[str] = (),
    groups: Any = None,
    times: Any = None,
    split_labels: Any = None,
    weights: Any = None,
    transform: Transform | None = None,
) -> Table:
    """Encode columns and their target, matched by position.

    Rows with no target, or with a weight of 0, are left out.
    Columns of text are typed as in a file. `categorical` may name the target too. Whole
    numbers that could be classes or a quantity are refused, unless `if_ambiguous` says which.
    """
    features = X if isinstance(X, Features) else features_of(X, categorical)
    n_rows = len(features.values)
    target = _aligned_column(n_rows, y, "y", spelled=categorical)
    present = rows_with_target(target)
    if weights is not None:
        weights = _weights(_aligned_column(n_rows, weights, "sample_weight"), present)
        present = present & (weights > 0)
        weights = weights[present]
    rows = np.flatnonzero(present)
    declared = target.name in categorical
    task = task or ("classification" if declared else "regression" if transform else None)
    encoded = encode_target(
        target, rows, task, positive, declared=declared, if_ambiguous=if_ambiguous
    )
    if encoded.classes:
        encoded = _with_given_labels(encoded, named_column(y, "y")[1], rows)
    if transform is not None:
        encoded = transformed(encoded, transform, target.name)
    if len(rows) < n_rows:
        features = replace(features, values=take(features.values, rows))
    if groups is not None:
        groups = _group_codes(_aligned_column(n_rows, groups, "groups", categorical=True), rows)
    if times is not None:
        times = _timestamps(_aligned_column(n_rows, times, "times"), rows)
    if split_labels is not None:
        column = _aligned_column(n_rows, split_labels, "split.column", categorical=True)
        split_labels = np.array([*column.labels(), ""])[code_slots(column.values[rows])]
    row_info = Rows(
        encoded, np.arange(len(rows)), groups, times, split_labels=split_labels, weights=weights
    )
    return Table(features, row_info, present)


def _with_given_labels(target: Target, cells: Any, rows: IntArray) -> Target:
    """Text was typed and stripped to find the classes, but predictions spell it as it came."""
    if holds_numbers(getattr(cells, "dtype", None)) or is_pandas_category(cells):
        return target
    if (series := as_series(cells, "y")).dtype != pl.String:
        return target
    firsts = np.unique(target.values, return_index=True)[1]
    return replace(target, labels=tuple(series.gather(rows[firsts])))


def features_of(X: Any, categorical: Collection[str] = ()) -> Features:
    """Encode the columns of a frame, a dict or a matrix."""
    X = dense(X)
    if not categorical and (names := _names_if_all_numbers(X)):
        # Contiguous float64 is used as it is, with no copy.
        values = np.asarray(X, dtype=np.float64)
        values = values if values.flags.forc else np.ascontiguousarray(values)
        return Features(values, names, (Kind.NUMERIC,) * len(names))
    given = named_columns(X)
    columns = with_typed_text(given, categorical)
    if not columns:
        raise InputError("the table has no column to select from")
    values = np.empty((len(next(iter(columns.values()))), len(columns)), order="F")
    kinds, labels, origins = [], {}, {}
    for position, (name, cells) in enumerate(columns.items()):
        column = Column.of(cells, name, name in categorical)
        values[:, position] = column.values
        kinds.append(column.kind)
        if column.kind in (Kind.CATEGORICAL, Kind.ORDINAL):
            labels[name] = column.labels()
        if column.origin:
            origins[name] = column.origin
    categories = frozenset(name for name in labels if _has_categorical_type(given[name]))
    return Features(values, tuple(columns), tuple(kinds), labels, origins, categories)


def _has_categorical_type(cells: Any) -> bool:
    is_polars = isinstance(cells, pl.Series)
    return (
        isinstance(cells.dtype, pl.Categorical | pl.Enum)
        if is_polars
        else is_pandas_category(cells)
    )


def _names_if_all_numbers(X: Any) -> tuple[str, ...]:
    """The column names of a matrix or a frame of plain numbers; otherwise none."""
    if isinstance(X, pl.DataFrame):
        return tuple(X.columns) if set(map(type, X.dtypes)) == {pl.Float64} else ()
    if getattr(X, "ndim", None) != 2:
        return ()
    if isinstance(X, np.ndarray):
        plain = holds_numbers(X.dtype) and not has_huge_integers(X)
        return array_column_names(X.shape[1]) if plain else ()
    if not (hasattr(X, "iloc") and X.columns.is_unique):
        return ()
    dtypes = set(X.dtypes)
    if not all(map(holds_numbers, dtypes)):
        return ()
    integers = (X.select_dtypes(dtype).to_numpy() for dtype in dtypes if dtype.kind in "iu")
    return () if any(map(has_huge_integers, integers)) else tuple(map(str, X.columns))


def _aligned_column(
    n_rows: int, given: Any, role: str, categorical: bool = False, spelled: Collection[str] = ()
) -> Column:
    """Encode one column. It keeps its spelling if it is `categorical`, or named in `spelled`."""
    name, cells = named_column(given, role)
    typed = with_typed_text({name: cells}, [name] if categorical else spelled)
    column = Column.of(typed[name], name, categorical)
    if len(column.values) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but {role} has {len(column.values):,}")
    return column


def _weights(column: Column, needed: BoolArray) -> FloatArray:
    if column.kind not in (Kind.NUMERIC, Kind.BOOLEAN):
        raise InputError(f"weights are numbers, but {column.name!r} is {column.kind}")
    weights = np.where(needed, column.values + float(column.origin), 0)
    if len(rows := np.flatnonzero(~((weights >= 0) & (weights < np.inf)))):
        found = "none" if np.isnan(weights[rows[0]]) else f"{weights[rows[0]]:g}"
        raise InputError(
            f"every row needs a weight of 0 or more, but data row {rows[0] + 1} has {found} in "
            f"{column.name!r}"
        )
    if not weights.any():
        raise InputError(f"every weight in {column.name!r} is zero")
    if zeros := np.count_nonzero(needed & (weights == 0)):
        note(f"{zeros:,} of {len(weights):,} rows have a weight of 0 and are left out")
    return weights


def _group_codes(column: Column, rows: IntArray) -> IntArray:
    values = column.values[rows].astype(np.float64)
    if missing := np.count_nonzero(is_missing := np.isnan(values)):
        note(
            f"{missing:,} of {len(rows):,} rows have no {column.name!r}; each is a group by itself"
        )
        values[is_missing] = -1 - np.arange(missing)
    # Numbered by first appearance, so that renaming the groups changes no fold.
    _, first_rows, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.asarray(first_rows.argsort().argsort()[codes])


def _timestamps(column: Column, rows: IntArray) -> FloatArray:
    if column.kind is Kind.CATEGORICAL:
        first = column.cell(rows[0])
        raise InputError(
            f"time needs dates or numbers, but {column.name!r} holds text, such as {first!r}. "
            "Convert it first"
        )
    values = column.values[rows].astype(np.float64)
    if missing := int(np.isnan(values).sum()):
        raise InputError(f"every row needs a time, but {missing:,} have no {column.name!r}")
    return values
