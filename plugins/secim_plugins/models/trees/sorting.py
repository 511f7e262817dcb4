"""Sorting each column once, so that no node has to compare values to order its rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim.bits import lowest_bit, popcount

from .compiling import Indices, helper

BITS_AT_ONCE = 4
"""Reading this many bits whether or not a word has them avoids a branch that is hard to predict."""

_CELLS_AT_ONCE = 1 << 15


class SortedColumns(NamedTuple):
    """A table in sorted order. Each array has the shape (columns, rows)."""

    values: secim.FloatArray
    """Each column's values, rising. A position along this axis is a rank."""
    rows: Indices
    """The row at each rank."""
    ranks: Indices
    """The rank of each row. Equal values have different ranks, in no particular order."""

    @classmethod
    def of(cls, X: secim.FloatArray) -> SortedColumns:
        shape = X.T.shape
        table = cls(np.empty(shape), np.empty(shape, np.uint32), np.empty(shape, np.uint32))
        step = min(max(1, _CELLS_AT_ONCE // len(X)), len(X.T))
        ranks = np.tile(np.arange(len(X), dtype=np.uint32), step)
        for start in range(0, len(X.T), step):
            block = slice(start, start + step)
            values = np.ascontiguousarray(X.T[block])
            table.rows[block] = order = values.argsort()
            cells = (order + np.arange(0, order.size, len(X))[:, np.newaxis]).ravel()
            table.values[block].ravel()[:] = values.ravel()[cells]
            table.ranks[block].ravel()[cells] = ranks[: len(cells)]
        return table


@helper
def sort_ranks(ranks: Indices, rows: Indices, marks: secim.Masks, rising: Indices) -> None:
    """Put the ranks of some rows in order, by setting a bit for each and reading the bits back.

    `marks` has a bit for each rank, and is all zero before and after. `rising` needs room for
    `BITS_AT_ONCE` more than the rows.
    """
    if len(rows) * len(rows) < 4 * len(marks):
        # So few rows are quicker to place by counting the lower ranks.
        for place in range(len(rows)):
            rank, lower = ranks[rows[place]], 0
            for other in range(len(rows)):
                lower += ranks[rows[other]] < rank
            rising[lower] = rank
        return
    for place in range(len(rows)):
        rank = ranks[rows[place]]
        marks[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    found = 0
    for place in range(len(marks)):
        word, marks[place] = marks[place], 0
        at, found = found, found + popcount(word)
        while word:
            for _ in range(BITS_AT_ONCE):
                rising[np.uint64(at)] = 64 * place + lowest_bit(word)
                word &= word - np.uint64(1)
                at += 1
