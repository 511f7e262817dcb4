"""Selection by one fit's importances."""

from __future__ import annotations

from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.embedded.weighing import ImportanceSelector

_ROUNDING = 1e-12
_MAX_BY_DEFAULT = 20


class Importance(ImportanceSelector):
    """Keep the columns on which a model relies most.

    A column's score is its share of the total importance. With neither `k` nor `min_share`, it
    keeps the columns that have at least the mean share, up to 20. Ties keep table order.
    """

    name = "importance"

    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")
    min_share: float | None = Field(
        None, ge=0, le=1, description="Keep columns with at least this share of the total."
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        importances = self.importances(data, self.model or data.model)
        shares = importances / (importances.clip(0).sum() or 1)
        if self.k and self.min_share is None:
            return secim.Selection.ranked(self.k, data, shares)
        least, most = self.min_share, self.k
        if least is None:
            # In a wide table, nearly half of the noise is above the mean.
            least, most = 1 / len(shares), _MAX_BY_DEFAULT
        selection = secim.Selection.ranked(most, data, shares, shares.clip(0) >= least - _ROUNDING)
        return selection.if_empty(
            f"none has {least:.3g} of the importance, and the largest share is {shares.max():.3g}"
        )
