"""Deciding what a target column is, and turning it into numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.errors import InputError, listed, unknown
from secim.notes import note
from secim.table.frames import kind_of
from secim.table.kinds import Aim, Kind
from secim.table.table import as_numbers, require_finite

MOST_NUMBERED_CLASSES = 10
MOST_CLASSES = 1000


def known(target: pl.Series) -> pl.Series:
    """Which rows have a target, with a note if some do not."""
    present = (target.fill_nan(None) if target.dtype.is_float() else target).is_not_null()
    if not present.any():
        raise InputError(f"no row has a value for the target {target.name!r}")
    if missing := len(target) - present.sum():
        note(f"{missing:,} of {len(target):,} rows have no {target.name!r} and are left out")
    return present


def encode_target(
    target: pl.Series, aim: Aim | None = None, positive: object = None
) -> tuple[NDArray[Any], tuple[str, ...]]:
    """The target as class positions and labels, or as numbers and no labels. It has no gaps."""
    kind = kind_of(target.name, target.dtype)
    values = as_numbers(target.cast(pl.String) if kind is Kind.CATEGORICAL else target, kind)
    require_finite(values, target.name)
    levels, first_rows, y = np.unique(values, return_index=True, return_inverse=True)
    if (aim or _aim_of(kind, levels, len(y))) == "regression":
        if kind is Kind.CATEGORICAL:
            raise InputError(f"regression needs numbers, but {target.name!r} holds {target[0]!r}")
        return np.array(values, dtype=np.float64), ()
    if len(levels) > MOST_CLASSES:
        raise InputError(
            f"the target {target.name!r} has {len(levels):,} classes; the limit is "
            f"{MOST_CLASSES:,}. Its first values are {listed(map(label_of, target[:3]))}"
        )
    labels = [label_of(target[row]) for row in first_rows.tolist()]
    if positive is not None:
        if label_of(positive) not in labels:
            raise InputError(f"positive: {unknown('class', label_of(positive), labels)}")
        if len(labels) != 2:
            raise InputError(f"positive: it needs two classes, but there are {len(labels)}")
        if label_of(positive) == labels[0]:
            return 1 - y, tuple(reversed(labels))
    return y, tuple(labels)


def inferred_aim(target: pl.Series) -> Aim:
    """Text, two values or a few whole numbers that repeat are classes; the rest is a quantity."""
    kind = kind_of(target.name, target.dtype)
    return _aim_of(kind, np.unique(as_numbers(target, kind)), len(target))


def _aim_of(kind: Kind, levels: NDArray[Any], n_rows: int) -> Aim:
    if kind in (Kind.CATEGORICAL, Kind.BOOLEAN) or len(levels) <= 2:
        return "classification"
    whole = kind is Kind.NUMERIC and not np.any(levels % 1)
    few = len(levels) <= min(MOST_NUMBERED_CLASSES, n_rows // 2)
    return "classification" if whole and few else "regression"


def label_of(level: object) -> str:
    """A value as a spec would spell it."""
    if isinstance(level, bool):
        return str(level).lower()
    return str(int(level) if isinstance(level, float) and level.is_integer() else level)
