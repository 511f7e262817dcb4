"""Predicting with trees: from kept ones, or for column subsets while their trees are grown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import secim
from secim_plugins.models.trees.choosing import LEAF
from secim_plugins.models.trees.compiling import Indices, entry
from secim_plugins.models.trees.grower import Grower
from secim_plugins.models.trees.growing import Kept
from secim_plugins.models.trees.targets import Scale

_ROWS_PER_BATCH = 1 << 11

_SUBSETS_PER_BATCH = 256
"""Dividing a node's subsets by their choice takes quadratic time, and more would share no more."""


@dataclass(frozen=True, eq=False)
class FittedTrees(secim.Predictor):
    """The mean prediction of one tree or many."""

    kept: Kept
    scale: Scale

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        sums = np.zeros((len(X), self.kept.leaves.shape[1]))
        moving, nodes = np.empty((2, _ROWS_PER_BATCH), np.uint32)
        for start in range(0, len(X), _ROWS_PER_BATCH):
            rows = slice(start, start + _ROWS_PER_BATCH)
            block = np.ascontiguousarray(X[rows], np.float64)
            block.flags.writeable = False  # Or each of the two kinds would be compiled.
            _add_predictions(self.kept, block, sums[rows], moving, nodes)
        return self.scale.predictions(sums)

    def importances(self) -> secim.FloatArray:
        """Each column's share of the sum, over all splits, of gain times rows."""
        return self.kept.credits / (self.kept.credits.sum() or 1)


@dataclass(frozen=True, eq=False)
class SubsetTrees(secim.SubsetPredictor):
    """Grows the trees of a batch of subsets together, as far as the validation rows need them."""

    grower: Grower
    values: secim.FloatArray
    """The validation rows, of shape (columns, rows)."""

    def predict(self, subsets: Sequence[secim.Subset]) -> secim.FloatArray:
        parts = [
            self.grower.predict(subsets[start : start + _SUBSETS_PER_BATCH], self.values)
            for start in range(0, len(subsets), _SUBSETS_PER_BATCH)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@entry
def _add_predictions(
    kept: Kept, X: secim.FloatArray, sums: secim.FloatArray, moving: Indices, nodes: Indices
) -> None:
    """Move all rows down each tree a level at a time, so that no step waits for the one before."""
    for tree in range(len(kept.roots)):
        for row in range(len(X)):
            moving[row], nodes[row] = row, kept.roots[tree]
        n_moving = 0 if kept.branches[kept.roots[tree]].column == LEAF else len(X)
        while n_moving:
            n_moved, n_moving = n_moving, 0
            for place in range(n_moved):
                row = moving[place]
                branch = kept.branches[nodes[row]]
                nodes[row] = branch.left + (X[row, np.uint64(branch.column)] > branch.limit)
                moving[n_moving] = row
                n_moving += kept.branches[nodes[row]].column != LEAF
        for output in range(sums.shape[1]):
            for row in range(len(X)):
                sums[row, output] += kept.leaves[nodes[row], output]
