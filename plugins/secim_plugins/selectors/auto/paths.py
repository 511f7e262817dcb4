"""Two eliminations, each redone in every inner fold, and what their sizes score there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import secim
from secim_plugins.selectors.auto.ridge import RidgeProblem

_FEW_ROWS = 600
_TREES = {"trees": 25, "rate": 0.25, "leaves": 12}
_TREES_OF_FEW_ROWS = {"trees": 30, "rate": 0.18, "leaves": 8}
_MIN_TREE_COLUMNS, _TREE_COLUMNS_PER_ROW = 1000, 3


@dataclass(frozen=True, eq=False)
class Criterion:
    """Scores predictions of the folds. Higher is better.

    Classes are judged by the area under the ROC curve, since a count of errors hardly moves from
    one size to the next. Numbers are judged by the study's metric.
    """

    data: secim.TrainingData
    folds: list[secim.Fold]

    @property
    def perfect(self) -> float:
        return 1.0 if self.data.n_classes else self.data.metric.sign * self.data.metric.perfect

    @cached_property
    def baseline(self) -> float:
        return self.score([fold.keep([]).predict() for fold in self.folds])

    def score(self, predictions: Sequence[secim.FloatArray]) -> float:
        """The score of one array of predictions for each fold."""
        y_true, metric = [fold.y_true for fold in self.folds], self.data.metric
        if not self.data.n_classes:
            return metric.sign * metric.score(np.concatenate(y_true), np.concatenate(predictions))
        area = secim.Metric.named("roc_auc")
        areas = [
            area.score(y == label, scores[:, [label, label]])
            for y, scores in zip(y_true, predictions, strict=True)
            if len(labels := np.unique(y)) > 1
            for label in labels[self.data.n_classes == 2 :]
        ]
        return float(np.mean(areas or [0.5]))


class Path(ABC):
    """A ranking of the columns in each fold, and the score of the first so many."""

    def __init__(
        self, criterion: Criterion, ranker: secim.Model, model: secim.Model | None
    ) -> None:
        """Sizes are scored by `model`, or else by the `ranker`."""
        self.criterion, self.ranker, self.model = criterion, ranker, model or ranker
        self.rankings: list[secim.IntArray] = []
        self.scores: dict[int, float] = {}

    @abstractmethod
    def ranking(self) -> secim.IntArray:
        """Every column, best first, from all the rows."""

    def measure(self, size: int) -> None:
        """Add a size to `scores`."""
        predictions = []
        for fold, ranking in zip(self.criterion.folds, self.rankings, strict=True):
            kept = fold.keep(sorted(ranking[:size].tolist()))
            predictions.append(_predicted(kept.train.fit(self.model), kept.validation))
        self.scores[size] = self.criterion.score(predictions)


class LinearPath(Path):
    """Backward elimination under a ridge regression."""

    def __init__(self, criterion: Criterion, sizes: list[int], model: secim.Model | None) -> None:
        data = criterion.data
        self._problem, self._n_eliminated = RidgeProblem.of(data), sizes[-1]
        self._penalty = self._problem.penalty()
        # A penalty that suits all columns would shrink the predictions of a few too far.
        alpha = self._penalty if data.n_classes else min(self._penalty, len(data.y) / 5)
        super().__init__(criterion, secim.Model.named({"use": "ridge", "alpha": alpha}), model)
        self.rankings = [self._ranked(fold.train_rows) for fold in criterion.folds]
        for size in sizes:
            self.measure(size)

    def ranking(self) -> secim.IntArray:
        return self._ranked(np.arange(len(self.criterion.data.y)))

    def _ranked(self, rows: secim.IntArray) -> secim.IntArray:
        return self._problem.take(rows).ranking(self._penalty, self._n_eliminated)


class TreePath(Path):
    """Recursive elimination by the gains of a few boosted trees.

    Where columns far outnumber rows, trees can only see what a linear model sees too. There they
    start from the columns that `linear` ranks first.
    """

    def __init__(self, linear: LinearPath, sizes: list[int], model: secim.Model | None) -> None:
        criterion, data = linear.criterion, linear.criterion.data
        shape = _TREES_OF_FEW_ROWS if len(data.y) < _FEW_ROWS else _TREES
        shape = shape | {"column_share": 0.6, "bins": 31}
        super().__init__(criterion, secim.Model.named({"use": "boosting", **shape}), model)
        self._linear, self._sizes = linear, sizes
        self._width = max(_MIN_TREE_COLUMNS, _TREE_COLUMNS_PER_ROW * len(data.y), sizes[-1])
        self._gains: dict[int, secim.FloatArray] = {}
        """For each size, every column's mean share of the gain in the folds."""
        trains = [fold.train for fold in criterion.folds]
        held_out = [fold.validation for fold in criterion.folds]
        self.rankings = [ranking.copy() for ranking in linear.rankings]
        for size in self._descent():
            self._gains[size], predictions = np.zeros(len(data.columns)), []
            for train, rows, ranking in zip(trains, held_out, self.rankings, strict=True):
                kept = np.sort(ranking[:size])
                fitted = train.keep(kept.tolist()).fit(self.ranker)
                gains = np.asarray(fitted.importances())
                ranking[:size] = kept[secim.ranking(gains)]
                self._gains[size][kept] += gains / len(trains)
                if size in sizes and model is None:
                    predictions.append(_predicted(fitted, rows.keep(kept.tolist())))
            if predictions:
                self.scores[size] = criterion.score(predictions)
        for size in sizes if model else ():
            self.measure(size)

    def ranking(self) -> secim.IntArray:
        """The gains in the folds count as much as those on all rows, which steadies the order."""
        data = self.criterion.data
        is_wide = len(data.columns) > self._width
        ranking = self._linear.ranking() if is_wide else np.arange(len(data.columns))
        for size in self._descent()[:-1]:
            kept = np.sort(ranking[:size])
            gains = np.asarray(data.keep(kept.tolist()).fit(self.ranker).importances())
            ranking[:size] = kept[secim.ranking(self._gains[size][kept] + gains)]
        return ranking

    def _descent(self) -> list[int]:
        widest = min(len(self.criterion.data.columns), self._width)
        return sorted({*self._sizes, widest}, reverse=True)


def _predicted(fitted: secim.FittedModel, rows: secim.TrainingData) -> secim.FloatArray:
    return fitted.predict(rows.X, rows.missing)
