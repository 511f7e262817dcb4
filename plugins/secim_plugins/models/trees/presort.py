"""Sorting each column once, so that no node has to compare values to order its rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim import lowest_bit, popcount
from secim_plugins.models.trees._types import Indices, inline_kernel

UNROLLED_BITS = 4
"""Reading this many bits whether or not a word has them avoids a branch that is hard to predict."""

_CELLS_PER_BATCH = 1 << 15


class SortedColumns(NamedTuple):
    """A table in sorted order. The matrices have the shape (columns, rows)."""

    values: secim.FloatArray
    """Each column's values, rising. A position along this axis is a rank."""
    rows: Indices
    """The row at each rank."""
    ranks: Indices
    """The rank of each row. Equal values have different ranks, in no particular order."""
    binary: secim.BoolArray
    """Which columns have at most two values, as indicators do. These need no sorting: their rows
    share the ranks 0 and 1, and `rows` is not filled in."""

    @classmethod
    def of(cls, X: secim.FloatArray) -> SortedColumns:
        n_rows, n_columns = X.shape
        rows, ranks = np.empty((2, n_columns, n_rows), np.uint32)
        table = cls(np.empty((n_columns, max(n_rows, 2))), rows, ranks, np.empty(n_columns, bool))
        step = max(1, _CELLS_PER_BATCH // n_rows)
        for start in range(0, n_columns, step):
            table._fill(start, np.ascontiguousarray(X.T[start : start + step]))
        return table

    def _fill(self, start: int, block: secim.FloatArray) -> None:
        columns, n_rows = np.arange(start, start + len(block)), block.shape[1]
        low, high = block.min(axis=1), block.max(axis=1)
        is_high = block > low[:, np.newaxis]
        binary = self.binary[columns] = ~(is_high & (block < high[:, np.newaxis])).any(axis=1)
        if binary.any():
            self.values[columns, 0], self.values[columns, 1] = low, high
            self.ranks[columns[binary]] = is_high[binary]
            columns, block = columns[~binary], block[~binary]
        self.rows[columns] = order = block.argsort()
        self.values[columns] = block.ravel()[order + n_rows * np.arange(len(block))[:, np.newaxis]]
        self.ranks.ravel()[order + n_rows * columns[:, np.newaxis]] = np.arange(
            n_rows, dtype=np.uint32
        )


@inline_kernel
def sort_ranks(ranks: Indices, rows: Indices, bitmap: secim.Masks, sorted_ranks: Indices) -> None:
    """Put the ranks of some rows in order, by setting a bit for each and reading the bits back.

    `bitmap` has a bit for each rank, and is all zero before and after. `sorted_ranks` needs room
    for `UNROLLED_BITS` more than the rows.
    """
    if len(rows) * len(rows) < 4 * len(bitmap):
        # So few rows are quicker to place by counting the lower ranks.
        for place in range(len(rows)):
            rank, lower = ranks[rows[place]], 0
            for other in range(len(rows)):
                lower += ranks[rows[other]] < rank
            sorted_ranks[lower] = rank
        return
    for place in range(len(rows)):
        rank = ranks[rows[place]]
        bitmap[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    found = 0
    for place in range(len(bitmap)):
        word, bitmap[place] = bitmap[place], 0
        at, found = found, found + popcount(word)
        while word:
            for _ in range(UNROLLED_BITS):
                sorted_ranks[np.uint64(at)] = 64 * place + lowest_bit(word)
                word &= word - np.uint64(1)
                at += 1
