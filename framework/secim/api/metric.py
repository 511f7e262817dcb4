"""Metrics under scikit-learn's names, with their direction and their demands."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from secim.api import metric_functions as measures
from secim.arrays import FloatArray, rounded
from secim.data.kinds import Task, TaskName
from secim.errors import InputError, join_names, unknown_name_message

if TYPE_CHECKING:
    from secim.api.component import Model

Measure = Callable[[Any, FloatArray], FloatArray]


@dataclass(frozen=True)
class Metric:
    """A way to score predictions."""

    name: str
    measure: Measure
    tasks: frozenset[Task]
    needs: Literal["labels", "ranks", "probabilities", "values"]
    averages_over: Literal["rows", "classes", "positives", "pairs", "spread"] = "rows"
    """What it averages over, which decides where it is defined and how noisy it is."""
    bounds: tuple[float, float] = (0.0, 1.0)
    greater_is_better: bool = True
    negated: bool = False
    rewards_guessing: bool = False
    """Whether blind guesses can outscore the majority class, which never finds the others."""
    error_power: int = 0
    """1 for an absolute or a root error, 2 for a squared one, and 0 if its scale is fixed."""

    @property
    def sign(self) -> int:
        """1 or -1: multiplied by it, a higher score is always the better one."""
        return 1 if self.greater_is_better else -1

    @property
    def needs_variety(self) -> bool:
        """Whether it means something only on rows with every class, or two different values."""
        return self.averages_over != "rows"

    @property
    def perfect(self) -> float:
        """The score of predictions that are all right."""
        return self.bounds[self.greater_is_better]

    def by_chance(self, y: Any, predictions: FloatArray) -> float:
        """What these same predictions score, on average, when they are dealt to rows at random."""
        rng = np.random.default_rng(0)
        deals = [rng.permutation(len(y)) for _ in range(np.clip(100_000 // len(y), 4, 50))]
        return float(self.scores(y, predictions[np.array(deals)]).mean())

    def trials(self, y: Any) -> float:
        """The number of yes-or-no trials whose share of successes is as noisy as this score."""
        if self.averages_over in ("rows", "spread"):
            return len(y)
        sizes = np.unique(y, return_counts=True)[1]
        if self.averages_over == "positives":
            return float(sizes[-1])
        as_balanced = float(len(sizes) ** 2 / (1 / sizes).sum())
        # A chance AUC has variance (1/n0 + 1/n1) / 12; a chance balanced accuracy, that over 16.
        return as_balanced * 3 / 4 if self.averages_over == "pairs" else as_balanced

    def score(self, y: Any, predictions: FloatArray) -> float:
        """Score what a `Predictor` gave, of shape (rows, classes or 1), against the truth."""
        return float(self.scores(y, predictions[np.newaxis])[0])

    def scores(self, y: Any, predictions: FloatArray) -> FloatArray:
        """Score several sets of predictions, of shape (sets, rows, classes or 1)."""
        values = self.measure(y, predictions)
        return -values if self.negated else values

    def signed_score(self, scores: ArrayLike) -> FloatArray:
        """Scores in a form to compare: higher is better, and rounding errors break no tie."""
        return self.sign * rounded(scores)

    def is_defined(self, y: Any, n_classes: int) -> bool:
        """Whether rows with this truth can be scored."""
        return len(np.unique(y)) >= (n_classes or 2) if self.needs_variety else len(y) > 0

    def check(self, task: Task, model: Model) -> None:
        """Raise `InputError` if this metric does not suit the target or the model."""
        if task not in self.tasks:
            suitable = join_names(each.name for each in METRICS.values() if task in each.tasks)
            raise InputError(
                f"metric: {self.name} cannot score {task.described}. Allowed: {suitable}. "
                'If the target is misjudged, set task = "classification" or "regression"'
            )
        if self.needs == "probabilities" and not model.gives_probabilities:
            raise InputError(f"metric: {self.name} needs probabilities; {model.name!r} gives none")


def metric_named(name: str) -> Metric:
    """Look a metric up."""
    if name not in METRICS:
        raise InputError(unknown_name_message("metric", name, METRICS))
    return METRICS[name]


def task_of_metric(name: str | None) -> TaskName | None:
    """What a target is taken to be by someone who asks for this metric."""
    if name is None:
        return None
    return "regression" if Task.REGRESSION in metric_named(name).tasks else "classification"


def default_metric(task: Task) -> Metric:
    """Accuracy, or R² for regression."""
    return METRICS["r2" if task is Task.REGRESSION else "accuracy"]


def _loss(name: str, measure: Measure, tasks: frozenset[Task], **traits: Any) -> list[Metric]:
    """A loss, and the ``neg_`` score that scikit-learn makes of it."""
    traits = {"needs": "values", "bounds": (0.0, math.inf), **traits}
    loss = Metric(name, measure, tasks, greater_is_better=False, **traits)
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
_UP_TO_ONE = (-math.inf, 1.0)
_guessable = partial(Metric, rewards_guessing=True)

METRICS = {
    metric.name: metric
    for metric in [
        Metric("accuracy", measures.accuracy, _CLASSES, "labels"),
        Metric("balanced_accuracy", measures.recall_macro, _CLASSES, "labels", "classes"),
        _guessable("f1", measures.f1, _TWO, "labels", "positives"),
        _guessable("f1_macro", measures.f1_macro, _CLASSES, "labels", "classes"),
        Metric("f1_micro", measures.accuracy, _CLASSES, "labels"),
        _guessable("f1_weighted", measures.f1_weighted, _CLASSES, "labels"),
        _guessable("precision", measures.precision, _TWO, "labels", "positives"),
        _guessable("precision_macro", measures.precision_macro, _CLASSES, "labels", "classes"),
        _guessable("precision_weighted", measures.precision_weighted, _CLASSES, "labels"),
        _guessable("recall", measures.recall, _TWO, "labels", "positives"),
        Metric("recall_macro", measures.recall_macro, _CLASSES, "labels", "classes"),
        Metric("recall_weighted", measures.accuracy, _CLASSES, "labels"),
        _guessable("jaccard", measures.jaccard, _TWO, "labels", "positives"),
        Metric("matthews_corrcoef", measures.matthews, _CLASSES, "labels", "classes", (-1.0, 1.0)),
        Metric("roc_auc", measures.roc_auc, _TWO, "ranks", "pairs"),
        Metric("roc_auc_ovr", measures.roc_auc_ovr, _CLASSES, "probabilities", "pairs"),
        _guessable("average_precision", measures.average_precision, _TWO, "ranks", "positives"),
        _loss("zero_one_loss", measures.error_rate, _CLASSES, needs="labels", bounds=(0.0, 1.0))[1],
        *_loss("log_loss", measures.log_loss, _CLASSES, needs="probabilities"),
        *_loss("brier_score_loss", measures.brier, _TWO, needs="probabilities", bounds=(0.0, 1.0)),
        Metric("r2", measures.r2, _NUMBER, "values", "spread", _UP_TO_ONE),
        Metric("explained_variance", measures.explained, _NUMBER, "values", "spread", _UP_TO_ONE),
        *_loss("mean_squared_error", measures.mean_squared_error, _NUMBER, error_power=2),
        *_loss("root_mean_squared_error", measures.root_mean_squared_error, _NUMBER, error_power=1),
        *_loss("mean_absolute_error", measures.mean_absolute_error, _NUMBER, error_power=1),
        *_loss("median_absolute_error", measures.median_absolute_error, _NUMBER, error_power=1),
        *_loss(
            "mean_absolute_percentage_error", measures.mean_relative_error, _NUMBER, error_power=1
        ),
    ]
}
