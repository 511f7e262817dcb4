"""What the rough-set selectors share: training rows as a table of symbols."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

import secim

_FEW_VALUES, _FEW_CODES = 5, 10
_PRECHECK_ROWS = 32


class RoughSelector(secim.Selector):
    """A selector that cuts numbers into intervals, and keeps columns that discern the classes."""

    takes_weights = "counts"

    discretise: Literal["exact", "mdl", "quantile", "width"] | None = Field(
        None,
        description="How to cut numbers and dates, as in `secim reducts`. By default MDL cuts "
        f"them, except columns of up to {_FEW_VALUES} values or up to {_FEW_CODES} whole numbers.",
    )
    missing: Literal["value", "any"] = Field(
        "value", description="A missing cell is a value of its own, or matches any value."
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
        """Choose a reduct of these rows."""

    def select(self, data: secim.TrainingData) -> secim.Selection:
        selection = self.reduce(data)
        if selection.columns or selection.reason or data.constant.all():
            return selection
        if self.discretise in (None, "mdl") and not self._exact_columns(data, data.X).all():
            return selection.if_empty(
                'MDL found no cut that helps to tell the classes apart. Try discretise = "quantile"'
            )
        return selection.if_empty("none is needed to tell the classes apart as well as all do")

    def discernibility(self, data: secim.TrainingData, **limits: Any) -> secim.Discernibility:
        """The training rows, ready for questions. Jobs run side by side, so it has one thread."""
        classes = data.y
        if not data.n_classes:
            classes = secim.discretise(data.y[:, None], None, "quantile", self.target_bins)[:, 0]
        X = data.X if data.missing is None else np.where(data.missing, np.nan, data.X)
        exact = self._exact_columns(data, X)
        if self.discretise != "exact" and (cut := data.names(np.flatnonzero(~exact).tolist())):
            names = secim.join_names(map(repr, cut), 8)
            secim.note(f"cut into intervals by {self.discretise or 'mdl'}: {names}")
        return secim.Discernibility(
            dict(zip(data.columns, X.T, strict=True)),
            classes,
            discretise=self.discretise or "mdl",
            categorical=data.names(np.flatnonzero(exact).tolist()),
            jobs=1,
            bins=self.bins,
            missing=self.missing,
            preserve=self.preserve,
            **limits,
        )

    def _exact_columns(self, data: secim.TrainingData, X: secim.FloatArray) -> secim.BoolArray:
        """Which columns are not cut."""
        exact = data.categorical | [kind is secim.Kind.BOOLEAN for kind in data.kinds]
        if self.discretise is not None:
            return exact
        # MDL would merge the few values of a column that matters only together with others.
        unsure = np.flatnonzero(~exact & _has_few_values(X[:_PRECHECK_ROWS]))
        exact[unsure] = _has_few_values(X[:, unsure])
        return exact


def _has_few_values(X: secim.FloatArray) -> secim.BoolArray:
    ordered = np.sort(X, axis=0)
    n_values = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_whole = ~(np.floor(ordered) < ordered).any(axis=0)
    return np.asarray(n_values <= np.where(is_whole, _FEW_CODES, _FEW_VALUES))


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


def unless_interrupted(answer: secim.Reducts) -> secim.Reducts:
    """Pass Ctrl-C on: what was found until then is no selection to keep."""
    if answer.stopped == "interrupt":
        raise KeyboardInterrupt
    return answer
