"""Pearson's and Spearman's correlation."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.association import Target
from secim_plugins.selectors.filters.significance import SignificanceFilter


class Correlation(SignificanceFilter):
    """Rank columns by their absolute correlation with the target, from 0 to 1.

    With three or more classes this is the correlation ratio. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "correlation"

    method: Literal["pearson", "spearman"] = Field(
        "pearson", description="Correlate the values, or their ranks, which outliers cannot sway."
    )

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return np.sqrt(self._target(data).shares(data))

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        target = self._target(data)
        return target.p_values(data, target.f_tails(target.f_ratios(scores**2)))

    def _target(self, data: secim.TrainingData) -> Target:
        return Target(data.y, ranked=self.method == "spearman")
