"""The nearest rows of each class by Manhattan distance, and how the columns differ between them."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.selectors.filters.measures.columns import RowGroups, Rows, blocks

Cells: TypeAlias = NDArray[np.int32]

_TILE = 256
_BAND = 8
"""Distances are summed for `_TILE` rows and `_BAND` columns at a time, to stay in the L1 cache."""
_STRIPE = 16
_VECTOR_STEP = 32
_ROW_BITS = 32
_NO_ROW = np.iinfo(np.int64).max
_LCM_UP_TO_10 = 2520
"""Every number up to 10 divides this, so short scales of whole numbers are held exactly."""


class NearbyRows:
    """The table with each number scaled to its column's range. Two levels are 1 apart, or 0.

    Cells are fixed-point integers, so distances are exact sums, the same on every machine. Of rows
    that are equally near, the earlier one wins.
    """

    def __init__(self, data: secim.TrainingData, sample: secim.IntArray) -> None:
        """`sample` holds the rows whose neighbours are wanted."""
        self._order = np.r_[sample, np.delete(np.arange(len(data.X)), sample)]
        self._sample, self._n_columns = sample, len(data.columns)
        # Numbers come first, then levels, each padded with zeros to whole bands.
        numeric = np.flatnonzero(~data.constant & ~data.categorical)
        categorical = np.flatnonzero(~data.constant & data.categorical)
        self._n_numeric = _rounded_up(len(numeric), _BAND)
        self._positions = np.r_[numeric, categorical]
        self._places = np.r_[: len(numeric), self._n_numeric + np.arange(len(categorical))]
        unit = np.iinfo(np.int32).max // max(len(self._positions), 1)
        self._unit = unit // _LCM_UP_TO_10 * _LCM_UP_TO_10 or unit

        width = self._n_numeric + _rounded_up(len(categorical), _BAND)
        size = min(_TILE, _rounded_up(len(data.X), _VECTOR_STEP))
        self._cells = np.zeros((len(data.X), width), np.int32)
        for part, block in blocks(data.X, self._positions):
            if part.start < len(numeric):
                # Halves are taken because a column's range can be twice the largest float.
                numbers = block[: len(numeric) - part.start]
                numbers /= 2
                numbers -= numbers.min(axis=1, keepdims=True)
                numbers[:] = numbers / numbers.max(axis=1, keepdims=True) * self._unit + 0.5
            self._cells[:, self._places[part]] = block.T
        # Shape (tiles, columns, rows of a tile), with the sample first.
        tiled = np.resize(self._order, _rounded_up(len(data.X), size)).reshape(-1, size)
        self._tiles = self._cells[tiled].transpose(0, 2, 1).copy()

    def neighbours(self, groups: RowGroups, count: int) -> secim.IntArray:
        """Shape (sample, groups, count): the nearest other rows, and -1 where a group runs out."""
        shape = len(self._sample), len(groups.sizes), min(count, groups.sizes.max())
        keys, labels = np.full(shape, _NO_ROW), groups.labels[self._order]
        _search(self._tiles, self._n_numeric, self._unit, self._order, labels, keys)
        return np.where(keys == _NO_ROW, -1, keys & (2**_ROW_BITS - 1))

    def differences(
        self, neighbours: secim.IntArray, weights: secim.FloatArray
    ) -> secim.FloatArray:
        """Each column's weighted sum of differences between the sample and its neighbours."""
        shape = len(self._sample), -1
        pairs = neighbours.reshape(shape), weights.reshape(shape)
        totals = _differences(self._cells, self._n_numeric, self._sample, *pairs)
        totals[: self._n_numeric] /= self._unit
        sums = np.zeros(self._n_columns)
        sums[self._positions] = totals[self._places]
        return sums


def _rounded_up(count: int, step: int) -> int:
    return -(-count // step) * step


@secim.kernel
def _search(
    tiles: Cells,
    n_numeric: int,
    unit: int,
    order: secim.IntArray,
    labels: Rows,
    keys: secim.IntArray,
) -> None:
    """Fill `keys` for the first rows with distance and row, measuring each pair only once."""
    size, n_sampled, last = tiles.shape[2], len(keys), keys.shape[2] - 1
    distances = np.empty((_STRIPE, size), np.int32)
    for tile in range(len(tiles)):
        first, stop = tile * size, min((tile + 1) * size, len(order))
        for start in range(0, min(stop, n_sampled), _STRIPE):
            _manhattan(tiles[start // size], start % size, tiles[tile], n_numeric, unit, distances)
            for row in range(start, min(start + _STRIPE, n_sampled)):
                for other in range(max(first, row + 1), stop):
                    distance = np.int64(distances[row - start, other - first]) << _ROW_BITS
                    if distance <= keys[row, labels[other], last]:
                        _insert_sorted(keys, row, labels[other], distance | order[other])
                    if other < n_sampled and distance <= keys[other, labels[row], last]:
                        _insert_sorted(keys, other, labels[row], distance | order[row])


@secim.kernel
def _manhattan(
    own: Cells, offset: int, others: Cells, n_numeric: int, unit: int, distances: Cells
) -> None:
    """The distances from a stripe of rows, at `offset` in their tile, to all rows of another."""
    distances[:] = 0
    for band in range(0, len(own), _BAND):
        other_cells = others[band : band + _BAND]
        for row in range(_STRIPE):
            own_cells = _band_of(own, band, offset + row)
            if band < n_numeric:
                for other in range(distances.shape[1]):
                    total = distances[row, other]
                    for column in range(_BAND):
                        total += abs(np.int32(own_cells[column] - other_cells[column, other]))
                    distances[row, other] = total
            else:
                for other in range(distances.shape[1]):
                    unequal = 0
                    for column in range(_BAND):
                        unequal += own_cells[column] != other_cells[column, other]
                    distances[row, other] += unequal * unit


@secim.kernel(inline="always")
def _band_of(tile: Cells, band: int, row: int) -> tuple[int, ...]:
    """A row's cells in a band. As a tuple they stay in registers."""
    cells = tile[band:, row]
    return cells[0], cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7]


@secim.kernel(inline="always")
def _insert_sorted(keys: secim.IntArray, row: int, label: int, key: int) -> None:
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
                    difference = np.int32(cells[row, column] - cells[other, column])
                    totals[column] += weight * abs(difference)
                for column in range(numeric, width):
                    totals[column] += weight * (cells[row, column] != cells[other, column])
    return totals
