"""Fitting any model on source columns, whatever form it needs them in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from secim.api.model import Predictor
from secim.arrays import BoolArray, FloatArray
from secim.data.one_hot import Indicators

if TYPE_CHECKING:
    from secim.api.component import Model
    from secim.api.training import TrainingData


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A predictor that takes source columns, and expands them as its model needs."""

    predictor: Predictor
    indicators: Indicators

    @classmethod
    def of(cls, model: Model, data: TrainingData) -> FittedModel:
        """Fit on every column of `data`. With none, or one target value, it is the baseline."""
        indicators = data.indicators_for(model)
        expanded = data.expanded(indicators)
        is_trivial = not data.columns or (data.y == data.y[0]).all()
        predictor = Baseline.of(expanded) if is_trivial else model.fit(expanded)
        return cls(predictor, indicators)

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


@dataclass(frozen=True, eq=False)
class Baseline(Predictor):
    """Predicts the class shares, and so the majority class; or the mean."""

    prediction: FloatArray
    n_columns: int

    @classmethod
    def of(cls, data: TrainingData) -> Baseline:
        if not data.n_classes:
            return cls(data.y.mean(keepdims=True), len(data.columns))
        return cls(np.bincount(data.y, minlength=data.n_classes) / len(data.y), len(data.columns))

    def predict(self, X: FloatArray) -> FloatArray:
        return np.tile(self.prediction, (len(X), 1))

    def importances(self) -> FloatArray:
        return np.zeros(self.n_columns)
