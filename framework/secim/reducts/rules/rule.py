"""Rules in the user's own names, labels and intervals."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from secim.arrays import Codes, IntArray
from secim.data.column import Column
from secim.data.kinds import Kind
from secim.reducts.decision_table.table import MISSING, DecisionTable
from secim.text import label_of


@dataclass(frozen=True)
class Condition:
    """A column has a `value`, which is None for a missing cell; or it lies in an `interval`."""

    column: str
    value: Any = None
    interval: tuple[Any, Any] | None = None
    """The cell is above the first and at most the second. None leaves that end open."""

    def __str__(self) -> str:
        if self.interval is None:
            is_missing = self.value is None
            return f"{self.column} {'is missing' if is_missing else '= ' + label_of(self.value)}"
        low, high = (f"{each:.15g}" if isinstance(each, float) else each for each in self.interval)
        if low is None:
            return f"{self.column} {'is not missing' if high is None else f'<= {high}'}"
        return f"{self.column} {f'> {low}' if high is None else f'in ({low}, {high}]'}"


@dataclass(frozen=True)
class Rule:
    """The rows that meet all the conditions have this label, or may have it."""

    conditions: tuple[Condition, ...]
    label: Any
    support: int
    """How many rows meet the conditions and have the label."""
    confidence: float
    """The support, as a share of the rows that meet the conditions."""
    coverage: float
    """The support, as a share of the rows that have the label."""

    @property
    def premise(self) -> str:
        """The conditions as one text."""
        return " and ".join(map(str, self.conditions)) or "always"

    def __str__(self) -> str:
        return f"{self.premise} -> {label_of(self.label)}"


class Items:
    """Numbers each pair of a column and one of its codes, and gives the condition that it is."""

    def __init__(self, table: DecisionTable) -> None:
        self.table = table
        counts = table.codes.max(axis=1).astype(np.int64) + 1
        self._offsets = counts.cumsum() - counts
        self.columns: IntArray = np.repeat(np.arange(len(counts)), counts)
        """The column of each item."""
        self._conditions: dict[int, Condition] = {}
        self._source_columns: dict[int, Column] = {}

    @cached_property
    def of_cells(self) -> Codes:
        """Shape (rows, columns): each cell's item, or `MISSING` if it meets any condition."""
        codes = self.table.codes.T
        items = np.where(codes == MISSING, MISSING, codes + self._offsets.astype(np.int32))
        return np.ascontiguousarray(items, np.int32)

    def condition(self, item: int) -> Condition:
        """What an item says."""
        if item not in self._conditions:
            self._conditions[item] = self._described(item)
        return self._conditions[item]

    def _described(self, item: int) -> Condition:
        place = int(self.columns[item])
        if place not in self._source_columns:
            self._source_columns[place] = self.table.cells.column(self.table.columns[place])
        column = self._source_columns[place]
        rows = self._places[self.table.codes[place] == item - self._offsets[place]]
        values = column.values[rows]
        if np.isnan(values[0]):
            return Condition(column.name)
        if column.kind in (Kind.CATEGORICAL, Kind.BOOLEAN):
            return Condition(column.name, column.cell(rows[0]))
        ends = column.values < values.min(), column.values <= values.max()
        return Condition(column.name, interval=(_cut(column, ends[0]), _cut(column, ends[1])))

    @cached_property
    def _places(self) -> IntArray:
        """Where each of the table's rows is among its `cells`."""
        return np.searchsorted(self.table.cells.rows, self.table.rows)


def _cut(column: Column, is_below: Any) -> Any:
    """Midway between the numbers on its two sides. For other kinds, the last cell below it."""
    below, above = np.flatnonzero(is_below), column.values[~is_below & ~np.isnan(column.values)]
    if not len(below) or not len(above):
        return None
    last = below[column.values[below].argmax()]
    if column.kind is Kind.NUMERIC and not column.origin:
        return float(column.values[last]) / 2 + float(above.min()) / 2
    return column.cell(last)
