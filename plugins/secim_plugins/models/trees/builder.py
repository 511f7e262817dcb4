"""Building trees through the kernel, and predicting from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

import secim
from secim_plugins.models.batch import SubsetBatch
from secim_plugins.models.trees._build_kernel import (
    NODE,
    PROGRESS,
    VISIT,
    BuildState,
    PredictRows,
    TreeArrays,
    build_trees,
)
from secim_plugins.models.trees._types import Indices
from secim_plugins.models.trees.criterion import FixedPoint, Targets, whole_weights
from secim_plugins.models.trees.presort import SortedColumns
from secim_plugins.models.trees.splitter import LEAF, SplitBuffers, SubsetSplits, TreeOptions

if TYPE_CHECKING:
    from secim_plugins.models.trees.tree import Tree

_INITIAL_CAPACITY = 1 << 12
_ROWS_PER_BATCH = 1 << 11
_SUBSETS_PER_BATCH = 256
"""Dividing a node's subsets by their choice takes quadratic time, and more would share no more."""

_sorted: WeakKeyDictionary[secim.TrainingData, SortedColumns] = WeakKeyDictionary()
"""The folds of one table share its sorting. A fold's trees see the ranks of its own rows alone."""


class TreeBuilder:
    """Grows a model's trees on some rows of the data, by default all."""

    def __init__(
        self, model: Tree, data: secim.TrainingData, rows: secim.IntArray | None = None
    ) -> None:
        if rows is None:
            rows, self.table = np.arange(len(data.y)), SortedColumns.of(data.X)
        else:
            self.table = _sorted[data] = _sorted.get(data) or SortedColumns.of(data.X)
        self.model, self.task, self.seeds = model, data.task, model.seeds(data)
        self.train_rows = rows.astype(np.uint32)
        self.n_columns, self.n_outputs = len(data.columns), data.n_classes or 1
        targets, weights, counts = np.zeros((3, len(data.y)), np.int64)
        counts[rows], one_row, most = 1, 1, len(rows)
        if data.weights is not None or model.class_weight:
            given = model.balanced(data.keep([]).take(rows)).weights
            assert given is not None
            counts[rows], one_row = whole_weights(given)
            most = len(rows) * int(counts.max()) if model.bootstrap else int(counts.sum())
        max_depth, cuts = (
            min(each, len(rows)) for each in (model.max_depth or most, model.cuts or 0)
        )
        min_leaf = min(model.min_leaf * one_row, most)
        self.options = TreeOptions(max_depth, min_leaf, cuts, model.bootstrap)
        self.scale = FixedPoint.of(data.y[rows], data.task, len(self.seeds), most)
        targets[rows] = np.rint((data.y[rows] - self.scale.origin) / self.scale.step)
        self.targets = Targets(targets, weights, counts, data.n_classes)

    def fit(self) -> TreeArrays:
        """Grow the trees on all columns."""
        return self._build([range(self.n_columns)])

    def predict(
        self, subsets: Sequence[secim.Subset], values: secim.FloatArray
    ) -> secim.FloatArray:
        """What each subset's trees predict for `values`, of shape (columns, rows)."""
        predict = self._predict_rows(values, len(subsets))
        self._build(subsets, predict)
        return self.scale.predictions(predict.sums)

    def _build(
        self, columns: Sequence[Sequence[int]], predict: PredictRows | None = None
    ) -> TreeArrays:
        subsets = SubsetSplits.of(SubsetBatch.of(columns), self.n_columns)
        subsets.members["max_features"] = self.model.max_features(
            subsets.members["size"], self.task
        )
        capacity = 0 if predict else _INITIAL_CAPACITY
        predict = predict or self._predict_rows(np.empty((self.n_columns, 0)), 1)
        roots, importances = np.empty(len(self.seeds), np.int64), np.zeros(self.n_columns)
        nodes, leaves = np.empty(capacity, NODE), np.empty((capacity, self.n_outputs))
        trees = TreeArrays(roots, nodes, leaves, importances)
        # Each level leaves on the stack at most a sibling and the members still to visit it.
        stack = np.empty(2 * self.options.max_depth + 3, VISIT)
        rows, progress = np.empty_like(self.train_rows), np.zeros(1, PROGRESS)
        state = BuildState(self.seeds, self.train_rows, rows, stack, progress)
        buffers = SplitBuffers.of(len(self.targets.y), self.n_outputs)
        training = self.table, self.targets, self.options
        while not build_trees(state, subsets, *training, buffers, predict, trees):
            if capacity and (n_nodes := progress["nodes"][0]) > capacity * 0.9:
                capacity = int(n_nodes * 1.5)
                _resize(trees, capacity)
        _resize(trees, min(capacity, progress["nodes"][0]))
        return trees

    def _predict_rows(self, values: secim.FloatArray, n_subsets: int) -> PredictRows:
        rows = np.arange(values.shape[1], dtype=np.uint32)
        return PredictRows(values, rows, np.zeros((n_subsets, len(rows), self.n_outputs)))


def _resize(trees: TreeArrays, n_nodes: int) -> None:
    # In place, so that a large forest is never held twice. No views of these arrays exist.
    trees.nodes.resize(n_nodes, refcheck=False)
    trees.leaves.resize((n_nodes, trees.leaves.shape[1]), refcheck=False)


@dataclass(frozen=True, eq=False)
class FittedTrees(secim.Predictor):
    """The mean prediction of one tree or many."""

    trees: TreeArrays
    scale: FixedPoint

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        sums = np.zeros((len(X), self.trees.leaves.shape[1]))
        moving, current = np.empty((2, _ROWS_PER_BATCH), np.uint32)
        for start in range(0, len(X), _ROWS_PER_BATCH):
            rows = slice(start, start + _ROWS_PER_BATCH)
            block = np.ascontiguousarray(X[rows], np.float64)
            block.flags.writeable = False  # Or each of the two kinds would be compiled.
            _add_predictions(self.trees, block, sums[rows], moving, current)
        return self.scale.predictions(sums)

    def importances(self) -> secim.FloatArray:
        """Each column's share of the sum, over all splits, of gain times rows."""
        return self.trees.importances / (self.trees.importances.sum() or 1)


@dataclass(frozen=True, eq=False)
class SubsetTrees(secim.SubsetPredictor):
    """Grows the trees of a batch of subsets together, as far as the validation rows need them."""

    builder: TreeBuilder
    values: secim.FloatArray
    """The validation rows, of shape (columns, rows)."""

    def predict(self, subsets: Sequence[secim.Subset]) -> secim.FloatArray:
        parts = [
            self.builder.predict(subsets[start : start + _SUBSETS_PER_BATCH], self.values)
            for start in range(0, len(subsets), _SUBSETS_PER_BATCH)
        ]
        return np.concatenate(parts)


@secim.kernel(inner=True)
def _add_predictions(
    trees: TreeArrays,
    X: secim.FloatArray,
    sums: secim.FloatArray,
    moving: Indices,
    current: Indices,
) -> None:
    """Move all rows down each tree a level at a time, so that no step waits for the one before."""
    for tree in range(len(trees.roots)):
        for row in range(len(X)):
            moving[row], current[row] = row, trees.roots[tree]
        n_moving = 0 if trees.nodes[trees.roots[tree]].column == LEAF else len(X)
        while n_moving:
            n_moved, n_moving = n_moving, 0
            for place in range(n_moved):
                row = moving[place]
                node = trees.nodes[current[row]]
                current[row] = node.left + (X[row, np.uint64(node.column)] > node.threshold)
                moving[n_moving] = row
                n_moving += trees.nodes[current[row]].column != LEAF
        for output in range(sums.shape[1]):
            for row in range(len(X)):
                sums[row, output] += trees.leaves[current[row], output]
