"""Joint mutual information."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.bins import BINS_HELP, BinCount, binned
from secim_plugins.selectors.filters.measures.information import MutualInformation


class Jmi(secim.Filter):
    """Add columns one by one, by what each tells about the target when paired with those chosen.

    It favours a column that complements the others over one that repeats them (Yang and Moody,
    1999). The scores, and min_score, are each column's own mutual information, less chance.
    """

    name = "jmi"
    needs_numbers = False

    bins: BinCount | None = Field(None, description=BINS_HELP.format(root="cube"))

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return self._information(data).mutual(np.arange(len(data.columns)))

    def select(self, data: secim.TrainingData) -> secim.Selection:
        information = self._information(data)
        scores = information.mutual(np.arange(len(data.columns)))
        return self.cut(data, scores, lambda candidates: _order(information, scores, candidates))

    def _information(self, data: secim.TrainingData) -> MutualInformation:
        return MutualInformation(*binned(data, self.bins, root=3))


def _order(
    information: MutualInformation, scores: secim.FloatArray, candidates: secim.IntArray
) -> Iterator[int]:
    merits, totals = scores, np.zeros(len(scores))
    while len(candidates):
        best = candidates[secim.ranking(merits[candidates], 1)[0]]
        yield best
        candidates = candidates[candidates != best]
        totals[candidates] += information.joint(candidates, partner=best)
        merits = totals
