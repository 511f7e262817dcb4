"""The contract of a metric: the component that scores predictions."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from secim.api.component import Component, Model
from secim.arrays import BoolArray, FloatArray, rounded
from secim.data.kinds import Task, TaskName
from secim.errors import InputError

if TYPE_CHECKING:
    from secim.data.metadata import Rows

Needs: TypeAlias = Literal["labels", "ranks", "probabilities", "values"]


class Metric(Component):
    """Scores predictions."""

    kind = "metric"

    tasks: ClassVar[frozenset[Task]] = Task.classification()
    """The kinds of target that it can score."""
    needs: ClassVar[Needs] = "labels"
    """What matters in the predictions: the highest class, the order of the rows, the class
    probabilities, or the values of a regression."""
    greater_is_better: ClassVar[bool] = True
    bounds: ClassVar[tuple[float, float]] = (0.0, 1.0)
    """Its lowest and highest value. The better one, a perfect score, is finite."""
    averages_over: ClassVar[Literal["rows", "classes", "positives", "pairs", "spread"]] = "rows"
    """This decides on which rows it is defined, and how noisy it is."""
    rewards_guessing: ClassVar[bool] = False
    """Whether blind guesses can outscore the majority class, which never finds the others."""
    error_power: ClassVar[int] = 0
    """1 for an absolute or a root error, 2 for a squared one, and 0 if its scale is fixed."""
    takes_weights: ClassVar[bool] = False
    """Whether `score` has a third parameter, which gets the rows' weights if there are any."""

    @classmethod
    def _adapted(cls, given: Any) -> Any:
        from secim.api.function_metric import FunctionMetric

        return FunctionMetric(function=given) if callable(given) else given

    def for_rows(self, rows: Rows) -> Metric:
        """The metric, once it has seen what it is to score. By default, itself."""
        return self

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

    def by_chance(self, rows: Rows, predictions: FloatArray) -> float:
        """What these same predictions score, on average, when they are dealt to rows at random."""
        rng, count = np.random.default_rng(0), np.clip(100_000 // len(rows), 4, 50)
        deals = np.array([rng.permutation(len(rows)) for _ in range(count)])
        return float(self.scores_on(rows, predictions[deals]).mean())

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

    @abstractmethod
    def score(self, y: Any, predictions: FloatArray) -> float:
        """Score predictions of shape (rows, classes or 1) against the true target `y`.

        With two classes, the second is the positive one.
        """

    def scores(self, y: Any, predictions: FloatArray, *weights: FloatArray) -> FloatArray:
        """Score several sets of predictions, of shape (sets, rows, classes or 1).

        A wrapper scores thousands of sets, so a faster way than one by one is worth having.
        """
        return np.array([self.score(y, each, *weights) for each in predictions], dtype=np.float64)

    def scores_on(
        self, rows: Rows, predictions: FloatArray, among: BoolArray | slice = slice(None)
    ) -> FloatArray:
        """`scores` of some rows, or those `among` them: with weights, in the target's own units."""
        y, predictions = map(rows.target.restored, (rows.y[among], predictions[:, among]))
        weights = () if rows.weights is None else (rows.weights[among],)
        return self.scores(y, predictions, *weights)

    def score_on(
        self, rows: Rows, predictions: FloatArray, among: BoolArray | slice = slice(None)
    ) -> float:
        """The same for one set of predictions, of shape (rows, classes or 1)."""
        return float(self.scores_on(rows, predictions[np.newaxis], among)[0])

    def signed_score(self, scores: ArrayLike) -> FloatArray:
        """Scores in a form to compare: higher is better, and rounding errors break no tie."""
        return self.sign * rounded(scores)

    def is_defined(self, y: Any, n_classes: int) -> bool:
        """Whether rows with this truth can be scored."""
        return len(np.unique(y)) >= (n_classes or 2) if self.needs_variety else len(y) > 0

    @property
    def implied_task(self) -> TaskName | None:
        """What a target is taken to be by someone who asks for this metric."""
        if Task.REGRESSION not in self.tasks:
            return "classification"
        return "regression" if len(self.tasks) == 1 else None

    def check(self, task: Task, model: Model) -> None:
        """Raise `InputError` if this metric does not suit the target or the model."""
        if task not in self.tasks:
            raise InputError(
                f"metric: {self.name} cannot score {task.described}. `secim plugins` lists the "
                'others. If the target is misjudged, set task = "classification" or "regression"'
            )
        if self.needs == "probabilities" and not model.gives_probabilities:
            raise InputError(f"metric: {self.name} needs probabilities; {model.title!r} gives none")
