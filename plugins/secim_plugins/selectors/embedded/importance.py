"""Selection by one fit's importances."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim

from .weighing import Weigher


class Importance(Weigher):
    """Keep the columns on which a model relies most.

    A column's score is its share of the total importance. With neither `k` nor `min_share`, it
    keeps the columns that have at least the mean share. Constant columns rank last, and ties keep
    table order.
    """

    name = "importance"

    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")
    min_share: float | None = Field(
        None, ge=0, le=1, description="Keep columns with at least this share of the total."
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        importances = self.importances(data)
        # Shares that differ only by rounding must tie.
        shares = (importances / (importances.clip(0).sum() or 1)).round(12)
        scores = np.where(data.constant, np.nan, shares)
        if self.k and self.min_share is None:
            return secim.Selection.top(self.k, data.columns, scores)
        least = round(1 / len(shares), 12) if self.min_share is None else self.min_share
        passing = np.flatnonzero(shares.clip(0) >= least).tolist()
        return secim.Selection.top(
            self.k and min(self.k, len(passing)), data.names(passing), scores[passing]
        )
