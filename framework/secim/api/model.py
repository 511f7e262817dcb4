"""What a model gives back: a predictor, and perhaps a fast one for column subsets."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from secim.arrays import FloatArray

Subset: TypeAlias = tuple[int, ...]
"""Column positions, in the order in which a model is to get them."""


class Predictor(ABC):
    """A fitted model. It does not depend on the metric."""

    @abstractmethod
    def predict(self, X: FloatArray) -> FloatArray:
        """Predict for rows with the columns that it was fitted on.

        The result has shape (rows, classes): probabilities if the model gives them, or else scores
        that are highest for the predicted class (the lowest class on a tie). For regression it has
        shape (rows, 1).
        """

    def predict_for(self, X: FloatArray, needs: str) -> FloatArray:
        """Predict for a metric that `needs` "labels", "ranks", "probabilities" or "values".

        By default this is `predict`, and the shape is always the same. For labels, only which
        class scores highest matters; for ranks, only the order of the rows in each class's scores.
        """
        return self.predict(X)

    def importances(self) -> FloatArray | None:
        """How much the model relies on each column, none negative; None if it cannot say."""
        return None

    def importances_add_up(self) -> bool:
        """Whether a categorical column's importance is the sum of its indicators', as gains are.

        Sizes of coefficients add in squares. Their plain sum would put any noisy column with
        many levels first.
        """
        return True


class SubsetPredictor(ABC):
    """Predicts one fold's validation rows from subsets of its columns, without plain refitting."""

    @abstractmethod
    def predict(self, subsets: Sequence[Subset]) -> FloatArray:
        """What `Predictor.predict_for` would give for each subset, for the metric of the fold.

        The result has shape (subsets, rows, classes or 1).

        No subset is empty, and any mix of them may come. Most batches are one parent subset with
        a column appended or removed (or all the indicators of one), and the next batch's parent is
        usually in this batch. The result may not depend on what was asked before.
        """
