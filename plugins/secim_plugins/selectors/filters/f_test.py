"""The F test."""

from __future__ import annotations

import secim
from secim_plugins.selectors.filters.measures.association import Target
from secim_plugins.selectors.filters.significance import SignificanceFilter


class FTest(SignificanceFilter):
    """Rank columns by F: of an analysis of variance for classes, of a straight line for a number.

    It is the quickest test, and sees only shifts of the mean. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "f-test"

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        target = Target(data.y)
        return target.f_ratios(target.shares(data))

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        target = Target(data.y)
        return target.p_values(data, target.f_tails(scores))
