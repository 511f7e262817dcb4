"""Setting up the growing kernel for a tree or a forest, and reading its results."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

import secim

from .cutting import Rules, Sample, Scratch
from .growing import BRANCH, CUT, MEMBER, VISIT, Asked, Batch, Kept, grow
from .sorting import Indices, SortedColumns

if TYPE_CHECKING:
    from .tree import Tree

_sorted: WeakKeyDictionary[secim.TrainingData, SortedColumns] = WeakKeyDictionary()
"""All the folds of one scorer share a sorted table."""


class Grower:
    """Grows a model's trees on some rows of the data, by default all."""

    def __init__(
        self, model: Tree, data: secim.TrainingData, rows: secim.IntArray | None = None
    ) -> None:
        if rows is None:
            rows, self.table = np.arange(len(data.y)), SortedColumns.of(data.X)
        else:
            self.table = _sorted[data] = _sorted.get(data) or SortedColumns.of(data.X)
        self.model, self.data, self.rows = model, data, rows
        self.n_outputs = data.n_classes or 1
        self.rules = Rules(
            min(model.max_depth or len(rows), len(rows)),
            min(model.min_leaf, len(rows)),
            min(model.cuts or 0, len(rows)),
        )
        self.origin, self.step = (0, 1.0) if data.n_classes else _fixed_point(data.y[rows])
        self.targets = np.zeros(len(data.y), np.int64)
        self.targets[rows] = np.rint((data.y[rows] - self.origin) / self.step)

    def kept_trees(self) -> Iterator[Kept]:
        """Grow each tree on all columns."""
        n_columns = len(self.data.columns)
        room = self._room(min(2 * len(self.rows), 2 << min(self.rules.max_depth, 40)))
        for n_nodes in self._grow(self._batch([range(n_columns)]), self._nothing_asked(), room):
            yield Kept(
                room.branches[:n_nodes].copy(), room.leaves[:n_nodes].copy(), room.credits.copy()
            )
            room.credits[:] = 0

    def root_gains(self) -> secim.FloatArray:
        """Each column's best gain among all the rows. The model must be a tree of depth 1."""
        batch = self._batch([range(len(self.data.columns))])
        next(self._grow(batch, self._nothing_asked(), self._room(3)))
        unit = 1 if self.data.n_classes else self.targets.var() or 1
        return np.asarray(batch.cuts["gain"] / unit)

    def predict(
        self, subsets: Sequence[secim.Subset], values: secim.FloatArray
    ) -> secim.FloatArray:
        """What each subset's trees predict for `values`, of shape (columns, rows)."""
        n_asked = values.shape[1]
        sums = np.zeros((len(subsets), n_asked, self.n_outputs))
        asked = Asked(values, np.arange(n_asked, dtype=np.uint32), sums)
        n_trees = sum(1 for _ in self._grow(self._batch(subsets), asked, self._room(0)))
        return average(sums, n_trees, self.origin, self.step)

    def _grow(self, batch: Batch, asked: Asked, kept: Kept) -> Iterator[int]:
        """Grow one tree after another, and give the number of nodes of each."""
        scratch = Scratch.of(len(self.targets), self.n_outputs)
        # Each level leaves at most a sibling and a resumed visit behind.
        stack = np.empty(2 * self.rules.max_depth + 2, VISIT)
        weights = np.zeros_like(self.targets)
        sample = Sample(self.targets, weights, self.data.n_classes)
        for counts, seed in self.model.samples(len(self.rows), self.data):
            weights[self.rows] = counts
            rows: Indices = self.rows[counts > 0].astype(np.uint32)
            stack[0] = (0, len(rows), 0, len(asked.rows), 0, len(batch.order), 0, seed, 0, 0)
            height = n_nodes = 1
            while height:
                height, n_nodes = grow(
                    self.table,
                    sample,
                    rows,
                    self.rules,
                    batch,
                    asked,
                    kept,
                    scratch,
                    stack,
                    height,
                    n_nodes,
                )
            yield n_nodes

    def _batch(self, subsets: Sequence[Sequence[int]]) -> Batch:
        members = np.zeros(len(subsets), MEMBER)
        members["size"] = sizes = np.fromiter(map(len, subsets), np.int64)
        members["start"] = sizes.cumsum() - sizes
        members["tries"] = self.model.tries(sizes, self.data.task)
        return Batch(
            np.fromiter(chain.from_iterable(subsets), np.int64),
            members,
            np.arange(len(subsets), dtype=np.uint32),
            np.zeros(len(self.data.columns), CUT),
            np.empty(sizes.max(), np.int64),
        )

    def _room(self, n_nodes: int) -> Kept:
        leaves = np.empty((n_nodes, self.n_outputs))
        return Kept(np.empty(n_nodes, BRANCH), leaves, np.zeros(len(self.data.columns)))

    def _nothing_asked(self) -> Asked:
        values = np.empty((len(self.data.columns), 0))
        return Asked(values, np.empty(0, np.uint32), np.empty((1, 0, 1)))


def average(sums: secim.FloatArray, n_trees: int, origin: float, step: float) -> secim.FloatArray:
    """Turn sums over trees, in place, into their mean prediction in the target's own units."""
    if n_trees > 1 or step != 1:
        sums *= step / n_trees
    if origin:
        sums += origin
    return sums


def _fixed_point(y: secim.FloatArray) -> tuple[float, float]:
    """An origin, and the finest step in which any sum of these targets fits in 62 bits."""
    origin = float(np.partition(y, len(y) // 2)[len(y) // 2])
    _, exponent = math.frexp(np.abs(y - origin).max())
    return origin, math.ldexp(1, max(exponent + len(y).bit_length() - 61, -1000))
