"""Any of scikit-learn's estimators as a model, and any of its selectors as a selector."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

import secim
from secim_plugins.sklearn_adapters.estimators import NamesEstimator, prepared
from secim_plugins.sklearn_adapters.pipelines import Framer, wants_frame


class SklearnModel(NamesEstimator, secim.Model):  # type: ignore[misc]
    """Any installed classifier or regressor that follows scikit-learn's conventions.

    It gets imputed columns, with indicators for the categorical ones; a pipeline gets a frame with
    your own names and values. `class_weight` and
    `constant` name classes by your labels, and `priors` go in the labels' sorted order.
    """

    name = "sklearn"
    method = "predict"

    @property
    def needs_numbers(self) -> bool:  # type: ignore[override]
        return self.scale or not wants_frame(self.built())

    @property
    def handles_missing(self) -> bool:  # type: ignore[override]
        tags = getattr(self.built(), "__sklearn_tags__", None)
        return not self.needs_numbers or bool(tags and tags().input_tags.allow_nan)

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.built(), "predict_proba")

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        classes = np.unique(data.y) if data.n_classes else np.zeros(1, np.int64)
        framer = None if self.needs_numbers else Framer.of(data)
        return _Fitted(*self.fitted(data, framer), classes, data.n_classes)


@dataclass(frozen=True, eq=False)
class _Fitted(secim.Predictor):
    estimator: Any
    preprocessor: Any
    """A scaler, a framer or None."""
    classes: secim.IntArray
    """The classes that had rows; for regression, the one output."""
    n_classes: int

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        return self.predict_for(X, "probabilities" if self.n_classes else "values")

    def predict_for(self, X: secim.FloatArray, needs: str) -> secim.FloatArray:
        predictions = np.zeros((len(X), max(self.n_classes, 1)))
        predictions[:, self.classes] = self._response(prepared(X, self.preprocessor), needs)
        return predictions

    def importances(self) -> secim.FloatArray | None:
        if hasattr(self.estimator, "feature_importances_"):
            return np.asarray(self.estimator.feature_importances_, dtype=np.float64)
        # Coefficients compare only on columns of one scale.
        if hasattr(self.estimator, "coef_") and hasattr(self.preprocessor, "scale_"):
            return np.asarray(np.abs(np.atleast_2d(self.estimator.coef_)).sum(axis=0))
        return None

    def importances_add_up(self) -> bool:
        return hasattr(self.estimator, "feature_importances_")

    def _response(self, X: secim.FloatArray, needs: str) -> Any:
        """Call the method that scikit-learn's own scorer would. Labels become 0/1 scores."""
        if needs == "ranks" and hasattr(self.estimator, "decision_function"):
            return np.outer(self.estimator.decision_function(X), [-1, 1])
        if needs in ("ranks", "probabilities") and hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        predicted = np.reshape(self.estimator.predict(X), (len(X), 1))
        return predicted if needs == "values" else predicted == np.arange(len(self.classes))


class SklearnSelector(NamesEstimator, secim.Selector):  # type: ignore[misc]
    """Any installed selector that follows scikit-learn's conventions, such as SelectKBest or RFE.

    It gets indicators for a categorical column, which is kept if any of them is. Give `score_func`
    as the name of a function of sklearn.feature_selection; by default it is the F test that suits
    the target.
    """

    name = "sklearn"
    method = "get_support"

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selector, _ = self.fitted(data.as_numbers())
        kept = np.flatnonzero(data.indicators.fold_back(selector.get_support()))
        names = data.names(kept.tolist())
        if getattr(selector, "scores_", None) is None:
            return secim.Selection(names)
        scores = data.indicators.fold_back(selector.scores_, np.fmax)
        return secim.Selection.top(None, names, scores[kept])
