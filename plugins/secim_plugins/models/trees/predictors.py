"""Predicting with trees: from kept ones, or for column subsets while their trees are grown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

import secim

from .grower import Grower, average
from .growing import LEAF
from .sorting import Records, entry

if TYPE_CHECKING:
    from .tree import Tree

_SUBSETS_AT_ONCE = 256
"""Dividing a node's subsets by their choice takes quadratic time, and more would share no more."""


class FittedTrees(secim.Predictor):
    """The mean prediction of one tree or many."""

    def __init__(self, model: Tree, data: secim.TrainingData) -> None:
        grower = Grower(model, data)
        self.origin, self.step, self.n_outputs = grower.origin, grower.step, grower.n_outputs
        self.trees, self.credits = [], np.zeros(len(data.columns))
        for tree in grower.kept_trees():
            self.trees.append((tree.branches, tree.leaves))
            self.credits += tree.credits

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        X = np.ascontiguousarray(X, np.float64).view()
        X.flags.writeable = False
        sums = np.zeros((len(X), self.n_outputs))
        for branches, leaves in self.trees:
            _add_predictions(branches, leaves, X, sums)
        return average(sums, len(self.trees), self.origin, self.step)

    def importances(self) -> secim.FloatArray:
        """Each column's share of the sum, over all splits, of gain times rows."""
        return self.credits / (self.credits.sum() or 1)


class SubsetTrees(secim.SubsetPredictor):
    """Grows the trees of a batch of subsets together, as far as the validation rows need them."""

    def __init__(self, model: Tree, fold: secim.Fold) -> None:
        self.grower = Grower(model, fold.data, fold.train_rows)
        self.values = np.array(fold.validation.X.T, order="C")

    def predict(self, subsets: Sequence[secim.Subset]) -> secim.FloatArray:
        parts = [
            self.grower.predict(subsets[start : start + _SUBSETS_AT_ONCE], self.values)
            for start in range(0, len(subsets), _SUBSETS_AT_ONCE)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


@entry
def _add_predictions(
    branches: Records, leaves: secim.FloatArray, X: secim.FloatArray, sums: secim.FloatArray
) -> None:
    for row in range(len(X)):
        node = 0
        while branches[node].column != LEAF:
            branch = branches[node]
            node = branch.left + (X[row, branch.column] > branch.limit)
        for output in range(sums.shape[1]):
            sums[row, output] += leaves[node, output]
