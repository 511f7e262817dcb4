"""Counting each column's codes within groups of rows.

A table of levels by groups is stored only if it has fewer cells than there are rows, so time and
memory follow the rows even when both sides have thousands of levels.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.selectors.filters.measures.bins import Codes
from secim_plugins.selectors.filters.measures.dependence import Dependence
from secim_plugins.selectors.filters.measures.groups import Groups, Rows

_ROWS_FOR_A_PAIR_CELL = 8


def cross_tabulate(codes: Codes, groups: Groups) -> Dependence:
    """Pearson's chi-squared for each column against the groups."""
    n_rows = len(groups.labels)
    traces, levels, rarity = _traces(*codes, groups.labels, groups.rows, groups.edges)
    return Dependence(
        n_rows,
        traces.clip(0),
        Dependence.side(n_rows, levels, rarity),
        Dependence.side(n_rows, len(groups.sizes), (1 / groups.sizes).sum()),
    )


@secim.kernel
def workspace(n_rows: int, most: int) -> tuple[Rows, Rows, Rows]:
    """What `list_cells` needs, for columns whose limits are at `most` this."""
    counts, keys = np.zeros(max(n_rows, most), np.uint32), np.empty(n_rows, np.uint32)
    return np.empty((n_rows + 1, 3), np.uint32), counts, keys


@secim.kernel
def list_cells(
    codes: NDArray[Any],
    limit: int,
    labels: Rows,
    rows: Rows,
    edges: secim.IntArray,
    cells: Rows,
    counts: Rows,
    keys: Rows,
) -> int:
    """Fill `cells` with the group, code and count of each cell that has rows, and say how many.

    They are in order of group. `counts` is all zero before and after.
    """
    n_groups, n_cells = len(edges) - 1, 0
    if n_groups * limit <= len(rows):
        _count_all(codes, limit, labels, n_groups * limit, counts, keys)
        for group in range(n_groups):
            for code in range(limit):
                count, counts[group * limit + code] = counts[group * limit + code], 0
                cells[n_cells, 0], cells[n_cells, 1], cells[n_cells, 2] = group, code, count
                n_cells += count > 0
        return n_cells
    for group in range(n_groups):
        first = n_cells
        for place in range(edges[group], edges[group + 1]):
            code = codes[rows[place]]
            cells[n_cells, 0], cells[n_cells, 1] = group, code
            n_cells += counts[code] == 0
            counts[code] += 1
        for cell in range(first, n_cells):
            cells[cell, 2], counts[cells[cell, 1]] = counts[cells[cell, 1]], 0
    return n_cells


@secim.kernel
def _count_all(
    codes: NDArray[Any], limit: int, labels: Rows, size: int, counts: Rows, keys: Rows
) -> None:
    """Count into a table of `size` cells. Where it is small, each increment serves two rows."""
    worth_pairing = _ROWS_FOR_A_PAIR_CELL * size * size <= len(labels)
    half = np.uint64(len(labels) // 2 * worth_pairing)
    for row in range(half + half, np.uint64(len(labels))):
        counts[np.uint64(labels[row] * limit + codes[row])] += 1
    if not worth_pairing:
        return
    # The table of pairs follows the table of cells, and is then folded into it.
    for row in range(half):
        first = labels[row] * limit + codes[row]
        keys[row] = (first + 1) * size + labels[row + half] * limit + codes[row + half]
    for row in range(half):
        counts[keys[row]] += 1
    for first in range(size):
        for second in range(size):
            slot = (first + 1) * size + second
            count, counts[slot] = counts[slot], 0
            counts[first] += count
            counts[second] += count


@secim.kernel
def _traces(
    codes: NDArray[Any],
    limits: secim.IntArray,
    most: int,
    labels: Rows,
    rows: Rows,
    edges: secim.IntArray,
) -> tuple[secim.FloatArray, secim.FloatArray, secim.FloatArray]:
    """For each column: chi-squared over rows, the number of levels, and the sum of 1 / size."""
    cells, counts, keys = workspace(len(rows), most)
    sizes, squares = np.zeros(most), np.zeros(most)
    traces, levels, rarity = np.zeros(len(codes)), np.zeros(len(codes)), np.zeros(len(codes))
    for column, limit in enumerate(limits):
        n_cells = list_cells(codes[column], limit, labels, rows, edges, cells, counts, keys)
        for cell in range(n_cells):
            group, code, count = cells[cell, 0], cells[cell, 1], float(cells[cell, 2])
            squares[code] += count * count / (edges[group + 1] - edges[group])
            sizes[code] += count
        for code in range(limit):
            if sizes[code]:
                traces[column] += squares[code] / sizes[code]
                levels[column] += 1
                rarity[column] += 1 / sizes[code]
                squares[code] = sizes[code] = 0.0
        traces[column] -= 1
    return traces, levels, rarity
