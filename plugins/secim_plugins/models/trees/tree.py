"""The decision tree."""

from __future__ import annotations

from typing import Annotated, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray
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
    bootstrap: ClassVar[bool] = False

    max_depth: PositiveInt | None = Field(
        None, description="The most splits from the root to a leaf; left out, there is no limit."
    )
    min_leaf: PositiveInt = Field(1, description="The fewest rows that a leaf may have.")
    cuts: Cuts = None

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        from secim_plugins.models.trees.grower import Grower
        from secim_plugins.models.trees.predictors import FittedTrees

        grower = Grower(self, data)
        return FittedTrees(grower.keep(), grower.scale)

    def subset_predictor(self, fold: secim.Fold) -> secim.SubsetPredictor:
        from secim_plugins.models.trees.grower import Grower
        from secim_plugins.models.trees.predictors import SubsetTrees

        values = np.array(fold.validation.X.T, order="C")
        return SubsetTrees(Grower(self, fold.data, fold.train_rows), values)

    def seeds(self, data: secim.TrainingData) -> NDArray[np.uint64]:
        """One for each tree to grow."""
        return np.zeros(1, np.uint64)

    def tries(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        """How many columns a node searches, out of each of these numbers of them."""
        return n_columns
