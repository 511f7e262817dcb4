"""The base of the models that predict for a batch of subsets at once."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

import secim
from secim_plugins.models.classic.batches import Batch

MAX_COLUMNS_HELD = 1024
_MAX_CELLS_HELD = 1 << 21

BatchPredictor: TypeAlias = Callable[[Batch], secim.FloatArray]
"""Gives predictions of shape (subsets, rows, classes or 1)."""


class BatchModel(secim.Model):
    """A model that shares work among the subsets of a batch."""

    @abstractmethod
    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        """Get ready to predict the rows `X` from subsets of the columns of `train`."""

    def gains_from_batches(self, n_rows: int, size: int) -> bool:
        """Whether subsets of this size are quicker in a batch than in plain fits."""
        return True

    def subset_predictor(self, fold: secim.Fold) -> secim.SubsetPredictor:
        return _FoldPredictor(self, fold)


@dataclass(frozen=True, eq=False)
class _FoldPredictor(secim.SubsetPredictor):
    """Holds a prepared copy of a small table. Of a large one, it copies what each batch uses."""

    model: BatchModel
    fold: secim.Fold

    def predict(self, subsets: Sequence[secim.Subset]) -> secim.FloatArray:
        if not self.model.gains_from_batches(len(self.fold.train_rows), max(map(len, subsets))):
            return np.stack([self._refit(subset) for subset in subsets])
        batch, X = Batch.of(subsets), self.fold.data.X
        if X.size <= _MAX_CELLS_HELD and X.shape[1] <= MAX_COLUMNS_HELD:
            return self._held(batch)
        used, members = np.unique(batch.members, return_inverse=True)
        if 2 * len(used) > X.shape[1]:
            return self._prepare(self.fold)(batch)
        return self._prepare(self.fold.keep(used.tolist()))(Batch(members, batch.edges))

    @cached_property
    def _held(self) -> BatchPredictor:
        return self._prepare(self.fold)

    def _prepare(self, fold: secim.Fold) -> BatchPredictor:
        return self.model.batch_predictor(fold.train, fold.validation.X)

    def _refit(self, subset: secim.Subset) -> secim.FloatArray:
        fold = self.fold.keep(subset)
        return self.model.fit(fold.train).predict(fold.validation.X)
