"""Putting a `Table` together from what users hand over."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from secim.arrays import FloatArray, IntArray
from secim.errors import InputError
from secim.table.frames import as_frame, as_series, kind_of
from secim.table.kinds import Aim, Kind
from secim.table.table import Features, Table, as_numbers
from secim.table.target import encode_target, known


def assemble(
    X: Any,
    y: Any,
    *,
    aim: Aim | None = None,
    positive: object = None,
    categorical: Collection[str] = (),
    groups: Any = None,
    times: Any = None,
) -> Table:
    """Encode columns and their target, matched by position. Rows with no target are left out."""
    plain = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf" and not categorical
    X = X if plain else as_frame(X)
    target = _beside(X, y, "y")
    present = known(target)
    if groups is not None:
        groups = _group_codes(_beside(X, groups, "groups").filter(present))
    if times is not None:
        times = _moments(_beside(X, times, "times").filter(present))
    if not present.all():
        X, target = X[present.to_numpy()] if plain else X.filter(present), target.filter(present)
    y, classes = encode_target(target, aim, positive)
    features = Features.of_numbers(X) if plain else Features.of(X, categorical)
    return Table(features, y, classes, present.to_numpy(), groups, times)


def _beside(X: Any, values: Any, name: str) -> pl.Series:
    column = as_series(values, values.name if isinstance(values, pl.Series) else name)
    if len(column) != len(X):
        raise InputError(f"X has {len(X):,} rows, but {name} has {len(column):,}")
    return column


def _group_codes(column: pl.Series) -> IntArray:
    codes = _complete(column, Kind.CATEGORICAL, "group").astype(np.int64)
    # Numbered by first appearance, so that renaming the groups changes no fold.
    _, first_rows = np.unique(codes, return_index=True)
    return np.asarray(first_rows.argsort().argsort()[codes])


def _moments(column: pl.Series) -> FloatArray:
    kind = kind_of(column.name, column.dtype)
    if kind is Kind.CATEGORICAL:
        raise InputError(f"time needs dates or numbers, but {column.name!r} holds {column[0]!r}")
    return _complete(column, kind, "time")


def _complete(column: pl.Series, kind: Kind, role: str) -> FloatArray:
    values = np.asarray(as_numbers(column, kind), dtype=np.float64)
    if gaps := int(np.isnan(values).sum()):
        raise InputError(f"every row needs a {role}, but {gaps:,} have no {column.name!r}")
    return values
