"""The spread of each column, whatever the target."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.moments import Moments


class Variance(secim.Filter):
    """Rank columns by their variance, without looking at the target.

    It is in the column's own units, so it is best used with min_score, to drop columns that hardly
    vary. A categorical column scores as the 0/1 indicator of its commonest level.
    """

    name = "variance"
    needs_numbers = False

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        moments = Moments.of(data.X)
        with np.errstate(over="ignore"):
            variances = moments.scatter[0] / len(data.X) * moments.units**2
        for position in np.flatnonzero(data.categorical):
            commonest = np.bincount(data.X[:, position].astype(np.int64)).max() / len(data.X)
            variances[position] = commonest * (1 - commonest)
        return np.asarray(variances)
