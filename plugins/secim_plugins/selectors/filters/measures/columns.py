"""Reading a table a few columns at a time, so that the work stays in cache."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

import secim

_CELLS_PER_BATCH = 2**16
_CELLS_IN_A_CACHE_LINE = 8


def blocks(
    X: secim.FloatArray, positions: secim.IntArray
) -> Iterator[tuple[slice, secim.FloatArray]]:
    """Yield slices of `positions`, each with a copy of those columns: shape (columns, rows)."""
    width = math.ceil(_CELLS_PER_BATCH / len(X) / _CELLS_IN_A_CACHE_LINE) * _CELLS_IN_A_CACHE_LINE
    for start in range(0, len(positions), width):
        part = slice(start, start + width)
        yield part, X.T[positions[part]]


def ranks(block: secim.FloatArray) -> secim.FloatArray:
    """The ranks within each row of a block. Equal values share the mean of their ranks."""
    return _ranks(block, np.argsort(block))


@secim.kernel
def _ranks(block: secim.FloatArray, orders: secim.IntArray) -> secim.FloatArray:
    ranked = np.empty(block.shape)
    n_rows = block.shape[1]
    for column in range(len(block)):
        values, order, start = block[column], orders[column], 0
        for stop in range(1, n_rows + 1):
            if stop == n_rows or values[order[stop]] != values[order[start]]:
                for place in range(start, stop):
                    ranked[column, order[place]] = (start + stop + 1) / 2
                start = stop
    return ranked
