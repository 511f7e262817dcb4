"""Metrics under scikit-learn's names, with their direction and their demands."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from secim.arrays import FloatArray
from secim.errors import InputError, listed, unknown
from secim.experiment import measures
from secim.table.kinds import Task

if TYPE_CHECKING:
    from secim.components import Model

Measure = Callable[[Any, FloatArray], FloatArray]


@dataclass(frozen=True)
class Metric:
    """A way to score predictions."""

    name: str
    measure: Measure
    tasks: frozenset[Task]
    needs: Literal["labels", "ranks", "probabilities", "values"]
    bounds: tuple[float, float] = (0.0, 1.0)
    needs_variety: bool = True
    """Whether it means something only on rows with every class, or with two different values."""
    greater_is_better: bool = True
    negated: bool = False

    @property
    def sign(self) -> int:
        """1 or -1: multiplied by it, a higher score is always the better one."""
        return 1 if self.greater_is_better else -1

    def score(self, y: Any, predictions: FloatArray) -> float:
        """Score what a `Predictor` gave, of shape (rows, classes or 1), against the truth."""
        return float(self.scores(y, predictions[np.newaxis])[0])

    def scores(self, y: Any, predictions: FloatArray) -> FloatArray:
        """Score several sets of predictions, of shape (sets, rows, classes or 1)."""
        values = self.measure(y, predictions)
        return -values if self.negated else values

    def is_defined(self, y: Any, n_classes: int) -> bool:
        """Whether rows with this truth can be scored."""
        return len(np.unique(y)) >= ((n_classes or 2) if self.needs_variety else 1)

    def check(self, task: Task, model: Model) -> None:
        """Raise `InputError` if this metric does not suit the target or the model."""
        if task not in self.tasks:
            suitable = listed(each.name for each in METRICS.values() if task in each.tasks)
            raise InputError(f"{self.name} cannot score {task.described}. Allowed: {suitable}")
        if self.needs == "probabilities" and not model.gives_probabilities:
            raise InputError(f"{self.name} needs probabilities, which model {model.name!r} lacks")


def metric_named(name: str) -> Metric:
    """Look a metric up."""
    if name not in METRICS:
        raise InputError(unknown("metric", name, METRICS))
    return METRICS[name]


def default_metric(task: Task) -> Metric:
    """Accuracy, or R² for regression."""
    return METRICS["r2" if task is Task.REGRESSION else "accuracy"]


def _loss(name: str, measure: Measure, tasks: frozenset[Task], **traits: Any) -> list[Metric]:
    """A loss, and the ``neg_`` score that scikit-learn makes of it."""
    traits = {"needs": "values", "bounds": (0.0, math.inf), **traits}
    loss = Metric(name, measure, tasks, needs_variety=False, greater_is_better=False, **traits)
    score = replace(
        loss,
        name="neg_" + name.replace("score_loss", "score"),
        bounds=(-loss.bounds[1], 0.0),
        greater_is_better=True,
        negated=True,
    )
    return [score, loss]


_TWO = frozenset({Task.BINARY})
_CLASSES = Task.classification()
_NUMBER = frozenset({Task.REGRESSION})

METRICS = {
    metric.name: metric
    for metric in [
        Metric("accuracy", measures.accuracy, _CLASSES, "labels", needs_variety=False),
        Metric("balanced_accuracy", measures.recall_macro, _CLASSES, "labels"),
        Metric("f1", measures.f1, _TWO, "labels"),
        Metric("f1_macro", measures.f1_macro, _CLASSES, "labels"),
        Metric("f1_weighted", measures.f1_weighted, _CLASSES, "labels", needs_variety=False),
        Metric("precision", measures.precision, _TWO, "labels"),
        Metric("precision_macro", measures.precision_macro, _CLASSES, "labels"),
        Metric("recall", measures.recall, _TWO, "labels"),
        Metric("recall_macro", measures.recall_macro, _CLASSES, "labels"),
        Metric("matthews_corrcoef", measures.matthews, _CLASSES, "labels", (-1.0, 1.0)),
        Metric("roc_auc", measures.roc_auc, _TWO, "ranks"),
        Metric("roc_auc_ovr", measures.roc_auc_ovr, _CLASSES, "probabilities"),
        Metric("average_precision", measures.average_precision, _TWO, "ranks"),
        _loss("zero_one_loss", measures.error_rate, _CLASSES, needs="labels", bounds=(0.0, 1.0))[1],
        *_loss("log_loss", measures.log_loss, _CLASSES, needs="probabilities"),
        *_loss("brier_score_loss", measures.brier, _TWO, needs="probabilities", bounds=(0.0, 1.0)),
        Metric("r2", measures.r2, _NUMBER, "values", (-math.inf, 1.0)),
        *_loss("mean_squared_error", measures.mean_squared_error, _NUMBER),
        *_loss("root_mean_squared_error", measures.root_mean_squared_error, _NUMBER),
        *_loss("mean_absolute_error", measures.mean_absolute_error, _NUMBER),
    ]
}
