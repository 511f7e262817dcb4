"""Deciding what a target column is, and turning it into numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import BoolArray, IntArray
from secim.errors import InputError, unknown
from secim.notes import note
from secim.table.column import Column
from secim.table.frames import label_of
from secim.table.kinds import Aim, Kind
from secim.table.table import require_finite

MOST_NUMBERED_CLASSES = 10
MOST_CLASSES = 1000


def rows_with_target(target: Column) -> BoolArray:
    """Which rows have a target, with a note if some do not."""
    present: BoolArray = ~np.isnan(target.values)
    if not present.any():
        raise InputError(f"no row has a value for the target {target.name!r}")
    if missing := len(present) - present.sum():
        note(f"{missing:,} of {len(present):,} rows have no {target.name!r} and are left out")
    return present


def encode_target(
    target: Column, rows: IntArray, aim: Aim | None = None, positive: object = None
) -> tuple[NDArray[Any], tuple[str, ...]]:
    """These rows' target as class positions and labels, or as numbers and no labels."""
    require_finite(target.values, target.name)
    values = target.values[rows]
    levels, codes = _levels_and_codes(values)
    if (aim or _aim_of(target.kind, levels, len(rows))) == "regression":
        if target.kind is Kind.CATEGORICAL:
            first = target.cell(rows[0])
            raise InputError(f"regression needs numbers, but {target.name!r} holds {first!r}")
        return values.astype(np.float64), ()
    if len(levels) > MOST_CLASSES:
        raise InputError(
            f"the target {target.name!r} has {len(levels):,} classes, such as "
            f"{target.cell(rows[0])!r}; the limit is {MOST_CLASSES:,}"
        )
    examples = np.empty(len(levels), dtype=np.int64)
    examples[codes] = rows
    labels = [label_of(target.cell(row)) for row in examples.tolist()]
    order = np.argsort(labels) if target.kind is Kind.CATEGORICAL else np.arange(len(labels))
    y, labels = order.argsort()[codes], [labels[each] for each in order]
    if positive is not None:
        if label_of(positive) not in labels:
            raise InputError(f"positive: {unknown('class', label_of(positive), labels)}")
        if len(labels) != 2:
            raise InputError(f"positive: it needs two classes, but there are {len(labels)}")
        if label_of(positive) == labels[0]:
            return 1 - y, tuple(reversed(labels))
    return y, tuple(labels)


def _levels_and_codes(values: NDArray[Any]) -> tuple[NDArray[Any], IntArray]:
    if values.dtype.kind == "i" and values.min() >= 0 and values.max() < MOST_CLASSES:
        present = np.bincount(values) > 0  # Ten times quicker than sorting.
        return np.flatnonzero(present), (present.cumsum() - 1)[values]
    return np.unique(values, return_inverse=True)


def _aim_of(kind: Kind, levels: NDArray[Any], n_rows: int) -> Aim:
    """Text, two values or a few whole numbers that repeat are classes; the rest is a quantity."""
    if kind in (Kind.CATEGORICAL, Kind.BOOLEAN) or len(levels) <= 2:
        return "classification"
    few = kind is Kind.NUMERIC and len(levels) <= min(MOST_NUMBERED_CLASSES, n_rows // 2)
    return "classification" if few and not np.any(levels % 1) else "regression"
