"""A coded table, and which of its rows a reduct must tell apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from secim.arrays import BoolArray, Codes, IntArray
from secim.kernels.grouping import numbered
from secim.reducts.decision_table.partition import RowGroups, blocks_of

if TYPE_CHECKING:
    from secim.data.encoder import Encoder
    from secim.reducts.decision_table.cells import Cells
    from secim.reducts.decision_table.relations import Relation
    from secim.reducts.options import Preserve

MISSING = -1
"""The code of a missing cell that matches anything."""


@dataclass(frozen=True, eq=False)
class DecisionTable:
    """Rows as codes, sorted by class."""

    columns: tuple[str, ...]
    codes: Codes
    """Shape (columns, rows). Each is `MISSING`, or a small number from 0 up."""
    classes: Codes
    rows: IntArray
    """Each row's position in the table that the user gave."""
    cells: Cells
    relation: Relation | None = None
    """Which cells match, besides those with equal codes."""

    @property
    def preserve(self) -> Preserve:
        return self.cells.options.preserve

    @property
    def target(self) -> str | None:
        return None if self.cells.target is None else self.cells.target.name

    @cached_property
    def class_labels(self) -> list[Any]:
        """The user's own value for each class; none without a target."""
        if (target := self.cells.target) is None:
            return []
        return list(map(target.cell, self.rows[_first_appearances(self.classes)].tolist()))

    @cached_property
    def encoder(self) -> Encoder:
        """The labels and the cut points behind the codes. Few questions need them."""
        from secim.data.encoder import Encoder

        order, columns = self.rows.argsort(), map(self.cells.column, self.columns)
        return Encoder.of_symbols(columns, (codes[order] for codes in self.codes))

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: IntArray | Codes) -> DecisionTable:
        """The rows at these positions, which must leave them sorted by class."""
        return replace(
            self,
            codes=self.codes.take(rows, axis=1),
            classes=self.classes[rows],
            rows=self.rows[rows],
            relation=self.relation and self.relation.take(rows),
        )

    def select(self, columns: Sequence[int]) -> DecisionTable:
        """The columns at these positions."""
        return replace(
            self,
            columns=tuple(self.columns[each] for each in columns),
            codes=self.codes[list(columns)],
            relation=self.relation and self.relation.select(columns),
        )

    @cached_property
    def is_inexact(self) -> BoolArray:
        """In which columns unequal cells can match. Rows cannot be grouped by those."""
        has_missing = np.asarray(self.codes.min(axis=1) == MISSING)
        return has_missing | ~np.isnan(self.relation.highest) if self.relation else has_missing

    @cached_property
    def blocks(self) -> Codes:
        """A number for each row, which identical rows share."""
        return blocks_of(self.codes, len(self))

    @cached_property
    def distinct(self) -> Codes:
        """The first row of each combination of values and class."""
        return _first_appearances(self.originals)

    @cached_property
    def originals(self) -> Codes:
        """For each row, the place in `distinct` of the first row like it."""
        return blocks_of([self.blocks, self.classes], len(self))

    @cached_property
    def conflicting(self) -> BoolArray:
        """Which rows are identical to a row of another class."""
        is_mixed = np.zeros(len(self), np.bool_)
        is_mixed[self.blocks[self.classes != self.classes[self._firsts][self.blocks]]] = True
        return is_mixed[self.blocks]

    @cached_property
    def labels(self) -> Codes:
        """Classes under which identical rows never conflict, so that every pair of rows with
        different labels must be told apart, and no other. No column may be inexact."""
        mixed = self.conflicting
        if not mixed.any():
            return self.classes
        labels = self.classes.copy()
        labels[mixed] = self.classes[-1] + 1
        if self.preserve == "pairs":
            labels[mixed] += numbered(self.blocks[mixed])
        elif self.preserve == "decision":
            labels[mixed] += numbered(self._class_sets()[self.blocks[mixed]])
        return labels

    def classes_in_conflict(self) -> dict[int, tuple[int, ...]]:
        """The classes of each block of identical rows that has several."""
        rows, classes = self.distinct[self.conflicting[self.distinct]], defaultdict(list)
        for block, each in zip(
            self.blocks[rows].tolist(), self.classes[rows].tolist(), strict=True
        ):
            classes[block].append(each)
        return {block: tuple(each) for block, each in classes.items()}

    def representatives(self) -> Codes:
        """One row of each block of identical ones, sorted by label."""
        return self._firsts[RowGroups.of(self.labels[self._firsts]).rows]

    def witness_pair(self, first: int, second: int) -> tuple[int, int]:
        """Rows identical to these two that differ in class, as positions in the user's table."""
        ours, theirs = (np.flatnonzero(self.blocks == self.blocks[row]) for row in (first, second))
        # Rows are sorted by class, so if any two differ in class, two of the outermost do.
        pairs = [(first, second), (ours[0], theirs[-1]), (ours[-1], theirs[0])]
        one, other = next(pair for pair in pairs if self.classes[pair[0]] != self.classes[pair[1]])
        return int(min(self.rows[[one, other]])), int(max(self.rows[[one, other]]))

    @cached_property
    def _firsts(self) -> Codes:
        return _first_appearances(self.blocks)

    def _class_sets(self) -> IntArray:
        """For each conflicting block, a number that stands for the set of its classes."""
        sets, numbers = np.zeros(len(self), np.int64), dict[tuple[int, ...], int]()
        for block, classes in self.classes_in_conflict().items():
            sets[block] = numbers.setdefault(classes, len(numbers))
        return sets


def _first_appearances(numbers: Codes) -> Codes:
    """Where each number first appears, given that they appear in ascending order."""
    highest = np.maximum.accumulate(numbers)
    return np.flatnonzero(np.diff(highest, prepend=-1)).astype(np.int32)
