"""The decision tree and the random forest."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

import secim
from secim_plugins.models.weighted import WeightedModel


class Tree(WeightedModel):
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
    min_leaf: PositiveInt = Field(
        1,
        description="The fewest rows that a leaf may have. With weights, a row is a weight of 1, "
        "or the least weight if that is lower.",
    )
    cuts: int | None = Field(
        None,
        ge=2,
        description="Try only the cuts that divide a node's distinct values into this many equal "
        "parts; left out, every midpoint between two values is tried.",
    )

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        from secim_plugins.models.trees.builder import FittedTrees, TreeBuilder

        builder = TreeBuilder(self, data)
        return FittedTrees(builder.fit(), builder.scale)

    def subset_predictor(self, fold: secim.Fold) -> secim.SubsetPredictor:
        from secim_plugins.models.trees.builder import SubsetTrees, TreeBuilder

        values = np.array(fold.validation.X.T, order="C")
        return SubsetTrees(TreeBuilder(self, fold.data, fold.train_rows), values)

    def seeds(self, data: secim.TrainingData) -> NDArray[np.uint64]:
        """One for each tree to grow."""
        return np.zeros(1, np.uint64)

    def max_features(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        """How many columns a node searches, out of each of these numbers of them."""
        return n_columns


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

    def max_features(self, n_columns: secim.IntArray, task: secim.Task) -> secim.IntArray:
        if self.column_share is not None:
            wanted = (self.column_share * n_columns).round(9)
        else:
            wanted = n_columns / 3 if task is secim.Task.REGRESSION else np.sqrt(n_columns)
        return np.maximum(wanted.astype(np.int64), 1)
