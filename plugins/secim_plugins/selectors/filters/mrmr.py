"""Minimum redundancy, maximum relevance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import secim
from secim_plugins.selectors.filters.f_test import FTest
from secim_plugins.selectors.filters.measures.redundancy import Redundancy


class Mrmr(FTest):
    """Add columns one by one, by their F over their mean correlation with those already chosen.

    This is the quotient form of Ding and Peng (2005). A copy of a chosen column goes last. Levels
    are compared by the correlation ratio or Cramér's V. The scores, and min_score and fdr, are
    those of f-test.
    """

    name = "mrmr"

    def select(self, data: secim.TrainingData) -> secim.Selection:
        scores = self.score(data)
        return self.cut(data, scores, lambda candidates: _order(data, scores, candidates))


def _order(
    data: secim.TrainingData, scores: secim.FloatArray, candidates: secim.IntArray
) -> Iterator[int]:
    redundancy, relevance = Redundancy(data), np.full(len(scores), -1.0)
    relevance[candidates] = scores[candidates]
    for _ in candidates:
        best = redundancy.best(relevance)
        yield best
        relevance[best] = -1
        redundancy.add(best)
