"""Cuts from discernibility: the greedy heuristic of Nguyen and Skowron, 1995."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.arrays import Codes, FloatArray, IntArray
from secim.kernels.grouping import numbered
from secim.kernels.jit import kernel


def discerning_codes(numbers: FloatArray, levels: Codes, y: NDArray[Any]) -> Codes:
    """Add the cut that tells apart the most pairs of different classes, until none does.

    Both arrays have the shape (columns, rows). Pairs that the `levels` tell apart need no cut. A
    tie goes to the earlier column, and then to the lower cut.
    """
    numbers, y = np.ascontiguousarray(numbers, np.float64), y.astype(np.int64)
    codes, blocks = np.zeros(numbers.shape, np.int32), np.zeros(len(y), np.int32)
    for column in levels:
        blocks = _split(blocks, column - column.min())
    orders, cuts = np.argsort(numbers), [list[float]() for _ in numbers]
    while orders.size:
        # Only the rows that are still in conflict matter. Each is kept in every column's order.
        rows = orders[0]
        cells = np.empty_like(blocks)
        cells[rows] = _split(blocks[rows], y[rows])
        sizes = np.bincount(blocks[rows]), np.bincount(cells[rows])
        is_mixed = np.zeros(len(y), np.bool_)
        is_mixed[rows] = sizes[0][blocks[rows]] > sizes[1][cells[rows]]
        orders = orders[is_mixed[orders]].reshape(len(numbers), -1)
        column, below = _best_cut(numbers, orders, blocks, cells, *sizes)
        if column < 0:
            break
        cuts[column].append(below)
        blocks[rows] = _split(blocks[rows], numbers[column, rows] > below)
    for column, own in enumerate(cuts):
        codes[column] = np.searchsorted(np.sort(own), numbers[column])
    return codes


def _split(blocks: Codes, keys: NDArray[Any]) -> Codes:
    return numbered(blocks * (np.int64(keys.max()) + 1) + keys)


@kernel
def _best_cut(
    numbers: FloatArray,
    orders: IntArray,
    blocks: Codes,
    cells: Codes,
    block_sizes: IntArray,
    cell_sizes: IntArray,
) -> tuple[int, float]:
    """The column, or -1, and the greatest number below the cut. A cell is one class of a block."""
    best, best_column, below = 0, -1, 0.0
    for column in range(len(orders)):
        # The rows above the cut less those below it, as it moves up past one row after another.
        block_lead, cell_lead, pairs = block_sizes.copy(), cell_sizes.copy(), 0
        for place in range(orders.shape[1] - 1):
            row, following = orders[column, place], orders[column, place + 1]
            pairs += block_lead[blocks[row]] - cell_lead[cells[row]]
            block_lead[blocks[row]] -= 2
            cell_lead[cells[row]] -= 2
            if pairs > best and numbers[column, row] < numbers[column, following]:
                best, best_column, below = pairs, column, numbers[column, row]
    return best_column, below
