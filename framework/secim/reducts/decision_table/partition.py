"""Grouping rows by their values, and measuring what a grouping fails to tell apart."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from secim.arrays import Codes, IntArray
from secim.kernels.grouping import counting_sort, numbered
from secim.kernels.jit import kernel


class RowGroups(NamedTuple):
    """Rows in groups: group ``g`` is ``rows[starts[g]:starts[g + 1]]``, in ascending order."""

    rows: Codes
    starts: Codes

    @classmethod
    def of(cls, group_of_row: Codes) -> RowGroups:
        """Sort rows by the number of their group, in linear time."""
        order = np.arange(len(group_of_row))
        rows, starts = counting_sort(order, group_of_row, int(group_of_row.max()) + 1)
        return cls(rows.view(np.int32), starts.astype(np.int32))


class Loss(NamedTuple):
    """What is left undiscerned, for each of several candidate columns."""

    pairs: IntArray
    """Pairs of rows that have the same values and different classes."""
    rows: IntArray
    """Rows that are in such a pair."""


def blocks_of(columns: Iterable[Codes], n_rows: int) -> Codes:
    """Number the rows so that two share a number if they agree on all these columns."""
    keys, span = np.zeros(n_rows, np.int64), 1
    for column in columns:
        # Adding one makes room for -1, which marks a missing cell.
        levels = int(column.max()) + 2
        if span * levels >= 2**63:
            keys = numbered(keys).astype(np.int64)
            span = int(keys.max()) + 1
            if span == n_rows:
                break
        keys *= levels
        keys += column
        span *= levels
    return numbered(keys)


def losses(groups: RowGroups, classes: Codes, candidates: Codes) -> Loss:
    """What stays undiscerned if each row of `candidates` in turn splits the groups further.

    Rows must be sorted by class, and no code be negative.
    """
    loss = Loss(np.zeros(len(candidates), np.int64), np.zeros(len(candidates), np.int64))
    cells = np.zeros((int(candidates.max(initial=0)) + 1, 3), np.int32)
    _measure(groups, classes, np.ascontiguousarray(candidates), cells, loss)
    return loss


def loss_of(blocks: Codes, classes: Codes) -> Loss:
    """What the blocks themselves leave undiscerned, as a loss with one entry."""
    return losses(RowGroups.of(blocks), classes, np.zeros((1, len(blocks)), np.int32))


_ROWS, _LAST_CLASS, _ROWS_OF_LAST_CLASS = range(3)


@kernel(inner=True)
def _measure(
    groups: RowGroups, classes: Codes, candidates: Codes, cells: Codes, loss: Loss
) -> None:
    for group in range(len(groups.starts) - 1):
        rows = groups.rows[groups.starts[group] : groups.starts[group + 1]]
        if len(rows) < 2 or classes[rows[0]] == classes[rows[-1]]:
            continue
        for candidate in range(len(candidates)):
            codes, pairs, mixed = candidates[candidate], 0, 0
            for row in rows:
                cell = cells[codes[row]]
                if not cell[_ROWS] or cell[_LAST_CLASS] != classes[row]:
                    cell[_LAST_CLASS], cell[_ROWS_OF_LAST_CLASS] = classes[row], 0
                pairs += cell[_ROWS] - cell[_ROWS_OF_LAST_CLASS]
                cell[_ROWS] += 1
                cell[_ROWS_OF_LAST_CLASS] += 1
            for row in rows:
                cell = cells[codes[row]]
                mixed += cell[_ROWS] if cell[_ROWS] != cell[_ROWS_OF_LAST_CLASS] else 0
                cell[_ROWS] = 0
            loss.pairs[candidate] += pairs
            loss.rows[candidate] += mixed
