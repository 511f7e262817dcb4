"""What the rough-set selectors and models share: training rows as a decision table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, Field

from secim.arrays import BoolArray, FloatArray
from secim.data.discretise import discretise
from secim.data.kinds import Kind
from secim.errors import join_names
from secim.notes import note
from secim.reducts.options import Cutting

if TYPE_CHECKING:
    from secim.api.training import TrainingData
    from secim.reducts.api import Discernibility

_FEW_VALUES, _FEW_CODES = 5, 10
_PRECHECK_ROWS = 32


class Discretising(BaseModel, defer_build=True):
    """A base, beside `Selector` or `Model`, for a component that cuts numbers into intervals."""

    discretise: Cutting | None = Field(
        None,
        description="How to cut numbers and dates, as in `secim reducts`. By default MDL cuts "
        f"them, except columns of up to {_FEW_VALUES} values or up to {_FEW_CODES} whole numbers.",
    )
    bins: int = Field(5, ge=2, description="How many intervals `quantile` and `width` make.")

    def decision_table(
        self, data: TrainingData, n_classes: int = 3, **options: Any
    ) -> Discernibility:
        """The training rows, ready for questions. Jobs run side by side, so it has one thread.

        A numeric target is cut into `n_classes` of equal size. The `options` are those of
        `Discernibility`.
        """
        from secim.reducts.api import Discernibility

        classes = data.y
        if not data.n_classes:
            classes = discretise(data.y[:, None], None, "quantile", n_classes)[:, 0]
        X = data.X if data.missing is None else np.where(data.missing, np.nan, data.X)
        exact = self.exact_columns(data, X)
        if self.discretise != "exact" and (cut := data.names(np.flatnonzero(~exact).tolist())):
            note(
                f"cut into intervals by {self.discretise or 'mdl'}: {join_names(map(repr, cut), 8)}"
            )
        return Discernibility(
            dict(zip(data.columns, X.T, strict=True)),
            classes,
            discretise=self.discretise or "mdl",
            categorical=data.names(np.flatnonzero(exact).tolist()),
            jobs=1,
            bins=self.bins,
            **options,
        )

    def exact_columns(self, data: TrainingData, X: FloatArray) -> BoolArray:
        """Which columns are not cut."""
        exact = data.categorical | [kind is Kind.BOOLEAN for kind in data.kinds]
        if self.discretise is not None:
            return exact
        # MDL would merge the few values of a column that matters only together with others.
        unsure = np.flatnonzero(~exact & _has_few_values(X[:_PRECHECK_ROWS]))
        exact[unsure] = _has_few_values(X[:, unsure])
        return exact


def _has_few_values(X: FloatArray) -> BoolArray:
    ordered = np.sort(X, axis=0)
    n_values = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_whole = ~(np.floor(ordered) < ordered).any(axis=0)
    return np.asarray(n_values <= np.where(is_whole, _FEW_CODES, _FEW_VALUES))
