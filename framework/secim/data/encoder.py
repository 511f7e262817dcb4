"""What is learned from training rows in order to turn any rows into numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from secim.arrays import BoolArray, Codes, FloatArray, IntArray, median, take
from secim.data.column import Column, code_slots
from secim.data.kinds import Kind
from secim.data.metadata import Columns
from secim.data.positions import positions_of

if TYPE_CHECKING:
    from secim.data.table import Features

UNSEEN = -1.0
"""The code of a level that the training rows do not have."""


@dataclass(frozen=True)
class Encoder:
    """Levels, medians and cut points, by column name.

    It is plain data, which pydantic writes as JSON, and it suits any table with these columns.
    """

    names: tuple[str, ...]
    kinds: tuple[Kind, ...]
    levels: dict[str, list[str | None]]
    """The label of each code. None is a missing cell, which is a level of its own."""
    medians: dict[str, float] = field(default_factory=dict)
    cuts: dict[str, list[float]] = field(default_factory=dict)
    """A number's code is how many of its column's cuts lie below it."""
    origins: dict[str, int] = field(default_factory=dict)
    """What has been taken off each column of huge integers."""
    na_values: tuple[str, ...] = ()
    """What stands for a missing cell, in new rows of any format."""

    @classmethod
    def fit(
        cls,
        features: Features,
        rows: IntArray,
        names: Sequence[str] | None = None,
        weights: FloatArray | None = None,
        *,
        for_new_rows: bool = False,
    ) -> Encoder:
        """Learn some columns, by default all, from these rows alone, which may have `weights`.

        Codes are in order of first appearance, so renaming levels changes nothing. `for_new_rows`
        also learns the medians of columns in which this table has no missing cell.
        """
        names, kinds = features.columns if names is None else tuple(names), features.kinds
        learned = features.has_missing | features.has_labels | for_new_rows
        if (subset := features.subset(names)) is not None:
            kinds, learned = tuple(kinds[each] for each in subset), learned[subset]
        origins = {name: origin for name, origin in features.origins.items() if name in names}
        encoder = cls(names, kinds, {}, origins=origins, na_values=features.na_values)
        for place in np.flatnonzero(learned).tolist():
            name, cells = names[place], features.values[rows, subset[place] if subset else place]
            labels = [*features.labels.get(name, ()), None]
            if kinds[place] is Kind.CATEGORICAL:
                encoder.levels[name] = [labels[each] for each in _by_first_appearance(cells)]
                continue
            if kinds[place] is Kind.ORDINAL:
                encoder.levels[name] = labels[:-1]
            present = ~np.isnan(cells)
            counted = cells[present], None if weights is None else weights[present]
            encoder.medians[name] = float(median(*counted)) if present.any() else 0.0
        return encoder

    @classmethod
    def of_symbols(cls, columns: Iterable[Column], symbols: Iterable[Codes]) -> Encoder:
        """The encoder that tells rows apart as these symbols do, one array for each column.

        A cut lies midway between the nearest numbers that have different symbols.
        """
        kinds, levels, cuts = {}, {}, {}
        for column, codes in zip(columns, symbols, strict=True):
            kinds[column.name] = column.kind
            if column.kind in (Kind.CATEGORICAL, Kind.ORDINAL):
                is_level = column.kind is Kind.CATEGORICAL and np.isnan(column.values).any()
                levels[column.name] = [*column.labels(), *[None] * bool(is_level)]
            if column.kind is not Kind.CATEGORICAL:
                order = np.argsort(column.values)[: np.count_nonzero(~np.isnan(column.values))]
                halves, changes = column.values[order] / 2, np.flatnonzero(np.diff(codes[order]))
                cuts[column.name] = (halves[changes] + halves[changes + 1]).tolist()
        return cls(tuple(kinds), tuple(kinds.values()), levels, cuts=cuts)

    @cached_property
    def columns(self) -> Columns:
        """The encoded columns, with as many levels as the training rows have."""
        levels = np.zeros(len(self.names), dtype=np.int64)
        for name, place in self._places.items():
            if self.kinds[place] is Kind.CATEGORICAL:
                levels[place] = len(self.levels[name])
        return Columns(self.names, self.kinds, levels, self.names, labels=self.levels)

    def transform(self, features: Features, rows: IntArray) -> tuple[FloatArray, BoolArray | None]:
        """Some rows, filled and coded; and which of their cells were missing, if any were.

        A whole table that needs nothing is not copied.
        """
        values, subset = np.asarray(features.values), features.subset(self.names)
        if not self._places and subset is None and np.array_equal(rows, np.arange(len(values))):
            return values, None
        X = take(values, rows, subset)
        missing = np.isnan(X) if features.has_missing.any() else None
        for name, place in self._places.items():
            cells = X[:, place]
            if name in self.levels:
                code_of = {label: code for code, label in enumerate(self.levels[name])}
                unseen = UNSEEN if self.kinds[place] is Kind.CATEGORICAL else np.nan
                codes = [code_of.get(label, unseen) for label in (*features.labels[name], None)]
                cells[:] = np.array(codes)[code_slots(cells)]
            if name in self.medians:
                cells[np.isnan(cells)] = self.medians[name]
            if name in self.cuts:
                cells[:] = np.where(
                    np.isnan(cells), UNSEEN, np.searchsorted(self.cuts[name], cells)
                )
        return X, missing if missing is not None and missing.any() else None

    @cached_property
    def _places(self) -> dict[str, int]:
        """The position of each column that needs any work."""
        learned = list({*self.levels, *self.medians, *self.cuts})
        return dict(zip(learned, positions_of(learned, self.names), strict=True)) if learned else {}


def _by_first_appearance(codes: FloatArray) -> list[int]:
    slots = code_slots(codes)
    first_rows = np.full(slots.max() + 2, len(slots))
    np.minimum.at(first_rows, slots, np.arange(len(slots)))
    return list(slots[np.sort(first_rows[first_rows < len(slots)])])
