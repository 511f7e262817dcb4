"""The target as the kernels see it, and its sums over a node's rows.

Targets and weights are integers, so their sums are exact and no gain depends on the order in which
rows are added up.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.trees._types import Indices, inline_kernel

_MAX_TOTAL_WEIGHT = 1 << 26
"""The kernels count in 31 bits, and a bootstrap may draw a heavy row many times."""


@dataclass(frozen=True)
class FixedPoint:
    """The conversion between the target's values and the kernels' integers."""

    origin: float
    step: float
    n_trees: int

    @classmethod
    def of(cls, y: secim.FloatArray, task: secim.Task, n_trees: int, most: int) -> FixedPoint:
        """For numbers, the finest power of two in which a sum of `most` of them fits in 62 bits."""
        if task is not secim.Task.REGRESSION:
            return cls(0, 1, n_trees)
        origin = float(np.partition(y, len(y) // 2)[len(y) // 2])
        _, exponent = math.frexp(np.abs(y - origin).max())
        return cls(origin, math.ldexp(1, max(exponent + most.bit_length() - 61, -1000)), n_trees)

    def predictions(self, sums: secim.FloatArray) -> secim.FloatArray:
        """Turn sums over the trees, in place, into their means in the target's own units."""
        sums /= self.n_trees
        sums *= self.step
        sums += self.origin
        return sums


def whole_weights(weights: secim.FloatArray) -> tuple[secim.IntArray, int]:
    """Whole numbers in nearly the same proportions, and how much of them makes one row."""
    most = max(_MAX_TOTAL_WEIGHT, 8 * len(weights))
    is_whole = weights.sum() <= most and not (weights % 1).any()
    scale = 1 if is_whole else most / weights.sum()
    whole = np.rint(weights * scale).clip(1).astype(np.int64)
    return whole, max(min(int(scale), int(whole.min())), 1)


class Targets(NamedTuple):
    """What a tree learns from, for each row of the sorted table."""

    y: secim.IntArray
    """A class, or a number in fixed point."""
    weights: secim.IntArray
    """How many times the row counts in the present tree."""
    counts: secim.IntArray
    """What each draw of the row adds to that."""
    n_classes: int


class NodeRows(NamedTuple):
    """Some rows, and their target."""

    rows: Indices
    totals: secim.IntArray
    """The weight of each class, or the weighted sum of the targets."""
    weight: int
    impurity: float
    """The Gini impurity, or the variance."""
    unit: float
    """What `MIN_GAIN` and `TIE_TOLERANCE` are shares of: 1, or the variance."""


@inline_kernel
def sum_targets(rows: Indices, targets: Targets, totals: secim.IntArray) -> int:
    """Fill in the `NodeRows.totals` of some rows, and give their weight."""
    weight, total = 0, 0
    for output in range(len(totals)):
        totals[output] = 0
    for place in range(len(rows)):
        target, count = targets.y[rows[place]], targets.weights[rows[place]]
        weight += count
        total += count * target
        if targets.n_classes > 2:
            totals[np.uint64(target)] += count
    if targets.n_classes <= 2:
        totals[len(totals) - 1] = total
        totals[0] = weight - total if targets.n_classes else total
    return weight


@inline_kernel
def summarise_node(rows: Indices, targets: Targets, totals: secim.IntArray) -> NodeRows:
    """Describe the target of some rows, using the memory of `totals`."""
    weight, squares = sum_targets(rows, targets, totals), 0.0
    if targets.n_classes:
        for label in range(len(totals)):
            squares += totals[label] * totals[label]
        return NodeRows(rows, totals, weight, 1 - squares / (weight * weight), 1.0)
    centre = totals[0] // weight
    for place in range(len(rows)):
        distance = float(targets.y[rows[place]] - centre)
        squares += targets.weights[rows[place]] * distance * distance
    return NodeRows(rows, totals, weight, squares / weight, squares / weight)
