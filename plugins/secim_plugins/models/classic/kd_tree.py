"""Finding neighbours through a k-d tree, for many rows in few dimensions.

Equal rows become one weighted point, which library trees do not offer: a categorical column would
otherwise put thousands of tied rows at every query.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.classic.voting import TIED, comparing, rank, vote

_LEAF = 24
_START, _STOP, _LEFT, _AXIS = range(4)


class _Tree(NamedTuple):
    points: secim.FloatArray
    """Shape (rows, axes), in the order of the leaves."""
    counts: secim.IntArray
    nodes: secim.IntArray
    """Each node's range of points, left child (0 in a leaf; the right one follows it) and axis."""
    cuts: secim.FloatArray


def search_tree(
    columns: secim.FloatArray, queries: secim.FloatArray, targets: secim.FloatArray, k: int
) -> secim.FloatArray:
    """Predictions (queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows, n_queries = columns.shape[1], queries.shape[1]
    # A split leaves a row on each side, so there are under 2n nodes. Few of these pages are used.
    nodes, cuts = np.empty((2 * n_rows, 4), np.int64), np.empty(2 * n_rows)
    tree = _Tree(np.array(columns.T, order="C"), np.ones(n_rows, np.int64), nodes, cuts)
    order = np.arange(n_rows)
    _build(tree, order)
    targets = targets.take(order, axis=0)
    for first in np.flatnonzero(tree.counts > 1):
        targets[first] = targets[first : first + tree.counts[first]].sum(axis=0)
    asked, homes = np.array(queries.T, order="C"), np.empty(n_queries, np.int64)
    _find_homes(tree, asked, homes)
    # Queries that follow one another through the leaves find their points in the cache.
    predictions = np.empty((n_queries, targets.shape[1]))
    _answer(tree, targets, asked, homes.argsort(), k, predictions)
    return predictions


@comparing
def _build(tree: _Tree, order: secim.IntArray) -> None:
    """Halve each node's widest range, until it holds few points or only equal ones."""
    points, nodes = tree.points, tree.nodes
    nodes[0, _START], nodes[0, _STOP] = 0, len(points)
    node, n_nodes = 0, 1
    while node < n_nodes:
        start, stop = nodes[node, _START], nodes[node, _STOP]
        nodes[node, _LEFT] = 0
        if stop - start > _LEAF:
            axis, low, high = _widest(points[start:stop])
            if low == high:
                tree.counts[start], nodes[node, _STOP] = stop - start, start + 1
            else:
                middle = (low + high) / 2
                tree.cuts[node] = middle if middle < high else low
                split = start + _divide(points[start:stop], order[start:], axis, tree.cuts[node])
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
            low, high = min(low, points[row, axis]), max(high, points[row, axis])
        if high - low > highest - lowest:
            widest, lowest, highest = axis, low, high
    return widest, lowest, highest


@comparing
def _divide(points: secim.FloatArray, order: secim.IntArray, axis: int, cut: float) -> int:
    """Move the points up to the cut to the front, without branching, and count them."""
    n_left = 0
    for row in range(len(points)):
        front = np.uint64(n_left)
        n_left += points[row, np.uint64(axis)] <= cut
        for each in range(points.shape[1]):
            points[row, each], points[front, each] = points[front, each], points[row, each]
        order[row], order[front] = order[front], order[row]
    return n_left


@comparing
def _find_homes(tree: _Tree, queries: secim.FloatArray, homes: secim.IntArray) -> None:
    nodes = tree.nodes
    for query in range(len(queries)):
        node = 0
        while nodes[node, _LEFT]:
            node = nodes[node, _LEFT] + (queries[query, nodes[node, _AXIS]] > tree.cuts[node])
        homes[query] = nodes[node, _START]


@secim.kernel
def _answer(
    tree: _Tree,
    targets: secim.FloatArray,
    queries: secim.FloatArray,
    turns: secim.IntArray,
    k: int,
    predictions: secim.FloatArray,
) -> None:
    n_rows, n_axes = tree.points.shape
    found, distances, nearest = np.empty(n_rows, np.int64), np.empty(n_rows), np.empty(k)
    waiting, gaps = np.empty(n_rows + 1, np.int64), np.empty((n_rows + 1, n_axes))
    for query in turns:
        n_found = _gather(tree, queries[query], waiting, gaps, found, distances, nearest)
        vote((found[:n_found], distances, nearest), tree.counts, targets, predictions[query])


@comparing
def _gather(
    tree: _Tree,
    query: secim.FloatArray,
    waiting: secim.IntArray,
    gaps: secim.FloatArray,
    found: secim.IntArray,
    distances: secim.FloatArray,
    nearest: secim.FloatArray,
) -> int:
    """List the points met within the k-th distance so far, and count them.

    `waiting` is a stack of nodes, and `gaps` the query's squared gap from each along every axis.
    """
    nodes, n_axes = tree.nodes, len(query)
    nearest[:] = bound = np.inf
    gaps[0, :] = waiting[0] = top = n_found = 0
    while top >= 0:
        node, gap = waiting[top], 0.0
        for axis in range(n_axes):
            gaps[top + 1, axis] = gaps[top, axis]
            gap += gaps[top, axis]
        if gap <= bound and nodes[node, _LEFT]:
            left, axis = nodes[node, _LEFT], nodes[node, _AXIS]
            offset = query[axis] - tree.cuts[node]
            waiting[top], waiting[top + 1] = left + (offset <= 0), left + (offset > 0)
            gaps[top, axis] = offset**2
            top += 1
            continue
        top -= 1
        for place in range(nodes[node, _START], nodes[node, _STOP] if gap <= bound else 0):
            distance = 0.0
            for axis in range(n_axes):
                distance += (tree.points[np.uint64(place), axis] - query[axis]) ** 2
            if distance <= bound:
                found[n_found], distances[n_found] = place, distance
                n_found += 1
                for _ in range(min(tree.counts[place], len(nearest))):
                    rank(nearest, distance)
                bound = nearest[0] * (1 + TIED)
    return n_found
