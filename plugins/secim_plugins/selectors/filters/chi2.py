"""Pearson's test of independence."""

from __future__ import annotations

import math

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.bins import BINS_HELP, BinCount, binned
from secim_plugins.selectors.filters.measures.contingency import cross_tabulate
from secim_plugins.selectors.filters.measures.dependence import Dependence
from secim_plugins.selectors.filters.measures.groups import Groups
from secim_plugins.selectors.filters.significance import SignificanceFilter


class Chi2(SignificanceFilter):
    """Rank columns by a chi-squared test of their contingency table with the target.

    It sees dependence of any shape. The score is −log10 of the p-value, so that columns with few
    and with many levels compare fairly: 3 means p = 0.001.
    """

    name = "chi2"

    bins: BinCount | None = Field(None, description=BINS_HELP.format(root="square"))

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return np.abs(self._dependence(data).log_p()) / math.log(10)

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        return self._dependence(data).p_values()

    def _dependence(self, data: secim.TrainingData) -> Dependence:
        codes, classes = binned(data, self.bins)
        return cross_tabulate(codes, Groups.of(classes))
