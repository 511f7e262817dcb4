"""Deciding what a target column is, and turning it into numbers."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from secim.arrays import BoolArray, IntArray
from secim.data.column import Column
from secim.data.kinds import Kind, Label, TaskName, Transform
from secim.data.metadata import Target
from secim.data.table import require_finite
from secim.errors import InputError, join_names, unknown_name_message
from secim.io.cells.column_profile import variants
from secim.io.cells.patterns import is_value
from secim.notes import note
from secim.text import label_of

MAX_NUMBERED_CLASSES = 10
MAX_CLASSES = 1000
MAX_ENCODED_CLASSES = 100
"""Up to this many whole numbers, counted from 0 or 1 with none left out, may be classes."""
MAX_CODES, MIN_ROWS_A_CODE = 20, 5
"""So may this many whole numbers of any size, if each has this many rows."""


def rows_with_target(target: Column) -> BoolArray:
    """Which rows have a target, with a note if some do not."""
    present: BoolArray = ~np.isnan(target.values)
    if not present.any():
        raise InputError(f"no row has a value for the target {target.name!r}")
    if missing := len(present) - present.sum():
        note(f"{missing:,} of {len(present):,} rows have no {target.name!r} and are left out")
    return present


def encode_target(
    target: Column,
    rows: IntArray,
    task: TaskName | None = None,
    positive: object = None,
    *,
    declared: bool = False,
    if_ambiguous: TaskName | None = None,
) -> Target:
    """These rows' target as class positions and labels, or as numbers and no labels.

    If the target is `declared` categorical, each of its spellings is a class.
    """
    require_finite(target.values, target.name)
    values = target.values[rows]
    levels, codes = _levels_and_codes(values)
    has_labels = target.kind in (Kind.CATEGORICAL, Kind.ORDINAL)
    if not has_labels and (task or _task_of(target, levels, codes, if_ambiguous)) == "regression":
        return Target(values.astype(np.float64))
    examples = np.empty(len(levels), dtype=np.int64)
    examples[codes] = rows
    cells = [target.cell(row) for row in examples.tolist()]
    labels = list(map(label_of, cells))
    if task == "regression":
        word = next((label for label in labels if not is_value(label)), labels[codes[0]])
        raise InputError(f"regression needs numbers, but {target.name!r} holds {word!r}")
    if target.kind is Kind.CATEGORICAL and not declared:
        if task is None:
            _refuse_words_among_numbers(target.name, labels, np.bincount(codes))
        _refuse_variants(target.name, labels)
    if len(levels) > MAX_CLASSES:
        raise InputError(
            f"the target {target.name!r} has {len(levels):,} classes, such as "
            f"{target.cell(rows[0])!r}; the limit is {MAX_CLASSES:,}"
        )
    keys = _numbers_or_text(labels) if target.kind is Kind.CATEGORICAL else range(len(labels))
    order = np.lexsort((labels, keys))
    if (
        positive is not None
        and _position_of(label_of(positive), [labels[each] for each in order]) == 0
    ):
        order = order[::-1]
    own = [cell if isinstance(cell, Label) else label_of(cell) for cell in cells]
    classes = tuple(labels[each] for each in order)
    return Target(order.argsort()[codes], classes, tuple(own[each] for each in order))


def transformed(target: Target, transform: Transform, name: str) -> Target:
    """The target as its logarithm."""
    if target.classes:
        raise InputError(f"transform: it is for a numeric target, but {name!r} holds classes")
    least, bound = target.values.min(), 0 if transform == "log" else -1
    if least <= bound:
        advice = '. With zeros, use "log1p"' * bool(least > -1)
        raise InputError(
            f"transform: {transform} needs values above {bound}, "
            f"but {name!r} holds {least:g}{advice}"
        )
    function = np.log if transform == "log" else np.log1p
    return replace(target, values=function(target.values), transform=transform)


def _numbers_or_text(labels: list[str]) -> list[Any]:
    """What labels compare by: their values if all are numbers, so that 9 comes before 10."""
    try:
        return list(map(float, labels))
    except ValueError:
        return labels


def _position_of(positive: str, labels: list[str]) -> int:
    *keys, wanted = _numbers_or_text([*labels, positive])
    if wanted not in keys:
        raise InputError(f"positive: {unknown_name_message('class', positive, labels)}")
    if len(labels) != 2:
        raise InputError(f"positive: it needs two classes, but there are {len(labels)}")
    return labels.index(positive) if positive in labels else keys.index(wanted)


def _refuse_words_among_numbers(name: str, labels: list[str], sizes: IntArray) -> None:
    words = {label: size for label, size in zip(labels, sizes, strict=True) if not is_value(label)}
    n_numbers = len(labels) - len(words)
    is_stray = sum(words.values()) == 1 and n_numbers > 1 and sizes.sum() > MAX_NUMBERED_CLASSES
    if is_stray or (words and n_numbers > max(MAX_NUMBERED_CLASSES, len(words))):
        raise InputError(
            f"the target {name!r} holds {join_names(map(repr, sorted(words)), 5)} among "
            f"{n_numbers:,} different numbers. If that means missing, empty those cells, or in a "
            "file name it with the `na_values` key or the --na-values option. If each value is a "
            'class, set `task = "classification"`'
        )


def _refuse_variants(name: str, labels: list[str]) -> None:
    for alike in variants(pl.DataFrame({"key": name, "level": labels})).values():
        raise InputError(
            f"the target {name!r} holds {join_names(map(repr, alike), 5)}, which differ only in "
            "case, blanks or a full stop. If they are one class, spell them alike. If not, rename "
            "them, or list the target under `categorical`"
        )


def _levels_and_codes(values: NDArray[Any]) -> tuple[NDArray[Any], IntArray]:
    if values.dtype.kind == "i" and values.min() >= 0 and values.max() < MAX_CLASSES:
        present = np.bincount(values) > 0  # Ten times quicker than sorting.
        return np.flatnonzero(present), (present.cumsum() - 1)[values]
    return np.unique(values, return_inverse=True)


def _task_of(
    target: Column, levels: NDArray[Any], codes: IntArray, if_ambiguous: TaskName | None
) -> TaskName:
    """Two values or a few whole numbers that repeat are classes; most other numbers a quantity."""
    if len(levels) <= 2:
        return "classification"
    if target.kind is not Kind.NUMERIC or len(levels) > len(codes) // 2 or np.any(levels % 1):
        return "regression"
    if len(levels) <= MAX_NUMBERED_CLASSES:
        return "classification"
    is_counted = levels[0] in (0, 1) and levels[-1] - levels[0] == len(levels) - 1
    if (is_counted and len(levels) <= MAX_ENCODED_CLASSES) or (
        len(levels) <= MAX_CODES and np.bincount(codes).min() >= MIN_ROWS_A_CODE
    ):
        if if_ambiguous:
            return if_ambiguous
        raise InputError(
            f"the target {target.name!r} holds {len(levels)} whole numbers from {int(levels[0])} "
            f"to {int(levels[-1])}, which could be classes or a quantity. Say which with "
            '`task = "classification"` or `task = "regression"`, or with the --task option'
        )
    return "regression"
