"""What the linear models share once they have their weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import secim
from secim_plugins.models.classic.outputs import from_logits, store_scores
from secim_plugins.models.classic.scaling import Scaling
from secim_plugins.models.classic.vectors import add_multiple


@dataclass(frozen=True, eq=False)
class LinearPredictor(secim.Predictor):
    """Scores that are linear in the standardised columns."""

    scaling: Scaling
    weights: secim.FloatArray
    """Shape (outputs, columns)."""
    intercepts: secim.FloatArray
    needs: str | None = None
    """If the scores are logits, what the metric needs of them."""

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        columns, weights = self.scaling.apply(X), np.ascontiguousarray(self.weights)
        scores = np.empty((len(X), len(weights)))
        linear_scores(columns, np.arange(len(columns)), weights, self.intercepts, scores)
        return scores if self.needs is None else from_logits(scores, self.needs)

    def importances(self) -> secim.FloatArray:
        """The size of each column's coefficients, for a change of one standard deviation."""
        weights = np.diff(self.weights, axis=0) if len(self.weights) == 2 else self.weights
        sizes = np.hypot.reduce(np.abs(weights), axis=0)
        return np.asarray(sizes * (self.scaling.spreads * self.scaling.factors))

    def importances_add_up(self) -> bool:
        return False


@secim.kernel(fastmath={"contract"})
def linear_scores(
    columns: secim.FloatArray,
    members: secim.IntArray,
    weights: secim.FloatArray,
    intercepts: secim.FloatArray,
    predictions: secim.FloatArray,
) -> None:
    """Fill (rows, outputs) from some columns. Unlike BLAS, this gives equal rows equal scores."""
    scores = np.empty(len(predictions))
    for output in range(len(intercepts)):
        scores[:] = intercepts[output]
        for place in range(len(members)):
            add_multiple(scores, weights[output, place], columns[members[place]])
        store_scores(scores, output, predictions)
