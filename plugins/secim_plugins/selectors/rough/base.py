"""What the rough-set selectors share: training rows as a table of symbols."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, PositiveInt, model_validator

import secim


class RoughSelector(secim.Discretising, secim.Selector):
    """A selector that cuts numbers into intervals, and keeps columns that discern the classes."""

    takes_weights = "counts"

    missing: Literal["value", "any"] = Field(
        "value", description="A missing cell is a value of its own, or matches any value."
    )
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
        """Choose a reduct of these rows."""

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selection = self.reduce(data)
        if selection.columns or selection.reason or data.constant.all():
            return selection
        if self.discretise in (None, "mdl") and not self.exact_columns(data, data.X).all():
            return selection.if_empty(
                'MDL found no cut that helps to tell the classes apart. Try discretise = "quantile"'
            )
        return selection.if_empty("none is needed to tell the classes apart as well as all do")

    def discernibility(self, data: secim.TrainingData, **limits: Any) -> secim.Discernibility:
        """The training rows, ready for questions."""
        options = {"missing": self.missing, "preserve": self.preserve, **limits}
        return self.decision_table(data, self.target_bins, **options)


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
    neighbourhood: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Cut nothing: numbers match within this share of their column's range.",
    )

    @model_validator(mode="before")
    @classmethod
    def _leave_neighbours_uncut(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or given.get("neighbourhood") is None:
            return given
        if given.get("discretise") not in (None, "exact"):
            raise ValueError("give neighbourhood or discretise, not both")
        return {**given, "discretise": "exact"}

    def discernibility(self, data: secim.TrainingData, **limits: Any) -> secim.Discernibility:
        return super().discernibility(data, neighbourhood=self.neighbourhood, **limits)


def unless_interrupted(answer: secim.Reducts) -> secim.Reducts:
    """Pass Ctrl-C on: what was found until then is no selection to keep."""
    if answer.stopped == "interrupt":
        raise KeyboardInterrupt
    return answer
