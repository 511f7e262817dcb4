"""A coded table, and which of its rows a reduct must tell apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from secim.arrays import BoolArray, Codes, IntArray
from secim.kernels.grouping import numbered
from secim.reducts.decision_table.partition import RowGroups, blocks_of
from secim.reducts.options import Preserve

if TYPE_CHECKING:
    from secim.data.encoder import Encoder

MISSING = -1
"""The code of a missing cell that matches anything."""


@dataclass(frozen=True, eq=False)
class DecisionTable:
    """Rows as codes, sorted by class."""

    columns: tuple[str, ...]
    codes: Codes
    """Shape (columns, rows). Each is `MISSING`, or a small number from 0 up."""
    classes: Codes
    preserve: Preserve
    target: str | None
    rows: IntArray
    """Each row's position in the table that the user gave."""
    encoder_of: Callable[[Iterable[Codes]], Encoder]
    """Gives the encoder, from each column's codes in the user's order of rows."""

    @cached_property
    def encoder(self) -> Encoder:
        """The labels and the cut points behind the codes. Few questions need them."""
        order = self.rows.argsort()
        return self.encoder_of(codes[order] for codes in self.codes)

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: IntArray | Codes) -> DecisionTable:
        """The rows at these positions, which must leave them sorted by class."""
        codes = self.codes.take(rows, axis=1)
        return replace(self, codes=codes, classes=self.classes[rows], rows=self.rows[rows])

    @cached_property
    def has_missing(self) -> BoolArray:
        """Which columns have a cell that matches anything."""
        return np.asarray(self.codes.min(axis=1) == MISSING)

    @cached_property
    def blocks(self) -> Codes:
        """A number for each row, which identical rows share."""
        return blocks_of(self.codes, len(self))

    @cached_property
    def distinct(self) -> Codes:
        """The first row of each combination of values and class."""
        return _first_appearances(blocks_of([self.blocks, self.classes], len(self)))

    @cached_property
    def conflicting(self) -> BoolArray:
        """Which rows are identical to a row of another class."""
        is_mixed = np.zeros(len(self), np.bool_)
        is_mixed[self.blocks[self.classes != self.classes[self._firsts][self.blocks]]] = True
        return is_mixed[self.blocks]

    @cached_property
    def labels(self) -> Codes:
        """Classes under which identical rows never conflict, so that every pair of rows with
        different labels must be told apart, and no other. It ignores `MISSING`."""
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
        rows = self.distinct[self.conflicting[self.distinct]]
        sets = np.zeros(len(self), np.int64)
        extended: dict[tuple[int, int], int] = {}
        for block, added in zip(self.blocks[rows], self.classes[rows].tolist(), strict=True):
            sets[block] = extended.setdefault((sets[block], added), len(extended) + 1)
        return sets


def _first_appearances(numbers: Codes) -> Codes:
    """Where each number first appears, given that they appear in ascending order."""
    highest = np.maximum.accumulate(numbers)
    return np.flatnonzero(np.diff(highest, prepend=-1)).astype(np.int32)
