"""Reading a table as the kernels need it: a few columns at a time, and rows by group."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim

_CELLS_PER_BATCH = 2**16
_CELLS_IN_A_CACHE_LINE = 8
Rows: TypeAlias = NDArray[np.uint32]
"""Positions of rows, or of their groups. Being unsigned spares each look-up a test."""


def blocks(
    X: secim.FloatArray, positions: secim.IntArray
) -> Iterator[tuple[slice, secim.FloatArray]]:
    """Yield slices of `positions`, each with a copy of those columns: shape (columns, rows)."""
    width = math.ceil(_CELLS_PER_BATCH / len(X) / _CELLS_IN_A_CACHE_LINE) * _CELLS_IN_A_CACHE_LINE
    for start in range(0, len(positions), width):
        part = slice(start, start + width)
        yield part, X.T[positions[part]]


def ranks(block: secim.FloatArray, weights: secim.FloatArray | None = None) -> secim.FloatArray:
    """The ranks within each row of a block. Equal values share the mean of their ranks."""
    weights = np.ones(block.shape[1]) if weights is None else np.array(weights)
    return _ranks(block, np.argsort(block), weights)


@secim.kernel
def _ranks(
    block: secim.FloatArray, orders: secim.IntArray, weights: secim.FloatArray
) -> secim.FloatArray:
    ranked = np.empty(block.shape)
    n_rows = block.shape[1]
    for column in range(len(block)):
        values, order, start, below, passed = block[column], orders[column], 0, 0.0, 0.0
        for stop in range(1, n_rows + 1):
            passed += weights[order[stop - 1]]
            if stop == n_rows or values[order[stop]] != values[order[start]]:
                for place in range(start, stop):
                    ranked[column, order[place]] = (below + passed + 1) / 2
                start, below = stop, passed
    return ranked


class RowGroups(NamedTuple):
    """A partition of the rows, with no empty group."""

    labels: Rows
    """Each row's group."""
    sizes: secim.IntArray
    rows: Rows
    """The rows of the first group, then those of the second, and so on."""
    edges: secim.IntArray
    """Where each group starts in `rows`, and where the last one ends."""

    @classmethod
    def of(cls, codes: NDArray[Any]) -> RowGroups:
        """Group rows by whole numbers from 0 up, of which some may be unused."""
        codes = codes.astype(np.int64)
        sizes = np.bincount(codes)
        labels = codes if sizes.all() else (np.cumsum(sizes > 0) - 1)[codes]
        sizes = sizes[sizes > 0]
        rows, edges = secim.counting_sort(np.arange(len(codes)), labels, len(sizes))
        return cls(labels.astype(np.uint32), sizes, rows, edges)
