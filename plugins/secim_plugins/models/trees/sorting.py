"""Sorting each column once, so that no node has to compare values to order its rows."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim
from secim.bits import lowest_bit

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares the compiled loops a test for negative indices."""

Records: TypeAlias = NDArray[Any]

# Kernels here allocate nothing, so they can do without reference counts, whose upkeep would cost
# more than the work in a small node. Helpers are not called from Python and need no wrapper.
entry = secim.kernel(_nrt=False, no_cfunc_wrapper=True)
helper = secim.kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)

_CELLS_AT_ONCE = 1 << 17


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
        step = max(1, _CELLS_AT_ONCE // len(X))
        for start in range(0, len(X.T), step):
            block = slice(start, start + step)
            values = np.ascontiguousarray(X.T[block])
            table.rows[block] = order = values.argsort()
            order += np.arange(0, order.size, len(X))[:, np.newaxis]
            values.take(order, out=table.values[block], mode="clip")
            table.ranks[block].put(order, np.arange(len(X), dtype=np.uint32))
        return table


@helper
def sort_ranks(ranks: Indices, rows: Indices, marks: secim.Masks, rising: Indices) -> None:
    """Put the ranks of some rows in order, by setting a bit for each and reading the bits back.

    `marks` has a bit for each rank. It is all zero before and after.
    """
    if len(rows) * len(rows) < len(marks):
        _insert_ranks(ranks, rows, rising)
        return
    for row in rows:
        rank = np.uint64(ranks[row])
        marks[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    found = np.uint64(0)
    for place in range(len(marks)):
        word = marks[place]
        marks[place] = 0
        while word:
            rising[found] = 64 * place + lowest_bit(word)
            found += np.uint64(1)
            word &= word - np.uint64(1)


@helper
def _insert_ranks(ranks: Indices, rows: Indices, rising: Indices) -> None:
    for found in range(len(rows)):
        rank, place = ranks[rows[found]], found
        while place and rising[place - 1] > rank:
            rising[place] = rising[place - 1]
            place -= 1
        rising[place] = rank
