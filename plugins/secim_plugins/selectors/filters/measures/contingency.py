"""Counting each column's codes within groups of rows.

No table of levels by groups is ever stored, so the time and memory follow the rows even when both
sides have thousands of levels.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import secim

from .bins import Codes
from .dependence import Dependence
from .groups import Groups, Rows


def cross_tabulate(codes: Codes, groups: Groups) -> Dependence:
    """Pearson's chi-squared for each column against the groups."""
    n_rows = len(groups.labels)
    traces, levels, rarity = _traces(codes.values, codes.limits, groups.rows, groups.edges)
    return Dependence(
        n_rows,
        traces.clip(0),
        Dependence.side(n_rows, levels, rarity),
        Dependence.side(n_rows, len(groups.sizes), (1 / groups.sizes).sum()),
    )


@secim.kernel(inline="always")
def tally(codes: NDArray[Any], limit: int, rows: Rows, counts: secim.IntArray, found: Rows) -> int:
    """Add the rows' codes to `counts`, which start at zero. List those met in `found`; say how many."""
    n_found = 0
    if limit <= len(rows):
        for row in rows:
            counts[codes[row]] += 1
        for code in range(limit):
            found[n_found] = code
            n_found += counts[code] > 0
    else:
        for row in rows:
            found[n_found] = codes[row]
            n_found += counts[codes[row]] == 0
            counts[codes[row]] += 1
    return n_found


@secim.kernel
def _traces(
    codes: NDArray[Any], limits: secim.IntArray, rows: Rows, edges: secim.IntArray
) -> tuple[secim.FloatArray, secim.FloatArray, secim.FloatArray]:
    """For each column: chi-squared over rows, the number of levels, and the sum of 1 / size."""
    most = limits.max() + 1
    counts, sizes = np.zeros(most, np.int64), np.zeros(most, np.int64)
    found, squares = np.empty(most, np.uint32), np.zeros(most)
    traces, levels, rarity = np.zeros(len(codes)), np.zeros(len(codes)), np.zeros(len(codes))
    for column in range(len(codes)):
        for group in range(len(edges) - 1):
            members = rows[edges[group] : edges[group + 1]]
            for place in range(tally(codes[column], limits[column], members, counts, found)):
                code = found[place]
                squares[code] += counts[code] ** 2 / len(members)
                sizes[code] += counts[code]
                counts[code] = 0
        for code in range(limits[column]):
            if sizes[code]:
                traces[column] += squares[code] / sizes[code]
                levels[column] += 1
                rarity[column] += 1 / sizes[code]
                squares[code], sizes[code] = 0.0, 0
        traces[column] -= 1
    return traces, levels, rarity
