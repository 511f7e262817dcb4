"""What a model gives back, and fitting any model on source columns in the form that it needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from secim.api.weights import require_weights_used
from secim.arrays import BoolArray, FloatArray
from secim.data.one_hot import Indicators

if TYPE_CHECKING:
    from secim.api.component import Model
    from secim.api.training import TrainingData

Subset: TypeAlias = tuple[int, ...]
"""Column positions, in the order in which a model is to get them."""


class Predictor(ABC):
    """A fitted model. It does not depend on the metric."""

    @property
    def has_own_labels(self) -> bool:
        """Whether its label may be another class than the one that `predict` scores highest."""
        return type(self).predict_for is not Predictor.predict_for

    @abstractmethod
    def predict(self, X: FloatArray) -> FloatArray:
        """Predict for rows with the columns that it was fitted on.

        The result has shape (rows, classes): probabilities if the model gives them, or else scores
        that are highest for the predicted class (the lowest class on a tie). For regression it has
        shape (rows, 1).
        """

    def predict_for(self, X: FloatArray, needs: str) -> FloatArray:
        """Predict for a metric that `needs` "labels", "ranks", "probabilities" or "values".

        By default this is `predict`, and the shape is always the same. For labels, only which
        class scores highest matters; for ranks, only the order of the rows in each class's scores.
        """
        return self.predict(X)

    def importances(self) -> FloatArray | None:
        """How much the model relies on each column, none negative; None if it cannot say."""
        return None

    def shap_values(self, X: FloatArray) -> FloatArray:
        """What each cell adds to its row's scores, with the shape (rows, outputs, columns)."""
        raise NotImplementedError

    def importances_add_up(self) -> bool:
        """Whether a categorical column's importance is the sum of its indicators', as gains are.

        Sizes of coefficients add in squares. Their plain sum would put any noisy column with
        many levels first.
        """
        return True


class SubsetPredictor(ABC):
    """Predicts one fold's validation rows from subsets of its columns, without plain refitting."""

    @abstractmethod
    def predict(self, subsets: Sequence[Subset]) -> FloatArray:
        """What `Predictor.predict_for` would give for each subset, for the metric of the fold.

        The result has shape (subsets, rows, classes or 1).

        No subset is empty, and any mix of them may come. Most batches are one parent subset with
        a column appended or removed (or all the indicators of one), and the next batch's parent is
        usually in this batch. The result may not depend on what was asked before.
        """


@dataclass(frozen=True, eq=False)
class FittedModel(Predictor):
    """A predictor that takes source columns, and expands them as its model needs."""

    predictor: Predictor
    indicators: Indicators
    model: Model
    """The model that was fitted. For one that makes choices, such as `auto`, it is the choice."""

    @classmethod
    def of(cls, model: Model, data: TrainingData) -> FittedModel:
        """Fit on every column of `data`. With none, or one target value, it is the baseline."""
        require_weights_used(model, data.weights, len(data.columns))
        is_trivial = not data.columns or (data.y == data.y[0]).all()
        model = model if is_trivial else model.tuned(data)
        indicators = data.indicators_for(model)
        expanded = data.expanded(indicators)
        return cls(Baseline.of(expanded) if is_trivial else model.fit(expanded), indicators, model)

    def predict(self, X: FloatArray, missing: BoolArray | None = None) -> FloatArray:
        """Predict for filled rows, of whose cells those in `missing` were missing."""
        return self.predictor.predict(self.indicators.expand(X, missing))

    def predict_for(
        self, X: FloatArray, needs: str, missing: BoolArray | None = None
    ) -> FloatArray:
        """The same, in the form that a metric `needs`."""
        return self.predictor.predict_for(self.indicators.expand(X, missing), needs)

    def predict_rows(self, data: TrainingData) -> FloatArray:
        """Predict these rows, for their metric to score."""
        return self.predict_for(data.X, data.metric.needs, data.missing)

    def importances(self) -> FloatArray | None:
        """How much the model relies on each source column; None if it cannot say."""
        importances = self.predictor.importances()
        if importances is None or self.indicators.changes_nothing:
            return importances
        combine = np.add if self.predictor.importances_add_up() else np.hypot
        return self.indicators.fold_back(importances, combine)

    def shap_values(self, X: FloatArray, missing: BoolArray | None = None) -> FloatArray:
        """What each cell of the source columns adds to its row's scores."""
        values = self.predictor.shap_values(self.indicators.expand(X, missing))
        return self.indicators.fold_back(values.T, np.add).T


@dataclass(frozen=True, eq=False)
class Baseline(Predictor):
    """Predicts the class shares, and so the majority class; or the mean."""

    prediction: FloatArray
    n_columns: int

    @classmethod
    def of(cls, data: TrainingData) -> Baseline:
        if not data.n_classes:
            return cls(np.average(data.y, weights=data.weights, keepdims=True), len(data.columns))
        return cls(data.class_sizes / data.row_info.total_weight, len(data.columns))

    def predict(self, X: FloatArray) -> FloatArray:
        return np.tile(self.prediction, (len(X), 1))

    def importances(self) -> FloatArray:
        return np.zeros(self.n_columns)

    def shap_values(self, X: FloatArray) -> FloatArray:
        return np.zeros((len(X), 1, self.n_columns))
