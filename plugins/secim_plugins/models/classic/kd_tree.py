"""Finding neighbours through a k-d tree, for many rows in few dimensions.

Equal rows become one weighted point, which library trees do not offer: a categorical column would
otherwise put thousands of tied rows at every query.
"""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.voting import TIED, comparing, rank, vote

_LEAF = 24
_START, _STOP, _LEFT, _AXIS = range(4)


def search_tree(
    columns: secim.FloatArray, queries: secim.FloatArray, targets: secim.FloatArray, k: int
) -> secim.FloatArray:
    """Predictions (queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows = columns.shape[1]
    points, order = np.array(columns.T, order="C"), np.arange(n_rows)
    # A split leaves a row on each side, so there are under 2n nodes. Few of these pages are used.
    nodes, cuts = np.empty((2 * n_rows, 4), dtype=np.int64), np.empty((2 * n_rows, 2))
    counts, targets = np.ones(n_rows, dtype=np.int64), targets.copy()
    _build(points, order, nodes, cuts, counts, targets)
    predictions = np.empty((queries.shape[1], targets.shape[1]))
    asked = np.array(queries.T, order="C")
    _answer(points, order, nodes, cuts, counts, targets, asked, k, predictions)
    return predictions


@comparing
def _build(
    points: secim.FloatArray,
    order: secim.IntArray,
    nodes: secim.IntArray,
    cuts: secim.FloatArray,
    counts: secim.IntArray,
    targets: secim.FloatArray,
) -> None:
    """Halve each node's widest range. Its cuts are its left's highest and its right's lowest."""
    nodes[0, _START], nodes[0, _STOP] = 0, len(points)
    node, n_nodes = 0, 1
    while node < n_nodes:
        start, stop = nodes[node, _START], nodes[node, _STOP]
        nodes[node, _LEFT] = 0
        if stop - start > _LEAF:
            axis, low, high = _widest(points[start:stop])
            if low == high:
                counts[order[start]], nodes[node, _STOP] = stop - start, start + 1
                for place in range(start + 1, stop):
                    for output in range(targets.shape[1]):
                        targets[order[start], output] += targets[order[place], output]
            else:
                middle = (low + high) / 2
                middle = middle if middle < high else low
                split = start + _divide(points[start:stop], order[start:], axis, middle, cuts[node])
                nodes[node, _LEFT], nodes[node, _AXIS] = n_nodes, axis
                nodes[n_nodes, _START], nodes[n_nodes, _STOP] = start, split
                nodes[n_nodes + 1, _START], nodes[n_nodes + 1, _STOP] = split, stop
                n_nodes += 2
        node += 1


@comparing
def _widest(points: secim.FloatArray) -> tuple[int, float, float]:
    widest, lowest, highest = 0, 0.0, 0.0
    for axis in range(points.shape[1]):
        low = high = points[0, axis]
        for row in range(len(points)):
            value = points[row, axis]
            low, high = min(low, value), max(high, value)
        if high - low > highest - lowest:
            widest, lowest, highest = axis, low, high
    return widest, lowest, highest


@comparing
def _divide(
    points: secim.FloatArray, order: secim.IntArray, axis: int, middle: float, cut: secim.FloatArray
) -> int:
    """Move the points up to `middle` to the front, without branching, and count them."""
    n_left, below, above = 0, -np.inf, np.inf
    for row in range(len(points)):
        value = points[row, axis]
        for each in range(points.shape[1]):
            points[row, each], points[n_left, each] = points[n_left, each], points[row, each]
        order[row], order[n_left] = order[n_left], order[row]
        n_left += value <= middle
    for row in range(n_left):
        below = max(below, points[row, axis])
    for row in range(n_left, len(points)):
        above = min(above, points[row, axis])
    cut[0], cut[1] = below, above
    return n_left


@secim.kernel
def _answer(
    points: secim.FloatArray,
    order: secim.IntArray,
    nodes: secim.IntArray,
    cuts: secim.FloatArray,
    counts: secim.IntArray,
    targets: secim.FloatArray,
    queries: secim.FloatArray,
    k: int,
    predictions: secim.FloatArray,
) -> None:
    n_rows, n_axes = points.shape
    found, distances, nearest = np.empty(n_rows, np.int64), np.empty(n_rows), np.empty(k)
    # The nodes still to visit, each with the query's squared gap from its box along every axis.
    waiting, gaps = np.empty(n_rows + 1, np.int64), np.empty((n_rows + 1, n_axes))
    for query in range(len(queries)):
        nearest[:] = bound = np.inf
        gaps[0, :] = waiting[0] = top = n_found = 0
        while top >= 0:
            node, gap = waiting[top], 0.0
            for axis in range(n_axes):
                gap += gaps[top, axis]
            if gap > bound:
                top -= 1
            elif nodes[node, _LEFT]:
                for axis in range(n_axes):
                    gaps[top + 1, axis] = gaps[top, axis]
                axis = nodes[node, _AXIS]
                to_left = max(queries[query, axis] - cuts[node, 0], 0.0)
                to_right = max(cuts[node, 1] - queries[query, axis], 0.0)
                waiting[top] = nodes[node, _LEFT] + (to_left < to_right)
                waiting[top + 1] = nodes[node, _LEFT] + (to_left >= to_right)
                gaps[top + 1, axis] = max(gaps[top, axis], min(to_left, to_right) ** 2)
                gaps[top, axis] = max(gaps[top, axis], max(to_left, to_right) ** 2)
                top += 1
            else:
                for place in range(nodes[node, _START], nodes[node, _STOP]):
                    distance = 0.0
                    for axis in range(n_axes):
                        distance += (points[place, axis] - queries[query, axis]) ** 2
                    if distance <= bound:
                        found[n_found], distances[n_found] = order[place], distance
                        n_found += 1
                        for _ in range(min(counts[order[place]], k)):
                            rank(nearest, distance)
                        bound = nearest[0] * (1 + TIED)
                top -= 1
        vote((found[:n_found], distances, nearest), counts, targets, predictions[query])
