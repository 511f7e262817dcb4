"""A scikit-learn splitter, or a list of training and test rows, as the splits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PrivateAttr

from secim.api.folds import given_folds
from secim.api.splitter import MAX_SPLITS, Split, Splitter
from secim.errors import InputError

if TYPE_CHECKING:
    from secim.api.metric import Metric
    from secim.data.metadata import Rows
    from secim.data.table import Table


class GivenSplits(Splitter):
    """The user's own splits."""

    name = "given"

    splits: Any
    _parts: Any = PrivateAttr(None)

    @property
    def python_objects(self) -> tuple[str, ...]:
        return ("splits",)

    def for_table(self, table: Table) -> Splitter:
        splitter = self.model_copy()
        splitter._parts = parts_of(self.splits, table, "split")
        return splitter

    def split(self, rows: Rows, metric: Metric, seed: int) -> list[Split]:
        return given_folds(rows, metric)

    def checked_splits(self, rows: Rows, metric: Metric, seed: int) -> list[Split]:
        return super().checked_splits(replace(rows, given_parts=self._parts), metric, seed)


def are_splits(given: Any) -> bool:
    """Whether this looks like a splitter, or like pairs of training and test rows."""
    return not isinstance(given, str) and (hasattr(given, "split") or isinstance(given, Iterable))


def parts_of(given: Any, table: Table, key: str) -> NDArray[np.int8]:
    """Each row's part in each split. Positions count all the user's rows, even those left out."""
    n_rows, parts = len(table.kept), []
    nearest_kept = (table.kept.cumsum() - 1).clip(0)
    try:
        if hasattr(given, "split"):
            groups = None if table.rows.groups is None else table.rows.groups[nearest_kept]
            given = given.split(np.empty((n_rows, 1)), table.y[nearest_kept], groups)
        for train, test in islice(given, MAX_SPLITS + 1):
            sides = [np.arange(n_rows)[np.asarray(each)] for each in (train, test)]
            if any(len(np.unique(each)) < len(each) for each in sides):
                raise InputError("a row cannot be in one split twice")
            parts.append(Split.of(n_rows, *sides).parts[table.kept])
    except (ValueError, IndexError, TypeError) as error:
        raise InputError(f"{key}: these splits cannot be used: {error}") from None
    if not 0 < len(parts) <= MAX_SPLITS:
        raise InputError(
            f"{key}: give from 1 to {MAX_SPLITS:,} splits. A generator is used up once"
        )
    return np.column_stack(parts)
