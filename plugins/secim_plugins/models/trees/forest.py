"""The random forest."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.trees.tree import Tree


class Forest(Tree):
    """A random forest: the mean of many trees, each grown on a bootstrap sample of the rows.

    A node searches a random few of the columns, and more only while none of them gains. A tie goes
    to the column drawn first, so that importances do not favour early columns. A row that was drawn
    twice counts twice towards `min_leaf`.

    Breiman, Random Forests, Machine Learning 45, 2001.
    """

    name = "forest"
    bootstrap = True

    trees: PositiveInt = Field(100, description="How many trees to grow.")
    column_share: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of the columns that a node searches; left out, the square root of "
        "their number, or a third of them in regression.",
    )

    def seeds(self, data: secim.TrainingData) -> NDArray[np.uint64]:
        return data.rng().integers(1 << 64, size=self.trees, dtype=np.uint64)

    def tries(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        if self.column_share is not None:
            wanted = (self.column_share * n_columns).round(9)
        else:
            wanted = n_columns / 3 if task is secim.Task.REGRESSION else np.sqrt(n_columns)
        return np.maximum(wanted.astype(np.int64), 1)
