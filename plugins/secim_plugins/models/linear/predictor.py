"""What the linear models share once they have their weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

import secim
from secim_plugins.models.linear.blas1 import axpy
from secim_plugins.models.outputs import from_logits, store_scores


@dataclass(frozen=True, eq=False)
class LinearPredictor(secim.Predictor):
    """Scores that are linear in the standardised columns."""

    scaler: secim.Scaler
    weights: secim.FloatArray
    """Shape (outputs, columns)."""
    intercepts: secim.FloatArray
    gives_logits: bool
    has_own_labels = False

    def predict(self, X: secim.FloatArray) -> secim.FloatArray:
        return self.predict_for(X, "probabilities")

    def predict_for(self, X: secim.FloatArray, needs: str) -> secim.FloatArray:
        columns, weights = self.scaler.transform(X), np.ascontiguousarray(self.weights)
        scores = np.empty((len(X), len(weights)))
        linear_scores(columns, np.arange(len(columns)), weights, self.intercepts, scores)
        return from_logits(scores, needs) if self.gives_logits else scores

    def importances(self) -> secim.FloatArray:
        """The size of each column's coefficients, for a change of one standard deviation."""
        weights = np.diff(self.weights, axis=0) if len(self.weights) == 2 else self.weights
        sizes = np.hypot.reduce(np.abs(weights), axis=0)
        return np.asarray(sizes * (self.scaler.deviations * self.scaler.factors))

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
            axpy(scores, weights[output, place], columns[members[place]])
        store_scores(scores, output, predictions)
