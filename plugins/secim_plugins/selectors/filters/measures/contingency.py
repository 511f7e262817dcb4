"""Counting each column's codes within groups of rows.

A table of levels by groups is stored only if it has fewer cells than there are rows, so time and
memory follow the rows even when both sides have thousands of levels.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.bins import Codes
from secim_plugins.selectors.filters.measures.chi2_tail import Dependence
from secim_plugins.selectors.filters.measures.columns import RowGroups, Rows


def cross_tabulate(codes: Codes, groups: RowGroups) -> Dependence:
    """Pearson's chi-squared for each column against the groups."""
    n_rows = len(groups.labels)
    traces, levels, inverse_sizes = _traces(*codes, groups)
    return Dependence(
        n_rows,
        traces.clip(0),
        Dependence.margin(n_rows, levels, inverse_sizes),
        Dependence.margin(n_rows, len(groups.sizes), (1 / groups.sizes).sum()),
    )


@secim.kernel
def workspace(n_rows: int, limits: secim.IntArray) -> tuple[Rows, Rows]:
    """The `cells` and `counts` that `list_cells` needs."""
    return np.empty((n_rows + 1, 3), np.uint32), np.zeros(max(n_rows, limits.max()), np.uint32)


@secim.kernel
def list_cells(codes: Rows, limit: int, groups: RowGroups, cells: Rows, counts: Rows) -> int:
    """Fill `cells` with the group, code and count of each cell that has rows, and say how many.

    They are in order of group. `counts` is all zero before and after.
    """
    labels, sizes, rows, edges = groups
    n_groups, n_cells = len(sizes), 0
    if n_groups * limit <= len(rows):
        for row in range(len(labels)):
            counts[np.uint64(labels[row] * limit + codes[row])] += 1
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
def _traces(
    codes: Rows, limits: secim.IntArray, groups: RowGroups
) -> tuple[secim.FloatArray, secim.FloatArray, secim.FloatArray]:
    """For each column: chi-squared over rows, the number of levels, and the sum of 1 / size."""
    cells, counts = workspace(len(groups.rows), limits)
    sizes, squares = np.zeros(limits.max()), np.zeros(limits.max())
    traces, levels, inverse_sizes = np.zeros(len(codes)), np.zeros(len(codes)), np.zeros(len(codes))
    for column, limit in enumerate(limits):
        n_cells = list_cells(codes[column], limit, groups, cells, counts)
        for cell in range(n_cells):
            group, code, count = cells[cell, 0], cells[cell, 1], float(cells[cell, 2])
            squares[code] += count * count / groups.sizes[group]
            sizes[code] += count
        for code in range(limit):
            if sizes[code]:
                traces[column] += squares[code] / sizes[code]
                levels[column] += 1
                inverse_sizes[column] += 1 / sizes[code]
                squares[code] = sizes[code] = 0.0
        traces[column] -= 1
    return traces, levels, inverse_sizes
