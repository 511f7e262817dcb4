"""Imputation and category codes, fitted on training rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from secim.arrays import BoolArray, FloatArray, IntArray, take
from secim.data.metadata import Columns

if TYPE_CHECKING:
    from secim.data.table import Features

UNSEEN = -1.0
"""The code of a level that the training rows do not have."""


@dataclass(frozen=True, eq=False)
class Encoder:
    """Medians for missing numbers, and codes in order of first appearance for levels.

    A missing level is a level of its own. Since codes follow the rows and not the spelling,
    renaming levels changes nothing.
    """

    features: Features
    subset: Sequence[int] | None
    """The positions of the columns that it encodes; None for all."""
    medians: dict[int, float]
    codes: dict[int, FloatArray]
    """For each categorical column, the new code of each old one, and last a missing cell's."""

    @classmethod
    def fit(
        cls, features: Features, rows: IntArray, subset: Sequence[int] | None = None
    ) -> Encoder:
        """Learn from these rows alone."""
        medians, codes = {}, {}
        learned = features.has_missing | features.categorical
        for place in np.flatnonzero(learned if subset is None else learned[list(subset)]).tolist():
            position = place if subset is None else subset[place]
            if features.categorical[position]:
                codes[place] = _codes_by_first_appearance(features.values[:, position], rows)
            else:
                medians[place] = _median(features.values[rows, position])
        return cls(features, subset, medians, codes)

    @cached_property
    def columns(self) -> Columns:
        """The encoded columns, with as many levels as the training rows have."""
        names, kinds = self.features.columns, self.features.kinds
        if self.subset is not None:
            names = tuple(names[each] for each in self.subset)
            kinds = tuple(kinds[each] for each in self.subset)
        levels = np.zeros(len(names), dtype=np.int64)
        for place, codes in self.codes.items():
            levels[place] = codes.max() + 1
        return Columns(names, kinds, levels, names)

    def transform(self, rows: IntArray) -> tuple[FloatArray, BoolArray | None]:
        """Some rows, filled and coded; and which of their cells were missing, if any were.

        A whole table that needs nothing is not copied.
        """
        values = np.asarray(self.features.values)
        untouched = not (self.medians or self.codes) and self.subset is None
        if untouched and np.array_equal(rows, np.arange(len(values))):
            return values, None
        X = take(values, rows, self.subset)
        missing = np.isnan(X) if self.features.has_missing.any() else None
        for place, codes in self.codes.items():
            X[:, place] = codes[_slots(X[:, place])]
        for place, median in self.medians.items():
            X[np.isnan(X[:, place]), place] = median
        return X, missing if missing is not None and missing.any() else None


def _slots(codes: FloatArray) -> IntArray:
    return np.where(np.isnan(codes), -1, codes).astype(np.int64)


def _codes_by_first_appearance(column: FloatArray, rows: IntArray) -> FloatArray:
    slots = _slots(column)
    first_rows = np.full(slots.max() + 2, len(rows))
    np.minimum.at(first_rows, slots[rows], np.arange(len(rows)))
    return np.where(first_rows < len(rows), first_rows.argsort().argsort(), UNSEEN)


def _median(cells: FloatArray) -> float:
    present = cells[~np.isnan(cells)]
    return float(np.median(present)) if len(present) else 0.0
