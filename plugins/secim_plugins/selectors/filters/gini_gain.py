"""The gain of a column's best single cut."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.trees.tree import Cuts, Tree

_CELLS_PER_BATCH = 1 << 20


class GiniGain(secim.Filter):
    """Score each column by the Gini gain of its best single cut, as a tree's root would.

    In regression the score is the share of the target's variance that the cut explains.
    """

    name = "gini-gain"

    min_leaf: PositiveInt = Field(1, description="The fewest rows on each side of a cut.")
    cuts: Cuts = None

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        from secim_plugins.models.trees.grower import Grower

        stump = Tree(max_depth=1, min_leaf=self.min_leaf, cuts=self.cuts)
        positions, step = range(len(data.columns)), max(1, _CELLS_PER_BATCH // len(data.y))
        blocks = (data.keep(positions[start : start + step]) for start in positions[::step])
        gains = np.concatenate([Grower(stump, block).root_gains() for block in blocks])
        # Gains that differ only by rounding must tie.
        return gains.round(12)
