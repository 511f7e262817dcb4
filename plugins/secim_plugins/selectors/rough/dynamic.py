"""Selection of the reduct that depends least on the sample."""

from __future__ import annotations

from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.rough.base import SearchingSelector, unless_interrupted


class DynamicReducts(SearchingSelector):
    """Keep the reduct that is also a reduct of the most subsamples of the training rows.

    A reduct that needs a column only for a few odd rows loses it in the subsamples that lack them
    (Bazan, Skowron and Synak, 1994). Ties go to the smaller reduct, then to the earlier columns.
    Where there are more reducts than the `budget`, the candidates are the shortest, and it says so.
    """

    name = "dynamic-reducts"

    samples: PositiveInt = Field(20, description="How many subsamples to draw.")
    fraction: float = Field(0.8, gt=0, le=1, description="The share of the rows in each.")

    def reduce(self, data: secim.TrainingData) -> secim.Selection:
        table = self.discernibility(data, solver=self.solver, effort=self.effort)
        sees_all = unless_interrupted(table.count(limit=self.budget)).complete
        found = table.dynamic(
            shortest=not sees_all,
            limit=self.budget,
            samples=self.samples,
            fraction=self.fraction,
            min_stability=0,
            seed=int(data.rng().integers(2**32)),
        )
        if not unless_interrupted(found):
            secim.note("dynamic-reducts ran out of effort, and keeps a greedy reduct instead")
            return secim.Selection(unless_interrupted(table.greedy())[0])
        if not (sees_all and found.complete):
            secim.note("dynamic-reducts did not try every reduct, within its budget and effort")
        return secim.Selection(found[0])
