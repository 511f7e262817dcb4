"""The filters whose scores are in a column's own units."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.columns import RowGroups
from secim_plugins.selectors.filters.measures.moments import Moments


class Variance(secim.Filter):
    """Rank columns by their variance, without looking at the target.

    It is in the column's own units, so it is best used with min_score, to drop columns that hardly
    vary. A categorical column scores as the 0/1 indicator of its commonest level.
    """

    name = "variance"
    takes_weights = True
    needs_numbers = False

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        moments, total = Moments.of(data.X, weights=data.weights), data.row_info.total_weight
        with np.errstate(over="ignore"):
            variances = moments.scatter[0] / total * moments.units**2
        for position in np.flatnonzero(data.categorical):
            commonest = (
                np.bincount(data.X[:, position].astype(np.int64), data.weights).max() / total
            )
            variances[position] = commonest * (1 - commonest)
        return np.asarray(variances)


class MeanGap(secim.Filter):
    """Rank columns by the absolute difference between the means of the two classes.

    It is in the column's own units, so it suits columns on one scale. Otherwise use t-test.
    """

    name = "mean-gap"
    takes_weights = True
    tasks = frozenset({secim.Task.BINARY})

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        moments = Moments.of(data.X, RowGroups.of(data.y), data.weights)
        with np.errstate(over="ignore"):
            return np.asarray(np.abs(moments.means[-1] - moments.means[0]) * moments.units)
