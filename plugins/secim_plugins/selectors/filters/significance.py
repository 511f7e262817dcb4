"""The base of the filters whose scores have p-values."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np
from pydantic import Field

import secim


class SignificanceFilter(secim.Filter):
    """A filter that can also cut by false discovery rate (Benjamini and Hochberg, 1995)."""

    needs_numbers = False

    fdr: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Keep significant columns, of which about this share may be there by chance. "
        "It takes the rows to be independent.",
    )

    @abstractmethod
    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        """One p-value for each column, given what `score` made of them."""

    def passing(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.BoolArray | None:
        passing = super().passing(data, scores)
        if self.fdr is None:
            return passing
        p_values, tested = self.p_values(data, scores), ~data.constant
        ordered = np.sort(p_values[tested])
        within = ordered * len(ordered) <= self.fdr * np.arange(1, len(ordered) + 1)
        significant: secim.BoolArray = tested & (p_values <= ordered[within].max(initial=-1))
        return significant if passing is None else significant & passing
