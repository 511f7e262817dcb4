"""Batches of subsets as arrays, and the base of the models that share work within one."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import ClassVar, TypeAlias

import numpy as np

import secim
from secim_plugins.models.outputs import from_logits
from secim_plugins.models.weighted import WeightedModel

MAX_COLUMNS_HELD = 1024
_MAX_CELLS_HELD = 1 << 21


@dataclass(frozen=True, eq=False)
class SubsetBatch:
    """Subsets laid end to end: subset ``i`` is ``members[edges[i] : edges[i + 1]]``."""

    members: secim.IntArray
    edges: secim.IntArray

    @classmethod
    def of(cls, subsets: Sequence[Sequence[int]]) -> SubsetBatch:
        edges = np.fromiter(chain([0], map(len, subsets)), np.int64, len(subsets) + 1).cumsum()
        return cls(np.fromiter(chain.from_iterable(subsets), np.int64, edges[-1]), edges)

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, place: int) -> secim.IntArray:
        return self.members[self.edges[place] : self.edges[place + 1]]

    @cached_property
    def parent(self) -> secim.IntArray:
        """The columns that most subsets hold: the set from which they differ least."""
        return np.flatnonzero(2 * np.bincount(self.members) > len(self))


BatchPredictor: TypeAlias = Callable[[SubsetBatch], secim.FloatArray]
"""Gives predictions of shape (subsets, rows, classes or 1)."""


class BatchModel(WeightedModel):
    """A model that shares work among the subsets of a batch."""

    gives_logits: ClassVar[bool] = False
    """Whether its batch predictor gives logits, which `from_logits` then converts."""

    @abstractmethod
    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        """Prepare to predict the rows `X` from subsets of the columns of `train`."""

    def faster_in_batches(self, n_rows: int, size: int) -> bool:
        """Whether subsets of this size are faster in a batch than in plain fits."""
        return True

    def subset_predictor(self, fold: secim.Fold) -> secim.SubsetPredictor:
        return _FoldPredictor(self, fold)


@dataclass(frozen=True, eq=False)
class _FoldPredictor(secim.SubsetPredictor):
    """Holds a prepared copy of a small table. Of a large one, it copies what each batch uses."""

    model: BatchModel
    fold: secim.Fold

    def predict(self, subsets: Sequence[secim.Subset]) -> secim.FloatArray:
        if not self.model.faster_in_batches(len(self.fold.train_rows), max(map(len, subsets))):
            return np.stack([self._refit(subset) for subset in subsets])
        scores, needs = self._scores(SubsetBatch.of(subsets)), self.fold.data.metric.needs
        unconverted = needs == "labels" or not self.model.gives_logits
        return scores if unconverted else from_logits(scores, needs)

    def _scores(self, batch: SubsetBatch) -> secim.FloatArray:
        X = self.fold.data.X
        if X.size <= _MAX_CELLS_HELD and X.shape[1] <= MAX_COLUMNS_HELD:
            return self._held(batch)
        used, members = np.unique(batch.members, return_inverse=True)
        if 2 * len(used) > X.shape[1]:
            return self._prepare(self.fold)(batch)
        return self._prepare(self.fold.keep(used.tolist()))(SubsetBatch(members, batch.edges))

    @cached_property
    def _held(self) -> BatchPredictor:
        return self._prepare(self.fold)

    def _prepare(self, fold: secim.Fold) -> BatchPredictor:
        return self.model.batch_predictor(fold.train, fold.validation.X)

    def _refit(self, subset: secim.Subset) -> secim.FloatArray:
        fold = self.fold.keep(subset)
        return self.model.fit(fold.train).predict_for(fold.validation.X, fold.data.metric.needs)
