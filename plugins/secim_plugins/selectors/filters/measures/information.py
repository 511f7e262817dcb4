"""Mutual information from counts, less what chance alone would give.

Counts overstate information, and the more so the more levels there are: a column of ids seems to
tell everything. So the mean over all shuffles of the rows is taken off (Vinh and others, 2010).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.selectors.filters.measures.bins import Codes
from secim_plugins.selectors.filters.measures.columns import RowGroups, Rows
from secim_plugins.selectors.filters.measures.contingency import list_cells, workspace
from secim_plugins.selectors.filters.measures.moments import divide_or_zero

_DEVIATIONS_SUMMED = 8
_NOISE = 1e-10


class MutualInformation:
    """Mutual information of columns with one variable, in nats. `among` holds their positions."""

    def __init__(self, codes: Codes, about: NDArray[Any]) -> None:
        self._codes, self._groups, self._n_rows = codes, RowGroups.of(about), len(about)
        counts = np.arange(self._n_rows + 1.0)
        self._n_log_n = counts * np.log(np.maximum(counts, 1))
        self._expected = np.full(self._n_rows + 1, np.nan)
        self._class_sum = self._n_log_n[self._groups.sizes].sum()

    def mutual(self, among: secim.IntArray, adjust: bool = True) -> secim.FloatArray:
        """Each column's mutual information with the variable."""
        cells, levels, chance = self._sums(among)
        if adjust:
            return _denoised((cells - chance) / self._n_rows)
        return _denoised((cells - levels - self._class_sum + self._n_log_n[-1]) / self._n_rows)

    def joint(self, among: secim.IntArray, partner: int) -> secim.FloatArray:
        """The mutual information of each column, paired with the `partner` column."""
        strata = self._codes.values[partner].astype(np.int64)
        pairs = strata * len(self._groups.sizes) + self._groups.labels
        if pairs.max() > self._n_rows:
            pairs = np.unique(pairs, return_inverse=True)[1]
        groups = RowGroups.of(pairs)
        cells, _, chance = self._sums(among, groups, strata[groups.rows[groups.edges[:-1]]])
        return _denoised((cells - chance) / self._n_rows)

    def symmetric(self, among: secim.IntArray) -> secim.FloatArray:
        """Symmetric uncertainty: 0 at the level of chance, and 1 for a copy of the variable."""
        cells, levels, chance = self._sums(among)
        beyond_chance = _denoised((cells - chance) / self._n_rows)
        unshared = _denoised((levels - 2 * cells + self._class_sum) / self._n_rows)
        return divide_or_zero(beyond_chance, beyond_chance + unshared / 2)

    def _sums(
        self,
        among: secim.IntArray,
        groups: RowGroups | None = None,
        strata: secim.IntArray | None = None,
    ) -> secim.FloatArray:
        groups = groups or self._groups
        strata = np.zeros_like(groups.sizes) if strata is None else strata
        tables = self._n_log_n, self._expected
        return _sums(*self._codes, among, groups, strata, self._groups.sizes, *tables)


def _denoised(nats: secim.FloatArray) -> secim.FloatArray:
    """Set to 0 what is negative, or above 0 only by the rounding errors of the sums."""
    return np.where(nats < _NOISE, 0.0, nats)


@secim.kernel
def _sums(
    codes: Rows,
    limits: secim.IntArray,
    among: secim.IntArray,
    groups: RowGroups,
    strata: secim.IntArray,
    class_sizes: secim.IntArray,
    n_log_n: secim.FloatArray,
    expected: secim.FloatArray,
) -> secim.FloatArray:
    """Sums of n log n for each column: over its cells, over its levels, and over cells by chance.

    `strata` gives each group's stratum, in rising order, and a level counts as a new one in each.
    `expected` remembers the last sum for a level of each size.
    """
    cells, counts = workspace(len(groups.rows), limits)
    sizes, sums = np.zeros(limits.max(), np.int64), np.empty((3, len(among)))
    for place, column in enumerate(among):
        n_cells = list_cells(codes[column], limits[column], groups, cells, counts)
        over_cells, over_levels, chance, first = 0.0, 0.0, 0.0, 0
        for cell in range(n_cells):
            over_cells += n_log_n[cells[cell, 2]]
            sizes[cells[cell, 1]] += cells[cell, 2]
            if cell + 1 < n_cells and strata[cells[cell + 1, 0]] == strata[cells[cell, 0]]:
                continue
            # A level that comes up again has size 0 by then, and adds nothing.
            for done in range(first, cell + 1):
                size, sizes[cells[done, 1]] = sizes[cells[done, 1]], 0
                if math.isnan(expected[size]):
                    expected[size] = _expected_sum(size, class_sizes, n_log_n)
                over_levels += n_log_n[size]
                chance += expected[size]
            first = cell + 1
        sums[0, place], sums[1, place], sums[2, place] = over_cells, over_levels, chance
    return sums


@secim.kernel
def _expected_sum(size: int, class_sizes: secim.IntArray, n_log_n: secim.FloatArray) -> float:
    """The mean sum of n log n over the cells of a level of `size` rows, drawn at random."""
    n_rows, expected = len(n_log_n) - 1, 0.0
    for class_size in class_sizes:
        mean = size * class_size / n_rows
        deviation = math.sqrt(mean * (1 - size / n_rows) * (1 - class_size / n_rows))
        half_width = _DEVIATIONS_SUMMED * (deviation + 1)
        lowest = max(0, size + class_size - n_rows, int(mean - half_width))
        highest = min(size, class_size, int(mean + half_width) + 1)
        # Each hypergeometric probability follows from the last, up to a factor that cancels.
        weight, weights, total = 1.0, 0.0, 0.0
        for count in range(lowest, highest + 1):
            weights += weight
            total += weight * n_log_n[count]
            neither = n_rows - size - class_size + count
            weight *= (size - count) * (class_size - count) / ((count + 1) * (neither + 1))
        expected += total / weights
    return expected
