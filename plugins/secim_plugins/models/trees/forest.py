"""The random forest."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from pydantic import Field, PositiveInt

import secim

from .tree import Tree


class Forest(Tree):
    """A random forest: the mean of many trees, each grown on a bootstrap sample of the rows.

    A node searches a random few of the columns, and more only while none of them gains. A tie goes
    to the column drawn first, so that importances do not favour early columns. A row that was drawn
    twice counts twice towards `min_leaf`.

    Breiman, Random Forests, Machine Learning 45, 2001.
    """

    name = "forest"

    trees: PositiveInt = Field(100, description="How many trees to grow.")
    column_share: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of the columns that a node searches; left out, the square root of "
        "their number, or a third of them in regression.",
    )

    def samples(
        self, n_rows: int, data: secim.TrainingData
    ) -> Iterator[tuple[secim.IntArray, int]]:
        rng = data.rng()
        for seed in rng.integers(1 << 63, size=self.trees).tolist():
            yield np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows), seed

    def tries(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        if self.column_share is not None:
            wanted = self.column_share * n_columns
        else:
            wanted = n_columns / 3 if task is secim.Task.REGRESSION else np.sqrt(n_columns)
        return np.maximum(wanted.astype(np.int64), 1)
