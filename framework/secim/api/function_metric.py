"""A scikit-learn scorer, or a function of true and predicted values, as a metric."""

from __future__ import annotations

import inspect
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import PrivateAttr
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from secim.api.metric import Metric, Needs
from secim.arrays import FloatArray
from secim.data.kinds import Task
from secim.data.metadata import Rows
from secim.errors import InputError
from secim.notes import note


@dataclass(frozen=True)
class _Traits:
    labels: Any = None
    """The user's label for each class, as an array; None for regression."""
    needs: Needs = "values"
    perfect: float = 0.0
    greater_is_better: bool = True


class FunctionMetric(Metric):
    """What it needs, its direction and its best score are found by trying it on the target."""

    tasks = frozenset(Task)
    takes_weights = True
    error_power = 1

    function: Any
    _traits: _Traits = PrivateAttr(_Traits())

    @property
    def name(self) -> str:  # type: ignore[override]
        if scorer := re.match(
            r"make_scorer\((\w+)(, greater_is_better=False)?", repr(self.function)
        ):
            return "neg_" * bool(scorer[2]) + scorer[1]
        return str(getattr(self.function, "__name__", "score")).replace("<lambda>", "score")

    @property
    def needs(self) -> Needs:  # type: ignore[override]
        return self._traits.needs

    @property
    def greater_is_better(self) -> bool:  # type: ignore[override]
        return self._traits.greater_is_better

    @property
    def bounds(self) -> tuple[float, float]:  # type: ignore[override]
        perfect = self._traits.perfect
        return (-math.inf, perfect) if self.greater_is_better else (perfect, math.inf)

    # Its form is unknown, so it gets the strictest rules for folds and for the baseline.
    @property
    def averages_over(self) -> str:  # type: ignore[override]
        return "spread" if self._traits.labels is None else "classes"

    @property
    def rewards_guessing(self) -> bool:  # type: ignore[override]
        return self._traits.labels is not None

    @property
    def python_objects(self) -> tuple[str, ...]:
        return ("function",)

    def score(self, y: Any, predictions: FloatArray, *weights: FloatArray) -> float:
        return self._tried(y, predictions, *weights)[0]

    def for_rows(self, rows: Rows) -> Metric:
        metric, y = self.model_copy(), rows.target.restored(rows.y)
        metric._traits = _Traits(np.array(rows.target.labels) if rows.n_classes else None)
        if rows.n_classes:
            right = np.eye(rows.n_classes)[y]
            wrong = np.roll(right, 1, axis=1)
        else:
            right, wrong = y[:, np.newaxis], np.sort(y)[::-1][y.argsort().argsort(), np.newaxis]
        weights = () if rows.weights is None else (rows.weights,)
        try:
            best, needs = metric._tried(y, right, *weights)
            worst = metric.score(y, wrong, *weights)
        except Exception as error:
            with_weights = ", with sample_weight" * len(weights)
            raise InputError(
                f"metric: {self.name} cannot score this target{with_weights}: {error}"
            ) from error
        if not math.isfinite(best) or best == worst:
            raise InputError(
                f"metric: {self.name} gives {best} for right predictions and {worst} for wrong "
                "ones. The first must be finite, and they must differ"
            )
        second = self._second_parameter.lower()
        if needs == "labels" and second != "x" and not re.search("pred|hat|label", second):
            note(
                f"metric: {self.name} gets predicted labels. For probabilities, name its second "
                "parameter y_score"
            )
        metric._traits = replace(
            metric._traits, needs=needs, perfect=best, greater_is_better=not best < worst
        )
        return metric

    @property
    def _second_parameter(self) -> str:
        return [*inspect.signature(self.function).parameters, "", ""][1]

    def _tried(self, y: Any, predictions: FloatArray, *weights: FloatArray) -> tuple[float, Needs]:
        """The score, and what the function has read of the predictions."""
        labels, keywords = self._traits.labels, {"sample_weight": weights[0]} if weights else {}
        model = _Regressor(predictions) if labels is None else _Classifier(predictions, labels)
        y_true, X = y if labels is None else labels[y], np.empty((len(y), 0))
        second = self._second_parameter
        if second.lower() == "x":
            score = self.function(model, X, y_true, **keywords)
        elif labels is not None and re.search("score|prob", second):
            scores = model.predict_proba(X)
            score = self.function(y_true, scores[:, 1] if len(labels) == 2 else scores, **keywords)
        else:
            score = self.function(y_true, model.predict(X), **keywords)
        return float(score), model.needs


class _Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Gives a scorer the predictions that have been made already."""

    def __init__(self, predictions: FloatArray) -> None:
        self.predictions = predictions
        self.needs: Needs = "values"

    def predict(self, X: Any) -> FloatArray:
        return self.predictions[:, 0]


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The same for classes, in sorted order. It records which form was asked for."""

    def __init__(self, predictions: FloatArray, labels: Any) -> None:
        self.predictions, self.labels = predictions, labels
        self.classes_ = np.sort(labels)
        self.needs: Needs = "labels"

    def predict(self, X: Any) -> Any:
        return self.labels[self.predictions.argmax(axis=1)]

    def predict_proba(self, X: Any) -> FloatArray:
        self.needs = "probabilities"
        return self.predictions[:, self.labels.argsort()]

    @available_if(lambda self: len(self.labels) == 2)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> FloatArray:
        self.needs = "ranks"
        return self.predictions[:, self.labels.argsort()[1]]
