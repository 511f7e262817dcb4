"""The nearest rows of each class by Manhattan distance, and how the columns differ between them."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim

from .columns import blocks
from .groups import Groups
from .moments import quotient

Cells: TypeAlias = NDArray[np.int32]

_TILE = 256
_BAND = 8
"""Distances are summed for `_TILE` rows and `_BAND` columns at a time, to stay in the L1 cache."""
_STRIPE = 16
_ROW_BITS = 32
_NO_ROW = np.iinfo(np.int64).max
_EVEN_STEPS = 2520
"""Every number up to 10 divides this, so short scales of whole numbers are held exactly."""


class NearbyRows:
    """The table with each number scaled to its column's range. Two levels are 1 apart, or 0.

    Cells are fixed-point integers, so distances are exact sums, the same on every machine. Of rows
    that are equally near, the earlier one wins.
    """

    def __init__(self, data: secim.TrainingData) -> None:
        kinds = [np.flatnonzero(~data.constant & (data.categorical == each)) for each in (0, 1)]
        widths = [-(-len(positions) // _BAND) * _BAND for positions in kinds]
        self._n_columns, self._n_numeric = len(data.columns), widths[0]
        self._positions = np.concatenate(kinds)
        self._places = np.r_[np.arange(len(kinds[0])), widths[0] + np.arange(len(kinds[1]))]
        unit = np.iinfo(np.int32).max // max(len(self._positions), 1)
        self._unit = unit // _EVEN_STEPS * _EVEN_STEPS or unit
        self._cells = np.zeros((len(data.X), sum(widths)), dtype=np.int32)
        for part, block in blocks(data.X, self._positions):
            numeric = self._places[part] < self._n_numeric
            block[numeric] = np.rint(in_unit_range(block[numeric]) * self._unit)
            self._cells[:, self._places[part]] = block.T

    def neighbours(self, sample: secim.IntArray, groups: Groups, count: int) -> secim.IntArray:
        """Shape (sample, groups, count): the nearest other rows, and -1 where a group runs out."""
        order = np.r_[sample, np.delete(np.arange(len(self._cells)), sample)]
        keys = np.full((len(sample), len(groups.sizes), min(count, groups.sizes.max())), _NO_ROW)
        tiles = _tiled(self._cells, order)
        _search(tiles, self._n_numeric, self._unit, order, groups.labels[order], keys)
        return np.where(keys == _NO_ROW, -1, keys & (2**_ROW_BITS - 1))

    def differences(
        self, sample: secim.IntArray, neighbours: secim.IntArray, weights: secim.FloatArray
    ) -> secim.FloatArray:
        """Each column's weighted sum of differences between the sample and its neighbours."""
        totals = _differences(
            self._cells,
            self._n_numeric,
            sample,
            neighbours.reshape(len(sample), -1),
            weights.reshape(len(sample), -1),
        )
        totals[: self._n_numeric] /= self._unit
        sums = np.zeros(self._n_columns)
        sums[self._positions] = totals[self._places]
        return sums


def in_unit_range(block: secim.FloatArray) -> secim.FloatArray:
    """Scale each row of a block to run from 0 to 1."""
    block = block / 2  # The range of a column can be twice the largest float.
    block -= block.min(axis=1, keepdims=True)
    return quotient(block, block.max(axis=1, keepdims=True))


@secim.kernel
def _tiled(cells: Cells, order: secim.IntArray) -> Cells:
    """The rows in this order, as (tiles, columns, rows of a tile)."""
    size = min(_TILE, -(-len(order) // 32) * 32)
    tiles = np.zeros((-(-len(order) // size), cells.shape[1], size), np.int32)
    for start in range(0, len(order), _STRIPE):
        tile, offset = divmod(start, size)
        for column in range(cells.shape[1]):
            for row in range(min(_STRIPE, len(order) - start)):
                tiles[tile, column, offset + row] = cells[order[start + row], column]
    return tiles


@secim.kernel
def _search(
    tiles: Cells,
    n_numeric: int,
    unit: int,
    order: secim.IntArray,
    labels: secim.IntArray,
    keys: secim.IntArray,
) -> None:
    """Fill `keys` for the first rows with distance and row, measuring each pair only once."""
    size, n_sampled, last = tiles.shape[2], len(keys), keys.shape[2] - 1
    distances = np.empty((_STRIPE, size), np.int32)
    for tile in range(len(tiles)):
        first, stop = tile * size, min((tile + 1) * size, len(order))
        for start in range(0, min(stop, n_sampled), _STRIPE):
            _measure(tiles[start // size], start % size, tiles[tile], n_numeric, unit, distances)
            for row in range(start, min(start + _STRIPE, n_sampled)):
                for other in range(max(first, row + 1), stop):
                    distance = np.int64(distances[row - start, other - first]) << _ROW_BITS
                    if distance <= keys[row, labels[other], last]:
                        _offer(keys, row, labels[other], distance | order[other])
                    if other < n_sampled and distance <= keys[other, labels[row], last]:
                        _offer(keys, other, labels[row], distance | order[row])


@secim.kernel
def _measure(
    own: Cells, offset: int, others: Cells, n_numeric: int, unit: int, distances: Cells
) -> None:
    """The distances from a stripe of rows, at `offset` in their tile, to all rows of another."""
    distances[:] = 0
    for band in range(0, len(own), _BAND):
        theirs = others[band : band + _BAND]
        for row in range(_STRIPE):
            mine = _band_of(own, band, offset + row)
            if band < n_numeric:
                for other in range(distances.shape[1]):
                    total = distances[row, other]
                    for column in range(_BAND):
                        total += abs(np.int32(mine[column] - theirs[column, other]))
                    distances[row, other] = total
            else:
                for other in range(distances.shape[1]):
                    unequal = 0
                    for column in range(_BAND):
                        unequal += mine[column] != theirs[column, other]
                    distances[row, other] += unequal * unit


@secim.kernel(inline="always")
def _band_of(tile: Cells, band: int, row: int) -> tuple[int, ...]:
    """A row's cells in a band. As a tuple they stay in registers."""
    cells = tile[band:, row]
    return cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7]


@secim.kernel(inline="always")
def _offer(keys: secim.IntArray, row: int, label: int, key: int) -> None:
    """Put a key in its place among a row's least ones for a label."""
    for rank in range(keys.shape[2]):
        held = keys[row, label, rank]
        keys[row, label, rank], key = min(held, key), max(held, key)


@secim.kernel
def _differences(
    cells: Cells,
    n_numeric: int,
    sample: secim.IntArray,
    neighbours: secim.IntArray,
    weights: secim.FloatArray,
) -> secim.FloatArray:
    totals = np.zeros(cells.shape[1])
    numeric, width = np.uint64(n_numeric), np.uint64(cells.shape[1])
    for place, row in enumerate(sample):
        for rank in range(neighbours.shape[1]):
            other, weight = neighbours[place, rank], weights[place, rank]
            if other >= 0:
                for column in range(numeric):
                    totals[column] += weight * abs(float(cells[row, column]) - cells[other, column])
                for column in range(numeric, width):
                    totals[column] += weight * (cells[row, column] != cells[other, column])
    return totals
