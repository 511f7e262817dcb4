"""The best cut of one column in one node.

Targets and weights are integers, so their sums are exact and no gain depends on the order in which
rows are added up. Two classes are treated as the numbers 0 and 1, whose variance is half their Gini
impurity.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim

from .sorting import Indices, SortedColumns, helper, sort_ranks

LEAST_GAIN = 1e-9
TIED_WITHIN = 1e-12


class Rules(NamedTuple):
    """How a tree grows."""

    max_depth: int
    min_leaf: int
    cuts: int
    """Into how many parts the candidate cuts divide a node's values; 0 to try every cut."""


class Sample(NamedTuple):
    """What a tree learns from, for each row of the sorted table."""

    targets: secim.IntArray
    """A class, or a number in fixed point."""
    weights: secim.IntArray
    """How many times the row counts."""
    n_classes: int


class Node(NamedTuple):
    """The target among a node's rows."""

    weight: int
    impurity: float
    """The Gini impurity, or the variance."""
    unit: float
    """What `LEAST_GAIN` and `TIED_WITHIN` are shares of: 1, or the variance."""


class Scratch(NamedTuple):
    """The memory in which cuts are searched."""

    totals: secim.IntArray
    """The node's weight in each class, or the weighted sum of its targets."""
    left_totals: secim.IntArray
    marks: secim.Masks
    rising: Indices
    """The ranks of the node's rows in the column at hand."""
    starts: Indices
    """For each distinct value among them, where in `rising` it begins."""
    gains: secim.FloatArray
    """For each distinct value, the gain of cutting just below it; 0 if that is not allowed."""

    @classmethod
    def of(cls, n_rows: int, n_outputs: int) -> Scratch:
        return cls(
            np.empty(n_outputs, np.int64),
            np.empty(n_outputs, np.int64),
            np.zeros(n_rows // 64 + 1, np.uint64),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows, np.uint32),
            np.empty(n_rows),
        )


@helper
def summarise(sample: Sample, rows: Indices, totals: secim.IntArray) -> Node:
    """Describe the node of these rows, and fill in its `totals`."""
    weight, squares = 0, 0.0
    if sample.n_classes:
        for label in range(len(totals)):
            totals[label] = 0
        for row in rows:
            weight += sample.weights[row]
            totals[np.uint64(sample.targets[row])] += sample.weights[row]
        for total in totals:
            squares += total * total
        return Node(weight, 1 - squares / (weight * weight), 1.0)
    total = 0
    for row in rows:
        weight += sample.weights[row]
        total += sample.weights[row] * sample.targets[row]
    totals[0], centre = total, total // weight
    for row in rows:
        distance = float(sample.targets[row] - centre)
        squares += sample.weights[row] * distance * distance
    return Node(weight, squares / weight, squares / weight)


@helper
def best_cut(
    table: SortedColumns,
    column: int,
    sample: Sample,
    rows: Indices,
    node: Node,
    rules: Rules,
    scratch: Scratch,
) -> tuple[float, int, int]:
    """The greatest gain, and the ranks on either side of the lowest cut that has it."""
    sort_ranks(table.ranks[column], rows, scratch.marks, scratch.rising)
    values, row_at, rising = table.values[column], table.rows[column], scratch.rising[: len(rows)]
    if sample.n_classes > 2:
        count = _class_gains(values, row_at, rising, sample, node, rules.min_leaf, scratch)
    else:
        count = _number_gains(values, row_at, rising, sample, node, rules.min_leaf, scratch)
    gains, starts = scratch.gains, scratch.starts
    if 0 < rules.cuts < count:
        for place in range(1, rules.cuts):
            candidate = place * count // rules.cuts
            gains[place], starts[place] = gains[candidate], starts[candidate]
        count = rules.cuts
    best = 0.0
    for gain in gains[1:count]:
        best = gain if gain > best else best
    if best <= LEAST_GAIN * node.unit:
        return 0.0, 0, 0
    lowest = np.uint64(1)
    while gains[lowest] < best - TIED_WITHIN * node.unit:
        lowest += np.uint64(1)
    return best, np.int64(rising[starts[lowest] - 1]), np.int64(rising[starts[lowest]])


@helper
def _number_gains(
    values: secim.FloatArray,
    row_at: Indices,
    rising: Indices,
    sample: Sample,
    node: Node,
    min_leaf: int,
    scratch: Scratch,
) -> int:
    """Fill in the fall in variance at each distinct value, and count those values."""
    total = scratch.totals[len(scratch.totals) - 1]
    # The mean is taken off in two parts, the whole one exactly, so that large targets lose nothing.
    centre = total // node.weight
    rest = (total - centre * node.weight) / node.weight
    scale = 2.0 if sample.n_classes else 1.0
    count, previous = np.uint64(1), values[rising[0]]
    left, left_total = 0, 0
    for place in range(len(rising)):
        rank = rising[place]
        if values[rank] != previous:
            previous, right = values[rank], node.weight - left
            excess = left_total - rest * left
            gain = scale * excess * excess / (left * right)
            scratch.gains[count] = gain if min(left, right) >= min_leaf else 0.0
            scratch.starts[count] = place
            count += np.uint64(1)
        row = row_at[rank]
        left += sample.weights[row]
        left_total += sample.weights[row] * (sample.targets[row] - centre)
    return np.int64(count)


@helper
def _class_gains(
    values: secim.FloatArray,
    row_at: Indices,
    rising: Indices,
    sample: Sample,
    node: Node,
    min_leaf: int,
    scratch: Scratch,
) -> int:
    """The same for Gini impurity, from each side's running sum of squared class weights."""
    left, left_squares, right_squares = 0, 0, 0
    for label in range(sample.n_classes):
        scratch.left_totals[label] = 0
        right_squares += scratch.totals[label] * scratch.totals[label]
    count, previous = np.uint64(1), values[rising[0]]
    for place in range(len(rising)):
        rank = rising[place]
        if values[rank] != previous:
            previous, right = values[rank], node.weight - left
            squares = float(left_squares) * right + float(right_squares) * left
            gain = squares / (float(left * right) * node.weight) - (1 - node.impurity)
            scratch.gains[count] = gain if min(left, right) >= min_leaf else 0.0
            scratch.starts[count] = place
            count += np.uint64(1)
        label, weight = np.uint64(sample.targets[row_at[rank]]), sample.weights[row_at[rank]]
        growth = weight * (2 * scratch.left_totals[label] + weight)
        scratch.left_totals[label] += weight
        left += weight
        left_squares += growth
        right_squares += growth - 2 * weight * scratch.totals[label]
    return np.int64(count)
