"""What the built-in metrics share."""

import math
from abc import abstractmethod
from typing import Any

import secim

BINARY = frozenset({secim.Task.BINARY})


class BatchMetric(secim.Metric):
    """A metric that scores many sets of predictions at once.

    In a wrapper, scikit-learn's own functions would cost more than the fits.
    """

    @abstractmethod
    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray: ...

    def score(self, y: Any, predictions: secim.FloatArray) -> float:
        return float(self.scores(y, predictions[None])[0])


class Loss(BatchMetric):
    """A metric that is 0 at best."""

    greater_is_better = False
    bounds = (0.0, math.inf)


def negated(loss: type[Loss], name: str) -> Any:
    """The score that scikit-learn makes of a loss. Its class is named Neg and the loss's name."""

    def scores(self: Loss, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        return -loss.scores(self, y, predictions)

    traits = {"name": name, "greater_is_better": True, "bounds": (-loss.bounds[1], 0.0)}
    about = {"__module__": loss.__module__, "__doc__": f"The negative of {loss.name}."}
    return type(f"Neg{loss.__name__}", (loss,), {**traits, **about, "scores": scores})
