"""Fitting any model on source columns, whatever form it needs them in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from secim.api.model import Predictor
from secim.arrays import FloatArray
from secim.data.one_hot import Indicators

if TYPE_CHECKING:
    from secim.api.component import Model
    from secim.api.training import TrainingData


def fit_model(model: Model, data: TrainingData) -> Predictor:
    """Fit on every column of `data`. With no column, or one target value, it is the baseline."""
    if not data.columns or (data.y == data.y[0]).all():
        return Baseline.of(data)
    if model.needs_numbers and data.levels.any():
        return _OnIndicators(model.fit(data.as_numbers()), data.indicators)
    return model.fit(data)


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


@dataclass(frozen=True, eq=False)
class _OnIndicators(Predictor):
    inner: Predictor
    indicators: Indicators

    def predict(self, X: FloatArray) -> FloatArray:
        return self.inner.predict(self.indicators.expand(X))

    def predict_for(self, X: FloatArray, needs: str) -> FloatArray:
        return self.inner.predict_for(self.indicators.expand(X), needs)

    def importances(self) -> FloatArray | None:
        importances = self.inner.importances()
        combine = np.add if self.inner.importances_add_up() else np.hypot
        return None if importances is None else self.indicators.fold_back(importances, combine)
