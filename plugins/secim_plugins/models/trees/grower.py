"""Setting up the growing kernel for a tree or a forest, and reading its results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

import secim
from secim_plugins.models.trees.choosing import Batch
from secim_plugins.models.trees.cutting import EncodingOptions, Scratch
from secim_plugins.models.trees.growing import BRANCH, PROGRESS, VISIT, Asked, Kept, Walk, grow
from secim_plugins.models.trees.sorting import SortedColumns
from secim_plugins.models.trees.targets import Sample, Scale

if TYPE_CHECKING:
    from secim_plugins.models.trees.tree import Tree

_FIRST_ROOM = 1 << 12

_sorted: WeakKeyDictionary[secim.TrainingData, SortedColumns] = WeakKeyDictionary()
"""The folds of one table share its sorting. A fold's trees see the ranks of its own rows alone."""


class Grower:
    """Grows a model's trees on some rows of the data, by default all."""

    def __init__(
        self, model: Tree, data: secim.TrainingData, rows: secim.IntArray | None = None
    ) -> None:
        if rows is None:
            rows, self.table = np.arange(len(data.y)), SortedColumns.of(data.X)
        else:
            self.table = _sorted[data] = _sorted.get(data) or SortedColumns.of(data.X)
        self.model, self.task, self.seeds = model, data.task, model.seeds(data)
        self.pool = rows.astype(np.uint32)
        self.n_columns, self.n_outputs = len(data.columns), data.n_classes or 1
        limits = model.max_depth or len(rows), model.min_leaf, model.cuts or 0
        max_depth, min_leaf, cuts = (min(limit, len(rows)) for limit in limits)
        self.rules = EncodingOptions(max_depth, min_leaf, cuts, model.bootstrap)
        self.scale = Scale.of(data.y[rows], data.task, len(self.seeds))
        targets, weights = np.zeros((2, len(data.y)), np.int64)
        targets[rows] = np.rint((data.y[rows] - self.scale.origin) / self.scale.step)
        self.sample = Sample(targets, weights, data.n_classes)

    def keep(self) -> Kept:
        """Grow the trees on all columns."""
        return self._grow(self._batch([range(self.n_columns)]))

    def root_gains(self) -> secim.FloatArray:
        """Each column's best gain, in regression as a share of the variance, for a lone stump."""
        batch = self._batch([range(self.n_columns)])
        self._grow(batch)
        unit = self.sample.targets.var() if self.task is secim.Task.REGRESSION else 1
        return np.asarray(batch.cuts["gain"] / (unit or 1))

    def predict(
        self, subsets: Sequence[secim.Subset], values: secim.FloatArray
    ) -> secim.FloatArray:
        """What each subset's trees predict for `values`, of shape (columns, rows)."""
        asked = self._asked(values, len(subsets))
        self._grow(self._batch(subsets), asked)
        return self.scale.predictions(asked.sums)

    def _grow(self, batch: Batch, asked: Asked | None = None) -> Kept:
        room = 0 if asked else _FIRST_ROOM
        asked = asked or self._asked(np.empty((self.n_columns, 0)), 1)
        roots, credits = np.empty(len(self.seeds), np.int64), np.zeros(self.n_columns)
        kept = Kept(roots, np.empty(room, BRANCH), np.empty((room, self.n_outputs)), credits)
        # Each level leaves on the stack at most a sibling and the members that wait their turn.
        stack = np.empty(2 * self.rules.max_depth + 3, VISIT)
        walk = Walk(self.seeds, self.pool, np.empty_like(self.pool), stack, np.zeros(1, PROGRESS))
        scratch = Scratch.of(len(self.sample.targets), self.n_outputs)
        while not grow(walk, batch, self.table, self.sample, self.rules, scratch, asked, kept):
            if room and (n_nodes := walk.progress["nodes"][0]) > room * 0.9:
                room = int(n_nodes * 1.5)
                _resize(kept, room)
        _resize(kept, min(room, walk.progress["nodes"][0]))
        return kept

    def _batch(self, subsets: Sequence[Sequence[int]]) -> Batch:
        batch = Batch.of(subsets, self.n_columns)
        batch.members["tries"] = self.model.tries(batch.members["size"], self.task)
        return batch

    def _asked(self, values: secim.FloatArray, n_subsets: int) -> Asked:
        rows = np.arange(values.shape[1], dtype=np.uint32)
        return Asked(values, rows, np.zeros((n_subsets, len(rows), self.n_outputs)))


def _resize(kept: Kept, n_nodes: int) -> None:
    # In place, so that a large forest is never held twice. No views of these arrays exist.
    kept.branches.resize(n_nodes, refcheck=False)
    kept.leaves.resize((n_nodes, kept.leaves.shape[1]), refcheck=False)
