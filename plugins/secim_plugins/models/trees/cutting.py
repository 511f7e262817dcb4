"""The best cut of one column in one node.

Two classes are treated as the numbers 0 and 1, whose variance is half their Gini impurity.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.trees.compiling import Indices, Record, helper, integers
from secim_plugins.models.trees.sorting import BITS_PER_BATCH, SortedColumns, sort_ranks
from secim_plugins.models.trees.targets import Node, Sample, add_up

LEAST_GAIN = 1e-9
TIED_WITHIN = 1e-12

CUT = np.dtype([("gain", np.float64), *integers("below", "above", "stamp")])
"""A column's best cut: its gain, or 0; the ranks on either side; at which visit it was found."""


class EncodingOptions(NamedTuple):
    """How a tree grows."""

    max_depth: int
    min_leaf: int
    cuts: int
    """Into how many parts the candidate cuts divide a node's values; 0 to try every cut."""
    bootstrap: bool


class Scratch(NamedTuple):
    """The memory in which cuts are searched."""

    totals: secim.IntArray
    side_totals: secim.IntArray
    marks: secim.Masks
    rising: Indices
    """The ranks of the node's rows in the column at hand."""
    starts: Indices
    """For each distinct value among them, where in `rising` it begins; a cut lies just below it."""
    lefts: Indices
    """For each cut, the weight on its left."""
    gains: secim.FloatArray

    @classmethod
    def of(cls, n_rows: int, n_outputs: int) -> Scratch:
        totals, side_totals = np.empty((2, n_outputs), np.int64)
        rising, starts, lefts = np.empty((3, n_rows + BITS_PER_BATCH), np.uint32)
        marks = np.zeros(n_rows // 64 + 1, np.uint64)
        return cls(totals, side_totals, marks, rising, starts, lefts, np.empty(n_rows))


@helper
def find_cut(
    cut: Record,
    table: SortedColumns,
    column: int,
    node: Node,
    sample: Sample,
    rules: EncodingOptions,
    scratch: Scratch,
) -> None:
    """Fill in the candidate cut with the greatest gain; on a tie, the lowest."""
    if table.binary[column]:
        gain = _only_gain(table.ranks[column], node, sample, rules.min_leaf, scratch)
        cut.gain = gain if gain > LEAST_GAIN * node.unit else 0.0
        cut.below, cut.above = 0, 1
        return
    sort_ranks(table.ranks[column], node.rows, scratch.marks, scratch.rising)
    if sample.n_classes > 2:
        count = _class_gains(table.values[column], table.rows[column], node, sample, scratch)
    else:
        count = _number_gains(table.values[column], table.rows[column], node, sample, scratch)
    gains, starts, lefts = scratch.gains, scratch.starts, scratch.lefts
    if 0 < rules.cuts < count:
        for place in range(1, rules.cuts):
            at = place * count // rules.cuts
            gains[place], starts[place], lefts[place] = gains[at], starts[at], lefts[at]
        count = rules.cuts
    first, best = 1, 0.0
    while first < count and lefts[first] < rules.min_leaf:
        first += 1
    while first < count and node.weight - lefts[count - 1] < rules.min_leaf:
        count -= 1
    for place in range(first, count):
        best = max(gains[np.uint64(place)], best)
    cut.gain = 0.0
    if best > LEAST_GAIN * node.unit:
        while gains[np.uint64(first)] < best - TIED_WITHIN * node.unit:
            first += 1
        cut.gain = best
        cut.below, cut.above = scratch.rising[starts[first] - 1], scratch.rising[starts[first]]


@helper
def _only_gain(
    ranks: Indices, node: Node, sample: Sample, min_leaf: int, scratch: Scratch
) -> float:
    """The gain of the one cut of a column with two values, which needs no sorting."""
    count, high_rows, high_totals = 0, scratch.rising, scratch.side_totals
    for place in range(len(node.rows)):
        high_rows[np.uint64(count)] = row = node.rows[place]
        count += ranks[row]
    high, squares = add_up(high_rows[:count], sample, high_totals), 0.0
    if min(high, node.weight - high) < min_leaf:
        return 0.0
    for output in range(len(node.totals)):
        centre, rest = _mean(node.totals[output], node.weight)
        gap = (high_totals[output] - centre * high) - rest * high
        squares += gap * gap
    return squares / (high * (node.weight - high))


@helper
def _number_gains(
    values: secim.FloatArray, row_at: Indices, node: Node, sample: Sample, scratch: Scratch
) -> int:
    """Fill in the fall in variance at each cut, and count the distinct values."""
    centre, rest = _mean(node.totals[len(node.totals) - 1], node.weight)
    count, previous, left, excess = 0, -np.inf, 0, 0
    for place in range(len(node.rows)):
        rank, at = scratch.rising[place], np.uint64(count)
        scratch.starts[at], scratch.lefts[at], scratch.gains[at] = place, left, excess
        count += values[rank] > previous
        previous, row = values[rank], row_at[rank]
        left += sample.weights[row]
        excess += sample.weights[row] * (sample.targets[row] - centre)
    # In a loop of their own, the divisions are done several at a time.
    scale = 2.0 if sample.n_classes else 1.0
    for place in range(1, count):
        weight = float(np.int32(scratch.lefts[place]))
        gap = scratch.gains[place] - rest * weight
        scratch.gains[place] = scale * gap * gap / (weight * (node.weight - weight))
    return count


@helper
def _class_gains(
    values: secim.FloatArray, row_at: Indices, node: Node, sample: Sample, scratch: Scratch
) -> int:
    """The same for Gini impurity, from each side's running sum of squared class weights."""
    count, previous, left, left_squares, right_squares = 0, -np.inf, 0, 0, 0
    for each in range(sample.n_classes):
        scratch.side_totals[each] = 0
        right_squares += node.totals[each] * node.totals[each]
    for place in range(len(node.rows)):
        rank = scratch.rising[place]
        if values[rank] > previous:
            right = node.weight - left
            squares = float(left_squares) * right + float(right_squares) * left
            purity = squares / (float(left * right) * node.weight)
            scratch.starts[count], scratch.lefts[count] = place, left
            scratch.gains[count] = purity - (1 - node.impurity)
            count += 1
        previous, row = values[rank], row_at[rank]
        label, weight = np.uint64(sample.targets[row]), sample.weights[row]
        growth = weight * (2 * scratch.side_totals[label] + weight)
        scratch.side_totals[label] += weight
        left += weight
        left_squares += growth
        right_squares += growth - 2 * weight * node.totals[label]
    return count


@helper
def _mean(total: int, weight: int) -> tuple[int, float]:
    """A mean's whole part, which can be taken off large targets exactly, and its fraction."""
    centre = total // weight
    return centre, (total - centre * weight) / weight
