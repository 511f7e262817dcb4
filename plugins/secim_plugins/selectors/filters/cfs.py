"""Correlation-based feature selection."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.filters.uncertainty import Redundancy, UncertaintyFilter

_LEAST_GAIN = 1e-10


class Cfs(UncertaintyFilter):
    """Find a subset whose columns go with the target but not with one another.

    It searches forward for the best merit of Hall (1999), and so decides how many columns to keep.
    Numbers are cut by MDL. The scores, and min_score, are each column's symmetric uncertainty with
    the target: 0 at the level of chance and 1 for a copy.
    """

    name = "cfs"

    patience: PositiveInt = Field(5, description="Stop after this many additions without a gain.")

    def search(
        self, relevance: secim.FloatArray, redundancy: Redundancy, candidates: secim.IntArray
    ) -> list[int]:
        chosen: list[int] = []
        with_chosen, within_chosen = np.zeros(len(relevance)), 0.0
        best_size, best_merit = 0, 0.0
        while len(candidates) and len(chosen) < min(best_size + self.patience, self.k or np.inf):
            spreads = len(chosen) + 1 + 2 * (within_chosen + with_chosen[candidates])
            merits = (relevance[chosen].sum() + relevance[candidates]) / np.sqrt(spreads)
            added = candidates[secim.ranking(merits, 1)[0]]
            chosen.append(added)
            if merits.max() > best_merit + _LEAST_GAIN:
                best_size, best_merit = len(chosen), merits.max()
            within_chosen += with_chosen[added]
            shared = redundancy(added, candidates)
            with_chosen[candidates] += shared
            # The merit can rise by counting a strong column twice, so copies are struck out.
            candidates = candidates[(shared < 1) & (candidates != added)]
        return chosen[:best_size]
