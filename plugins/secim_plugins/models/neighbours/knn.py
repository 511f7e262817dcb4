"""Nearest neighbours."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.batch import BatchModel, BatchPredictor, SubsetBatch
from secim_plugins.models.neighbours.brute_force import Changes, brute_force_predict
from secim_plugins.models.neighbours.kd_tree import kd_tree_predict
from secim_plugins.models.outputs import target_matrix

_MAX_CHANGES = 8
"""A subset that differs from its batch's parent in more columns is faster alone."""


class Knn(BatchModel):
    """The class shares, or the mean, of the k nearest training rows by Euclidean distance.

    Rows that tie at the k-th distance share the remaining votes equally, so the order of the rows
    does not matter. With fewer than k rows, all of them vote. A row's weight is that of its vote.
    """

    name = "knn"

    k: PositiveInt = Field(5, description="How many neighbours vote.")
    scale: bool = Field(True, description="Standardise the columns on the rows of each fit.")

    def fit(self, data: secim.TrainingData) -> _Neighbours:
        scaler, columns = secim.Scaler.fit_transform(data.X, self.scale, data.weights)
        targets, weights = target_matrix(data), self.balanced(data).weights
        if weights is not None:
            targets = np.column_stack([targets * weights[:, np.newaxis], weights])
        return _Neighbours(scaler, columns, targets, min(self.k, len(data.y)), weights is not None)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        neighbours = self.fit(train)
        return partial(neighbours.predict_batch, neighbours.scaler.transform(X))


@dataclass(frozen=True, eq=False)
class _Neighbours(secim.Predictor):
    scaler: secim.Scaler
    columns: secim.FloatArray
    targets: secim.FloatArray
    k: int
    is_weighted: bool
    """Whether `targets` are multiplied by the weights, which follow as one more column."""

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        whole = SubsetBatch.of([range(len(self.columns))])
        return np.asarray(self.predict_batch(self.scaler.transform(X), whole)[0])

    def predict_batch(self, queries: secim.FloatArray, batch: SubsetBatch) -> secim.FloatArray:
        """Predictions of shape (subsets, queries, outputs)."""
        means = self._mean_targets(queries, batch)
        return means[..., :-1] / means[..., -1:] if self.is_weighted else means

    def _mean_targets(self, queries: secim.FloatArray, batch: SubsetBatch) -> secim.FloatArray:
        """Search by k-d tree, or by brute force alone or in the batch. The answer is the same."""
        changes = Changes.of(batch)
        by_tree = self._suits_tree(batch, queries.shape[1], changes.suit_nearest_first(batch))
        alone = by_tree | (np.diff(changes.edges) > _MAX_CHANGES)
        together = partial(brute_force_predict, self.columns, queries, self.targets, self.k)
        if not alone.any():
            return together(batch)
        predictions = np.empty((len(batch), queries.shape[1], self.targets.shape[1]))
        for place in np.flatnonzero(alone).tolist():
            chosen = batch[place]
            given = self.columns[chosen], queries[chosen], self.targets, self.k
            if by_tree[place]:
                predictions[place] = kd_tree_predict(*given)
            else:
                whole = SubsetBatch.of([range(len(chosen))])
                predictions[place] = brute_force_predict(*given, whole)
        if others := [batch[place].tolist() for place in np.flatnonzero(~alone).tolist()]:
            predictions[~alone] = together(SubsetBatch.of(others))
        return predictions

    def _suits_tree(self, batch: SubsetBatch, n_queries: int, pruned: bool) -> secim.BoolArray:
        """Compare rough costs of a query, in nanoseconds. `pruned` brute force skips most rows.

        A tree's cost is its share of the building, and a search that grows with each dimension.
        """
        n_rows = len(self.targets)
        dimensions = np.add.reduceat(self._dimensions[batch.members], batch.edges[:-1])
        by_tree = (40_000 + 50 * n_rows) / max(n_queries, 1) + 150 * 1.8 ** dimensions.clip(max=50)
        return np.asarray(by_tree < 300 + n_rows * (0.15 if pruned else 1))

    @cached_property
    def _dimensions(self) -> secim.FloatArray:
        """How much of a dimension each column is: little, if it has few values, like a flag."""
        sample = np.sort(self.columns[:, :: 1 + len(self.targets) // 64], axis=1)
        n_values = 1 + np.count_nonzero(np.diff(sample, axis=1), axis=1)
        return np.asarray(np.minimum(n_values / 16, 1))
