"""The rank-sum test."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.association import Target
from secim_plugins.selectors.filters.measures.dependence import log_tail
from secim_plugins.selectors.filters.significance import SignificanceFilter


class MannWhitney(SignificanceFilter):
    """Rank columns by how far their ranks differ between classes, which outliers cannot sway.

    The score is Kruskal and Wallis's H, corrected for ties. For two classes that is the square of
    Mann and Whitney's z. A categorical column is tested whole, by chi-squared, and scores as a
    numeric column of that significance would.
    """

    name = "mann-whitney"
    tasks = secim.Task.classification()

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return (len(data.y) - 1) * Target(data.y, ranked=True).shares(data)

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        target = Target(data.y)
        return target.p_values(data, np.exp(log_tail(scores, target.degrees)))
