"""Any classifier or regressor as a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

import secim
from secim_plugins.sklearn_adapters.estimators import NamesEstimator


class SklearnModel(NamesEstimator, secim.Model):
    """Any installed classifier or regressor that follows scikit-learn's conventions.

    It gets imputed columns, with indicators for the categorical ones. `class_weight` and
    `constant` name classes by your labels, and `priors` go in the labels' sorted order.
    """

    name = "sklearn"
    method = "predict"

    @property
    def handles_missing(self) -> bool:  # type: ignore[override]
        tags = getattr(self.built(), "__sklearn_tags__", None)
        return bool(tags and tags().input_tags.allow_nan)

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.built(), "predict_proba")

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        classes = np.unique(data.y) if data.n_classes else np.zeros(1, np.int64)
        return _Fitted(*self.fitted(data), data.metric.needs, classes, max(data.n_classes, 1))


@dataclass(frozen=True, eq=False)
class _Fitted(secim.Predictor):
    estimator: Any
    scaler: Any
    needs: str
    classes: secim.IntArray
    n_outputs: int

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        predictions = np.zeros((len(X), self.n_outputs))
        predictions[:, self.classes] = self._respond(self.scaler.transform(X))
        return predictions

    def importances(self) -> secim.FloatArray | None:
        if hasattr(self.estimator, "feature_importances_"):
            return np.asarray(self.estimator.feature_importances_, dtype=np.float64)
        # Coefficients compare only on columns of one scale.
        if hasattr(self.estimator, "coef_") and hasattr(self.scaler, "scale_"):
            return np.asarray(np.abs(np.atleast_2d(self.estimator.coef_)).sum(axis=0))
        return None

    def importances_add_up(self) -> bool:
        return hasattr(self.estimator, "feature_importances_")

    def _respond(self, X: secim.FloatArray) -> Any:
        """Ask the method that scikit-learn's own scorer would ask."""
        if self.needs == "ranks" and hasattr(self.estimator, "decision_function"):
            return np.outer(self.estimator.decision_function(X), [-1, 1])
        if self.needs in ("ranks", "probabilities") and hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        predicted = np.reshape(self.estimator.predict(X), (len(X), 1))
        return predicted if self.needs == "values" else predicted == np.arange(len(self.classes))
