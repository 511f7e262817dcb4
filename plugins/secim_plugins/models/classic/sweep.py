"""Finding neighbours by measuring the distance to every training row.

One matrix product gives the distances over a batch's parent, and each subset then adds or takes
away its few other columns. That is quick but loses digits, so it only draws up a shortlist, which
is measured again exactly if the order at its end is in doubt.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.batches import Batch
from secim_plugins.models.classic.voting import TIED, rank, vote

_CACHED_DISTANCES = 1 << 15
_MOST_DISTANCES = 1 << 23
_DOUBT = 2 * TIED
"""The share of the rows' squared lengths by which quick distances are distrusted."""


def sweep(
    columns: secim.FloatArray,
    queries: secim.FloatArray,
    targets: secim.FloatArray,
    k: int,
    batch: Batch,
) -> secim.FloatArray:
    """Predictions (subsets, queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows, n_queries = columns.shape[1], queries.shape[1]
    changes, signs, change_edges = batch.changes
    # |row - query|² is |row|² - 2 row · query, plus |query|², which is the same for all rows.
    parent, asked = columns[batch.parent], queries[batch.parent]
    lengths = np.einsum("ij,ij->j", parent, parent)
    parent, asked = np.vstack([lengths, parent]), np.vstack([np.ones(n_queries), -2 * asked])
    reach = lengths.max() + np.einsum("ij,ij->j", asked[1:], asked[1:]) / 4
    peaks = np.maximum(columns.max(axis=1), -columns.min(axis=1)) ** 2
    # Few queries keep their distances in the cache; many make the product efficient.
    step = max(_CACHED_DISTANCES // n_rows, min(4 * len(parent), _MOST_DISTANCES // n_rows), 1)
    room = np.empty((min(step, n_queries), n_rows))
    predictions = np.empty((len(batch), n_queries, targets.shape[1]))
    subsets = batch.members, batch.edges, changes, signs, change_edges
    training = columns, peaks, np.ones(n_rows, dtype=np.int64), targets
    for first in range(0, n_queries, step):
        block = asked[:, first : first + step].T
        distances = np.matmul(block, parent, out=room[: len(block)])
        _sweep_block(training, subsets, queries, reach, first, distances, k, predictions)
    return predictions


@secim.kernel
def _sweep_block(
    training: tuple[secim.FloatArray, secim.FloatArray, secim.IntArray, secim.FloatArray],
    subsets: tuple[
        secim.IntArray, secim.IntArray, secim.IntArray, secim.FloatArray, secim.IntArray
    ],
    queries: secim.FloatArray,
    reach: secim.FloatArray,
    first: int,
    parent_distances: secim.FloatArray,
    k: int,
    predictions: secim.FloatArray,
) -> None:
    columns, peaks, counts, targets = training
    members, edges, changes, signs, change_edges = subsets
    n_rows = columns.shape[1]
    changed, nearest = np.empty(n_rows), np.empty(k)
    points, distances = np.empty(n_rows + 1, np.int64), np.empty(n_rows + 1)
    n_groups = 16 * (1 + k // 8)
    lows = np.empty(n_groups * max(2, int(2 * np.sqrt(n_rows)) // n_groups))
    group_lows, lanes = np.empty(n_groups), np.empty(len(lows) + 1, np.int64)
    for subset in range(len(predictions)):
        chosen = members[edges[subset] : edges[subset + 1]]
        for query in range(first, first + len(parent_distances)):
            base, doubt = parent_distances[query - first], reach[query]
            column, value, sign = 0, 0.0, 0.0
            # The last change is not stored, but applied wherever a distance is read.
            for change in range(change_edges[subset], change_edges[subset + 1]):
                if sign:
                    _apply(base, columns[column], value, sign, changed)
                    base = changed
                column, sign = changes[change], signs[change]
                value = queries[column, query]
                doubt += peaks[column] + value * value
            doubt *= _DOUBT
            _lowest_in_lanes(base, columns[column], value, sign, lows)
            bound = _bound(lows, group_lows, nearest) + doubt
            n_lanes = n_found = 0
            for lane in range(min(len(lows), n_rows)):
                lanes[n_lanes] = lane
                n_lanes += lows[lane] <= bound
            for place in range(n_lanes):
                for row in range(lanes[place], n_rows, len(lows)):
                    points[n_found] = row
                    distances[n_found] = base[row] + sign * (columns[column, row] - value) ** 2
                    n_found += distances[n_found] <= bound
            bound = _kth(distances[:n_found], nearest) + doubt
            n_found = _drop_beyond(bound, points, distances, n_found)
            if n_found > k:
                _measure(columns, queries, query, chosen, points, distances[:n_found])
                radius = _kth(distances[:n_found], nearest)
            else:
                distances[:k] = radius = 0.0
            prediction = predictions[subset, query]
            vote(points[:n_found], distances, radius, k, counts, targets, prediction)


@secim.kernel(fastmath={"contract"})
def _apply(
    base: secim.FloatArray,
    column: secim.FloatArray,
    value: float,
    sign: float,
    changed: secim.FloatArray,
) -> None:
    for row in range(len(base)):
        changed[row] = base[row] + sign * (column[row] - value) ** 2


@secim.kernel(fastmath={"contract"})
def _lowest_in_lanes(
    base: secim.FloatArray,
    column: secim.FloatArray,
    value: float,
    sign: float,
    lows: secim.FloatArray,
) -> None:
    """Deal the rows out to lanes, like cards, and find the lowest distance in each."""
    lows[:] = np.inf
    for start in range(0, len(base), len(lows)):
        for lane in range(min(len(lows), len(base) - start)):
            row = np.uint64(start + lane)
            distance = base[row] + sign * (column[row] - value) ** 2
            lows[lane] = lows[lane] if lows[lane] < distance else distance


@secim.kernel
def _bound(
    lows: secim.FloatArray, group_lows: secim.FloatArray, nearest: secim.FloatArray
) -> float:
    """A distance within which k rows lie: the k-th lowest of the lows of groups of lanes."""
    group_lows[:] = np.inf
    for start in range(0, len(lows), len(group_lows)):
        for group in range(len(group_lows)):
            low = lows[np.uint64(start + group)]
            group_lows[group] = group_lows[group] if group_lows[group] < low else low
    return _kth(group_lows, nearest)


@secim.kernel
def _kth(distances: secim.FloatArray, nearest: secim.FloatArray) -> float:
    nearest[:] = np.inf
    for place in range(len(distances)):
        rank(nearest, distances[place])
    return nearest[-1]


@secim.kernel
def _drop_beyond(
    bound: float, points: secim.IntArray, distances: secim.FloatArray, n_found: int
) -> int:
    n_kept = 0
    for place in range(n_found):
        points[n_kept] = points[place]
        n_kept += distances[place] <= bound
    return n_kept


@secim.kernel
def _measure(
    columns: secim.FloatArray,
    queries: secim.FloatArray,
    query: int,
    chosen: secim.IntArray,
    points: secim.IntArray,
    distances: secim.FloatArray,
) -> None:
    distances[:] = 0.0
    for column in chosen:
        for place in range(len(distances)):
            distances[place] += (columns[column, points[place]] - queries[column, query]) ** 2
