"""The gap between two class means."""

from __future__ import annotations

import numpy as np

import secim


class MeanGap(secim.Filter):
    """Rank columns by the absolute difference between the means of the two classes.

    The gap is in the column's own units, so it suits columns on one scale. Otherwise use t-test.
    """

    name = "mean-gap"
    tasks = frozenset({secim.Task.BINARY})

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        first, second = data.X[data.y == 0], data.X[data.y == 1]
        if not (len(first) and len(second)):
            return np.zeros(len(data.columns))
        return np.asarray(np.abs(first.mean(axis=0) - second.mean(axis=0)))
