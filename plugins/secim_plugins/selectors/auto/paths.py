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
    max_cost: float | None

    @property
    def perfect(self) -> float:
        return 1.0 if self.data.n_classes else self.data.metric.sign * self.data.metric.perfect

    @cached_property
    def baseline(self) -> float:
        return self.score([fold.keep([]).predict() for fold in self.folds])

    def score(self, predictions: Sequence[secim.FloatArray]) -> float:
        """The score of one array of predictions for each fold."""
        metric = self.data.metric
        if not self.data.n_classes:
            return metric.sign * metric.score_on(self._pooled_rows, np.concatenate(predictions))
        area = secim.Metric.named("roc_auc")
        areas = [
            area.score(rows.y == label, scores[:, [label, label]], *weights)
            for rows, scores in zip(self._scored_rows, predictions, strict=True)
            for weights in [() if rows.weights is None else (rows.weights,)]
            if len(labels := np.unique(rows.y)) > 1
            for label in labels[self.data.n_classes == 2 :]
        ]
        return float(np.mean(areas or [0.5]))

    def affordable(self, ranking: secim.IntArray, size: int | None = None) -> secim.Subset:
        """The columns of the first families of a ranking that can be paid for."""
        return self.data.constraints.first(ranking, size, self.max_cost)

    @cached_property
    def _scored_rows(self) -> list[secim.Rows]:
        return [fold.scored_rows for fold in self.folds]

    @cached_property
    def _pooled_rows(self) -> secim.Rows:
        rows = np.concatenate([fold.validation_rows for fold in self.folds])
        return (self.data.validation or self.data).row_info.take(rows)


class Path(ABC):
    """A ranking in each fold, and the score of its first so many.

    It ranks families, by their heads. Kept ones come first. The others' importance is divided by
    their `prices`.
    """

    def __init__(
        self,
        criterion: Criterion,
        prices: secim.FloatArray,
        ranker: secim.Model,
        model: secim.Model | None,
    ) -> None:
        """Sizes are scored by `model`, or else by the `ranker`."""
        self.criterion, self.prices = criterion, prices
        self.ranker, self.model = ranker, model or ranker
        self.rankings: list[secim.IntArray] = []
        self.scores: dict[int, float] = {}

    @abstractmethod
    def ranking(self) -> secim.IntArray:
        """Every family, best first, from all the rows."""

    def measure(self, size: int) -> None:
        """Add a size to `scores`."""
        predictions = []
        for fold, ranking in zip(self.criterion.folds, self.rankings, strict=True):
            kept = fold.keep(sorted(self.criterion.affordable(ranking, size)))
            predictions.append(_predicted(kept.train.fit(self.model), kept.validation))
        self.scores[size] = self.criterion.score(predictions)

    def costs(self, sizes: secim.IntArray) -> secim.FloatArray:
        """What each size costs, on average over the folds."""
        constraints, totals = self.criterion.data.constraints, []
        prices = positive_costs(constraints)
        for ranking in self.rankings:
            heads = constraints.heads_of(self.criterion.affordable(ranking, sizes[-1]))
            totals.append(prices[list(heads)].cumsum().take(sizes - 1, mode="clip"))
        return np.asarray(np.mean(totals, axis=0))


class LinearPath(Path):
    """Backward elimination under a ridge regression."""

    def __init__(
        self,
        criterion: Criterion,
        prices: secim.FloatArray,
        sizes: list[int],
        model: secim.Model | None,
    ) -> None:
        data = criterion.data
        self._problem, self._n_eliminated = RidgeProblem.of(data, prices), sizes[-1]
        self._penalty = self._problem.penalty()
        # A penalty that suits all columns would shrink the predictions of a few too far.
        alpha = self._penalty if data.n_classes else min(self._penalty, len(data.y) / 5)
        alpha *= data.row_info.total_weight / len(data.y)
        ridge = secim.Model.named({"use": "ridge", "alpha": alpha})
        super().__init__(criterion, prices, ridge, model)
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
        trees = secim.Model.named({"use": "boosting", "column_share": 0.6, "bins": 31, **shape})
        super().__init__(criterion, linear.prices, trees, model)
        self._linear, self._sizes = linear, sizes
        self._width = max(_MIN_TREE_COLUMNS, _TREE_COLUMNS_PER_ROW * len(data.y), sizes[-1])
        self._gains: dict[int, secim.FloatArray] = {}
        """For each size, every family's mean share of the gain in the folds."""
        trains = [fold.train for fold in criterion.folds]
        held_out = [fold.validation for fold in criterion.folds]
        self.rankings = [ranking.copy() for ranking in linear.rankings]
        scores_own_fits = model is None and criterion.max_cost is None
        for size in self._descent():
            self._gains[size], predictions = np.zeros(len(data.columns)), []
            for train, rows, ranking in zip(trains, held_out, self.rankings, strict=True):
                columns, fitted, gains = self._fit(train, ranking[:size])
                ranking[:size] = self._by_gain(ranking[:size], gains)
                self._gains[size] += gains / len(trains)
                if size in sizes and scores_own_fits:
                    predictions.append(_predicted(fitted, rows.keep(columns)))
            if predictions:
                self.scores[size] = criterion.score(predictions)
        for size in () if scores_own_fits else sizes:
            self.measure(size)

    def ranking(self) -> secim.IntArray:
        """The gains in the folds count as much as those on all rows, which steadies the order."""
        data, heads = self.criterion.data, self.criterion.data.constraints.heads
        ranking = self._linear.ranking() if len(heads) > self._width else heads.copy()
        for size in self._descent()[:-1]:
            gains = self._fit(data, ranking[:size])[2]
            ranking[:size] = self._by_gain(ranking[:size], self._gains[size] + gains)
        return ranking

    def _fit(
        self, rows: secim.TrainingData, heads: secim.IntArray
    ) -> tuple[list[int], secim.FittedModel, secim.FloatArray]:
        """The columns of some families, the trees fitted on them, and the gains by head."""
        constraints = self.criterion.data.constraints
        columns = np.flatnonzero(np.isin(constraints.families, heads)).tolist()
        fitted = rows.keep(columns).fit(self.ranker)
        gains = np.bincount(constraints.families[columns], fitted.importances(), len(rows.columns))
        return columns, fitted, np.asarray(gains, dtype=np.float64)

    def _by_gain(self, heads: secim.IntArray, gains: secim.FloatArray) -> secim.IntArray:
        heads, kept = np.sort(heads), self.criterion.data.constraints.kept
        return heads[secim.ranking(np.where(kept, np.inf, gains / self.prices)[heads])]

    def _descent(self) -> list[int]:
        widest = min(len(self.criterion.data.constraints.heads), self._width)
        return sorted({*self._sizes, widest}, reverse=True)


def positive_costs(constraints: secim.Constraints) -> secim.FloatArray:
    """The costs, with a tenth of the least in place of 0, so that they can divide."""
    paid = constraints.costs[constraints.costs > 0]
    return np.maximum(constraints.costs, paid.min() / 10 if len(paid) else 1)


def _predicted(fitted: secim.FittedModel, rows: secim.TrainingData) -> secim.FloatArray:
    return fitted.predict(rows.X, rows.missing)
