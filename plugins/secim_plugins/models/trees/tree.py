"""The decision tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field, PositiveInt

import secim

Cuts: TypeAlias = Annotated[
    int | None,
    Field(
        ge=2,
        description="Try only the cuts that divide a node's distinct values into this many equal "
        "parts; left out, every midpoint between two values is tried.",
    ),
]


class Tree(secim.Model):
    """A decision tree (CART), which splits by Gini impurity, or by variance in regression.

    Each node takes the cut with the greatest gain. On a tie the earlier column wins, then the lower
    cut. A node is a leaf when no cut gains more than 1e-9 (in regression, that share of its
    variance). A column's importance is its share of the sum, over all splits, of gain times rows.

    Breiman, Friedman, Olshen and Stone, Classification and Regression Trees, 1984.
    """

    name = "tree"

    max_depth: PositiveInt | None = Field(
        None, description="The most splits from the root to a leaf; left out, there is no limit."
    )
    min_leaf: PositiveInt = Field(1, description="The fewest rows that a leaf may have.")
    cuts: Cuts = None

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        from .predictors import FittedTrees

        return FittedTrees(self, data)

    def subset_predictor(self, fold: secim.Fold) -> secim.SubsetPredictor:
        from .predictors import SubsetTrees

        return SubsetTrees(self, fold)

    def samples(
        self, n_rows: int, data: secim.TrainingData
    ) -> Iterator[tuple[secim.IntArray, int]]:
        """For each tree, how many times each row counts, and the seed of its column draws."""
        yield np.ones(n_rows, np.int64), 0

    def tries(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        """How many columns a node searches, out of each of these numbers of them."""
        return n_columns
