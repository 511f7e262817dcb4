"""The best split of a node: of one column, and among the columns of each subset of a batch.

Two classes are treated as the numbers 0 and 1, whose variance is half their Gini impurity.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.batch import SubsetBatch
from secim_plugins.models.trees._types import (
    Indices,
    Record,
    Records,
    inline_kernel,
    int_fields,
)
from secim_plugins.models.trees.criterion import NodeRows, Targets, sum_targets
from secim_plugins.models.trees.presort import UNROLLED_BITS, SortedColumns, sort_ranks
from secim_plugins.models.trees.rng import random_below

LEAF = -1
MIN_GAIN = 1e-9
TIE_TOLERANCE = 1e-12

SPLIT = np.dtype([("gain", np.float64), *int_fields("below", "above", "stamp")])
"""A column's best cut: its gain, or 0; the ranks on either side; at which visit it was found."""

MEMBER = np.dtype(int_fields("start", "size", "max_features", "column", "below", "above"))
"""A subset: its range of `SubsetSplits.columns`, how many of them a node tries, its last split."""


class TreeOptions(NamedTuple):
    """How a tree grows."""

    max_depth: int
    min_leaf: int
    cuts: int
    """Into how many parts the candidate cuts divide a node's values; 0 to try every cut."""
    bootstrap: bool


class SplitBuffers(NamedTuple):
    """The memory in which cuts are searched."""

    totals: secim.IntArray
    side_totals: secim.IntArray
    bitmap: secim.Masks
    sorted_ranks: Indices
    """The ranks of the node's rows in the column at hand."""
    starts: Indices
    """Where each distinct value begins in `sorted_ranks`. A cut lies just below it."""
    left_weights: Indices
    """For each cut, the weight on its left."""
    gains: secim.FloatArray

    @classmethod
    def of(cls, n_rows: int, n_outputs: int) -> SplitBuffers:
        totals, side_totals = np.empty((2, n_outputs), np.int64)
        sorted_ranks, starts, left_weights = np.empty((3, n_rows + UNROLLED_BITS), np.uint32)
        bitmap = np.zeros(n_rows // 64 + 1, np.uint64)
        return cls(
            totals, side_totals, bitmap, sorted_ranks, starts, left_weights, np.empty(n_rows)
        )


@inline_kernel
def best_split(
    split: Record,
    table: SortedColumns,
    column: int,
    node: NodeRows,
    targets: Targets,
    options: TreeOptions,
    buffers: SplitBuffers,
) -> None:
    """Fill in the candidate cut with the greatest gain; on a tie, the lowest."""
    if table.binary[column]:
        gain = _binary_gain(table.ranks[column], node, targets, options.min_leaf, buffers)
        split.gain = gain if gain > MIN_GAIN * node.unit else 0.0
        split.below, split.above = 0, 1
        return
    sort_ranks(table.ranks[column], node.rows, buffers.bitmap, buffers.sorted_ranks)
    if targets.n_classes > 2:
        count = _gini_gains(table.values[column], table.rows[column], node, targets, buffers)
    else:
        count = _variance_gains(table.values[column], table.rows[column], node, targets, buffers)
    gains, starts, left_weights = buffers.gains, buffers.starts, buffers.left_weights
    if 0 < options.cuts < count:
        for place in range(1, options.cuts):
            at = place * count // options.cuts
            gains[place], starts[place], left_weights[place] = (
                gains[at],
                starts[at],
                left_weights[at],
            )
        count = options.cuts
    first, best = 1, 0.0
    while first < count and left_weights[first] < options.min_leaf:
        first += 1
    while first < count and node.weight - left_weights[count - 1] < options.min_leaf:
        count -= 1
    for place in range(first, count):
        best = max(gains[np.uint64(place)], best)
    split.gain = 0.0
    if best > MIN_GAIN * node.unit:
        while gains[np.uint64(first)] < best - TIE_TOLERANCE * node.unit:
            first += 1
        split.gain = best
        split.below = buffers.sorted_ranks[starts[first] - 1]
        split.above = buffers.sorted_ranks[starts[first]]


@inline_kernel
def _binary_gain(
    ranks: Indices, node: NodeRows, targets: Targets, min_leaf: int, buffers: SplitBuffers
) -> float:
    """The gain of the one cut of a column with two values, which needs no sorting."""
    count, high_rows, high_totals = 0, buffers.sorted_ranks, buffers.side_totals
    for place in range(len(node.rows)):
        high_rows[np.uint64(count)] = row = node.rows[place]
        count += ranks[row]
    high, squares = sum_targets(high_rows[:count], targets, high_totals), 0.0
    if min(high, node.weight - high) < min_leaf:
        return 0.0
    for output in range(len(node.totals)):
        centre, rest = _mean(node.totals[output], node.weight)
        difference = (high_totals[output] - centre * high) - rest * high
        squares += difference * difference
    return squares / (high * (node.weight - high))


@inline_kernel
def _variance_gains(
    values: secim.FloatArray,
    row_at: Indices,
    node: NodeRows,
    targets: Targets,
    buffers: SplitBuffers,
) -> int:
    """Fill in the fall in variance at each cut, and count the distinct values."""
    centre, rest = _mean(node.totals[len(node.totals) - 1], node.weight)
    count, previous, left, excess = 0, -np.inf, 0, 0
    for place in range(len(node.rows)):
        rank, at = buffers.sorted_ranks[place], np.uint64(count)
        buffers.starts[at], buffers.left_weights[at], buffers.gains[at] = place, left, excess
        count += values[rank] > previous
        previous, row = values[rank], row_at[rank]
        left += targets.weights[row]
        excess += targets.weights[row] * (targets.y[row] - centre)
    # In a loop of their own, the divisions are done several at a time.
    scale = 2.0 if targets.n_classes else 1.0
    for place in range(1, count):
        weight = float(np.int32(buffers.left_weights[place]))
        difference = buffers.gains[place] - rest * weight
        buffers.gains[place] = scale * difference * difference / (weight * (node.weight - weight))
    return count


@inline_kernel
def _gini_gains(
    values: secim.FloatArray,
    row_at: Indices,
    node: NodeRows,
    targets: Targets,
    buffers: SplitBuffers,
) -> int:
    """The same for Gini impurity, from each side's running sum of squared class weights."""
    count, previous, left, left_squares, right_squares = 0, -np.inf, 0, 0, 0
    for each in range(targets.n_classes):
        buffers.side_totals[each] = 0
        right_squares += node.totals[each] * node.totals[each]
    for place in range(len(node.rows)):
        rank = buffers.sorted_ranks[place]
        if values[rank] > previous:
            right = node.weight - left
            squares = float(left_squares) * right + float(right_squares) * left
            purity = squares / (float(left * right) * node.weight)
            buffers.starts[count], buffers.left_weights[count] = place, left
            buffers.gains[count] = purity - (1 - node.impurity)
            count += 1
        previous, row = values[rank], row_at[rank]
        label, weight = np.uint64(targets.y[row]), targets.weights[row]
        growth = weight * (2 * buffers.side_totals[label] + weight)
        buffers.side_totals[label] += weight
        left += weight
        left_squares += growth
        right_squares += growth - 2 * weight * node.totals[label]
    return count


@inline_kernel
def _mean(total: int, weight: int) -> tuple[int, float]:
    """A mean's whole part, which can be taken off large targets exactly, and its fraction."""
    centre = total // weight
    return centre, (total - centre * weight) / weight


class SubsetSplits(NamedTuple):
    """The subsets whose trees are grown together, and the splits that they last chose."""

    columns: secim.IntArray
    members: Records
    order: Indices
    """The members' numbers, arranged so that those which visit a node together are adjacent."""
    splits: Records
    """The latest `SPLIT` of each column of the table."""
    draws: secim.IntArray

    @classmethod
    def of(cls, batch: SubsetBatch, n_columns: int) -> SubsetSplits:
        members, columns = np.zeros(len(batch), MEMBER), batch.members
        members["start"], members["size"] = batch.edges[:-1], np.diff(batch.edges)
        order = np.arange(len(batch), dtype=np.uint32)
        return cls(columns, members, order, np.zeros(n_columns, SPLIT), np.empty_like(columns))


@inline_kernel
def choose_column(
    member: Record,
    subsets: SubsetSplits,
    visit: Record,
    table: SortedColumns,
    node: NodeRows,
    targets: Targets,
    options: TreeOptions,
    buffers: SplitBuffers,
) -> int:
    """Record a subset's best cut, if it has one. Give the number of cells newly searched.

    The first column tried wins a tie. Columns are tried in order, or if not all are to be, in a
    shuffle that depends on the node alone: subsets of one size draw the same positions.
    """
    columns = subsets.columns[member.start : member.start + member.size]
    shuffling = member.max_features < member.size
    best, tried, searched = 0.0, 0, 0
    while tried < member.size and (tried < member.max_features or member.column == LEAF):
        if shuffling:
            drawn = tried + random_below(visit.seed, tried, member.size - tried)
            subsets.draws[tried] = drawn
            columns[tried], columns[drawn] = columns[drawn], columns[tried]
        column = columns[tried]
        split = subsets.splits[column]
        if split.stamp != visit.stamp:
            best_split(split, table, column, node, targets, options, buffers)
            split.stamp = visit.stamp
            searched += len(node.rows)
        if split.gain > best + TIE_TOLERANCE * node.unit:
            best, member.column = split.gain, column
            member.below, member.above = split.below, split.above
        tried += 1
    while shuffling and tried:
        tried -= 1
        drawn = subsets.draws[tried]
        columns[tried], columns[drawn] = columns[drawn], columns[tried]
    return searched


@inline_kernel
def group_by_column(order: Indices, members: Records) -> int:
    """Bring to the front the members that chose as the first one did, and count them."""
    count = 1
    for place in range(1, len(order)):
        if members[order[place]].column == members[order[0]].column:
            order[place], order[count] = order[count], order[place]
            count += 1
    return count
