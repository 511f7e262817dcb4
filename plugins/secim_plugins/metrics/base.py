"""What the built-in metrics share."""

import math
from abc import abstractmethod
from typing import Any, TypeAlias

import numpy as np

import secim

BINARY = frozenset({secim.Task.BINARY})
Weights: TypeAlias = "secim.FloatArray | None"


class BatchMetric(secim.Metric):
    """A metric that scores many sets of predictions at once.

    In a wrapper, scikit-learn's own functions would cost more than the fits.
    """

    takes_weights = True

    @abstractmethod
    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        """A score for each set of predictions."""

    def scores(self, y: Any, predictions: secim.FloatArray, *weights: secim.FloatArray) -> Any:
        return np.asarray(self.batch(y, predictions, weights[0] if weights else None))

    def score(self, y: Any, predictions: secim.FloatArray, *weights: secim.FloatArray) -> float:
        return float(self.scores(y, predictions[None], *weights)[0])


class Loss(BatchMetric):
    """A metric that is 0 at best."""

    greater_is_better = False
    bounds = (0.0, math.inf)


def negated(loss: type[Loss], name: str) -> Any:
    """The score that scikit-learn makes of a loss. Its class is named Neg and the loss's name."""

    def batch(self: Loss, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        return -loss.batch(self, y, predictions, weights)

    traits = {"name": name, "greater_is_better": True, "bounds": (-loss.bounds[1], 0.0)}
    about = {"__module__": loss.__module__, "__doc__": f"The negative of {loss.name}."}
    return type(f"Neg{loss.__name__}", (loss,), {**traits, **about, "batch": batch})


def mean(values: secim.FloatArray, weights: Weights) -> Any:
    """The mean along the last axis, which is that of the rows."""
    return values.mean(axis=-1) if weights is None else values @ (weights / weights.sum())
