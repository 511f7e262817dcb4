"""Finding neighbours through a k-d tree, for many rows in few dimensions.

Equal rows become one weighted point, which library trees do not offer: a categorical column would
otherwise put thousands of tied rows at every query.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.neighbours.voting import NO_NAN, TIE_TOLERANCE, heap_push, vote

_LEAF_SIZE = 24
_START, _STOP, _LEFT, _AXIS = range(4)


class _KdTree(NamedTuple):
    points: secim.FloatArray
    """Shape (rows, axes), in the order of the leaves."""
    counts: secim.IntArray
    nodes: secim.IntArray
    """Each node's range of points, left child (0 in a leaf; the right one follows it) and axis."""
    thresholds: secim.FloatArray


def kd_tree_predict(
    columns: secim.FloatArray, queries: secim.FloatArray, targets: secim.FloatArray, k: int
) -> secim.FloatArray:
    """Predictions (queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows, n_queries = columns.shape[1], queries.shape[1]
    # A split leaves a row on each side, so there are under 2n nodes. Few of these pages are used.
    nodes, thresholds = np.empty((2 * n_rows, 4), np.int64), np.empty(2 * n_rows)
    tree = _KdTree(np.array(columns.T, order="C"), np.ones(n_rows, np.int64), nodes, thresholds)
    order = np.arange(n_rows)
    _build(tree, order)
    targets = targets.take(order, axis=0)
    for first in np.flatnonzero(tree.counts > 1):
        targets[first] = targets[first : first + tree.counts[first]].sum(axis=0)
    predictions = np.empty((n_queries, targets.shape[1]))
    _predict(tree, targets, np.array(queries.T, order="C"), k, predictions)
    return predictions


@secim.kernel(inner=True, fastmath=NO_NAN)
def _build(tree: _KdTree, order: secim.IntArray) -> None:
    """Halve each node's widest range, until it holds few points or only equal ones."""
    points, nodes = tree.points, tree.nodes
    nodes[0, _START], nodes[0, _STOP] = 0, len(points)
    node, n_nodes = 0, 1
    while node < n_nodes:
        start, stop = nodes[node, _START], nodes[node, _STOP]
        nodes[node, _LEFT] = 0
        if stop - start > _LEAF_SIZE:
            axis, low, high = _widest_axis(points[start:stop])
            if low == high:
                tree.counts[start], nodes[node, _STOP] = stop - start, start + 1
            else:
                middle = (low + high) / 2
                tree.thresholds[node] = threshold = middle if middle < high else low
                split = start + _partition(points[start:stop], order[start:], axis, threshold)
                nodes[node, _LEFT], nodes[node, _AXIS] = n_nodes, axis
                nodes[n_nodes, _START], nodes[n_nodes, _STOP] = start, split
                nodes[n_nodes + 1, _START], nodes[n_nodes + 1, _STOP] = split, stop
                n_nodes += 2
        node += 1


@secim.kernel(inner=True, fastmath=NO_NAN)
def _widest_axis(points: secim.FloatArray) -> tuple[int, float, float]:
    widest, lowest, highest = 0, 0.0, 0.0
    for axis in range(points.shape[1]):
        low = high = points[0, axis]
        for row in range(len(points)):
            low, high = min(low, points[row, axis]), max(high, points[row, axis])
        if high - low > highest - lowest:
            widest, lowest, highest = axis, low, high
    return widest, lowest, highest


@secim.kernel(inner=True, fastmath=NO_NAN)
def _partition(points: secim.FloatArray, order: secim.IntArray, axis: int, threshold: float) -> int:
    """Move the points up to the threshold to the front, branch-free, and count them."""
    n_left = 0
    for row in range(len(points)):
        front = np.uint64(n_left)
        n_left += points[row, np.uint64(axis)] <= threshold
        for each in range(points.shape[1]):
            points[row, each], points[front, each] = points[front, each], points[row, each]
        order[row], order[front] = order[front], order[row]
    return n_left


@secim.kernel
def _predict(
    tree: _KdTree,
    targets: secim.FloatArray,
    queries: secim.FloatArray,
    k: int,
    predictions: secim.FloatArray,
) -> None:
    n_rows, n_axes = tree.points.shape
    found, distances, nearest = np.empty(n_rows, np.int64), np.empty(n_rows), np.empty(k)
    stack, axis_distances = np.empty(n_rows + 1, np.int64), np.empty((n_rows + 1, n_axes))
    for query in range(len(queries)):
        n_found = _query(tree, queries[query], stack, axis_distances, found, distances, nearest)
        vote((found[:n_found], distances, nearest), tree.counts, targets, predictions[query])


@secim.kernel(inner=True, fastmath=NO_NAN)
def _query(
    tree: _KdTree,
    query: secim.FloatArray,
    stack: secim.IntArray,
    axis_distances: secim.FloatArray,
    found: secim.IntArray,
    distances: secim.FloatArray,
    nearest: secim.FloatArray,
) -> int:
    """List the points met within the k-th distance so far, and count them.

    `axis_distances` has the query's squared distance along every axis to each node on `stack`.
    """
    nodes, n_axes = tree.nodes, len(query)
    nearest[:] = bound = np.inf
    axis_distances[0, :] = stack[0] = top = n_found = 0
    while top >= 0:
        node, node_distance = stack[top], 0.0
        for axis in range(n_axes):
            axis_distances[top + 1, axis] = axis_distances[top, axis]
            node_distance += axis_distances[top, axis]
        if node_distance <= bound and nodes[node, _LEFT]:
            left, axis = nodes[node, _LEFT], nodes[node, _AXIS]
            offset = query[axis] - tree.thresholds[node]
            stack[top], stack[top + 1] = left + (offset <= 0), left + (offset > 0)
            axis_distances[top, axis] = offset**2
            top += 1
            continue
        top -= 1
        if node_distance > bound:
            continue
        for place in range(nodes[node, _START], nodes[node, _STOP]):
            distance = 0.0
            for axis in range(n_axes):
                distance += (tree.points[np.uint64(place), axis] - query[axis]) ** 2
            if distance <= bound:
                found[n_found], distances[n_found] = place, distance
                n_found += 1
                for _ in range(min(tree.counts[place], len(nearest))):
                    heap_push(nearest, distance)
                bound = nearest[0] * (1 + TIE_TOLERANCE)
    return n_found
