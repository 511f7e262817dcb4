"""Minimum redundancy, maximum relevance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.f_test import FTest
from secim_plugins.selectors.filters.measures.association import Target
from secim_plugins.selectors.filters.measures.redundancy import Redundancy

_ALPHA = 0.05


class Mrmr(FTest):
    """Add columns one by one, by their F, lowered by their correlation with those already chosen.

    By default F is multiplied by one less the largest absolute correlation, and the columns that
    are significant after Bonferroni's correction go first. A copy of a chosen column goes last.
    Levels are compared by the correlation ratio or Cramér's V. The scores, and min_score and fdr,
    are those of f-test.
    """

    name = "mrmr"

    form: Literal["product", "quotient"] = Field(
        "product",
        description="`quotient` divides F by the mean correlation (Ding and Peng, 2005). A chance "
        "correlation near zero can then put noise first.",
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        scores = self.score(data)
        return self.cut(data, scores, lambda candidates: self._order(data, scores, candidates))

    def _order(
        self, data: secim.TrainingData, scores: secim.FloatArray, candidates: secim.IntArray
    ) -> Iterator[int]:
        is_quotient = self.form == "quotient"
        level = _ALPHA / max(int((~data.constant).sum()), 1)
        critical = 0.0 if is_quotient else Target(data.y).critical_f(level)
        significant = scores[candidates] >= critical
        redundancy, copies = Redundancy(data, is_quotient), []
        for tier in (candidates[significant], candidates[~significant]):
            relevance = np.full(len(scores), np.nan)
            relevance[tier] = scores[tier]
            for _ in tier:
                best = redundancy.best(relevance)
                relevance[best] = np.nan
                if redundancy.is_copy(best):
                    copies.append(best)
                else:
                    yield best
                    redundancy.add(best)
        yield from copies
