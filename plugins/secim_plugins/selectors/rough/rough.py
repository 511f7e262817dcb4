"""What the rough-set selectors share: training rows as a table of symbols."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from pydantic import Field, PositiveInt

import secim

if TYPE_CHECKING:
    from secim.reducts import Answer

Answered = TypeVar("Answered", bound="Answer")


class RoughSelector(secim.Selector):
    """A selector that cuts numbers into intervals, and keeps columns that discern the classes."""

    discretise: Literal["mdl", "quantile", "width"] = Field(
        "mdl", description="How to cut a numeric column that has more than `bins` values."
    )
    bins: int = Field(5, ge=2, description="How many intervals `quantile` and `width` make.")
    target_bins: int = Field(
        3, ge=2, description="A numeric target is cut into this many classes of equal size."
    )
    preserve: Literal["pairs", "decision", "positive"] = Field(
        "pairs",
        description="What to keep where identical rows conflict: every discernible pair, the "
        "generalised decision or the positive region.",
    )

    @abstractmethod
    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        """Choose among the columns of `table`."""

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selection = self.reduce(data)
        if selection.columns or selection.reason or data.constant.all():
            return selection
        if self.discretise == "mdl" and not data.categorical.all():
            return selection.if_empty(
                'MDL found no cut that helps to tell the classes apart. Try discretise = "quantile"'
            )
        return selection.if_empty("none is needed to tell the classes apart as well as all do")

    def table(self, data: secim.TrainingData, **means: Any) -> secim.Discernibility:
        """The training rows, ready for questions. Tasks run side by side, so it has one thread."""
        from secim.reducts import DecisionTable

        classes = data.y
        if not data.n_classes:
            classes = secim.discretise(data.y[:, None], None, "quantile", self.target_bins)[:, 0]
        codes = secim.discretise(data.X, classes, self.discretise, self.bins, data.categorical)
        # MDL would merge the few values of a column that matters only together with others.
        for column in np.flatnonzero(~data.categorical & self._seems_few_valued(data.X)):
            values, exact = np.unique(data.X[:, column], return_inverse=True)
            if len(values) <= self.bins:
                codes[:, column] = exact
        table = DecisionTable.of(
            data.columns, codes.T, classes.astype(np.int32), self.preserve, "y", data.rows
        )
        return secim.Discernibility(table, jobs=1, **means)

    def _seems_few_valued(self, X: secim.FloatArray) -> secim.BoolArray:
        first_rows = np.sort(X[: 4 * self.bins], axis=0)
        return np.asarray(np.count_nonzero(np.diff(first_rows, axis=0), axis=0) < self.bins)


class SearchingSelector(RoughSelector):
    """A rough-set selector that asks a solver."""

    solver: secim.ReductSolver = Field(
        "bitset", validate_default=True, description="The solver that finds the reducts."
    )
    budget: PositiveInt = Field(500, description="Choose among at most this many reducts.")
    effort: PositiveInt = Field(
        20,
        description="Steps of work that a search may take, each about a tenth of a second. The "
        "result does not depend on the machine.",
    )


def finished(answer: Answered) -> Answered:
    """Pass Ctrl-C on: what was found until then is no selection to keep."""
    if answer.stopped == "interrupt":
        raise KeyboardInterrupt
    return answer
