"""The difference between two class means."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.groups import RowGroups
from secim_plugins.selectors.filters.measures.moments import Moments


class MeanGap(secim.Filter):
    """Rank columns by the absolute difference between the means of the two classes.

    It is in the column's own units, so it suits columns on one scale. Otherwise use t-test.
    """

    name = "mean-gap"
    tasks = frozenset({secim.Task.BINARY})

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        moments = Moments.of(data.X, RowGroups.of(data.y))
        with np.errstate(over="ignore"):
            return np.asarray(np.abs(moments.means[-1] - moments.means[0]) * moments.units)
