"""The target as a matrix, and class scores in the form that the metric needs."""

from __future__ import annotations

from functools import reduce

import numpy as np

import secim

_GRID = 2.0**32
"""Class scores are rounded to multiples of one over this."""


def target_matrix(data: secim.TrainingData) -> secim.FloatArray:
    """Shape (rows, classes) with a one for each row's class, or the values as (rows, 1)."""
    if not data.n_classes:
        return np.array(data.y[:, np.newaxis], dtype=np.float64)
    return np.array(data.y[:, np.newaxis] == np.arange(data.n_classes), dtype=np.float64)


def class_averaging(data: secim.TrainingData) -> secim.FloatArray:
    """Shape (rows, classes): a product with it gives each class's mean, or 0 if it has no rows."""
    weights = 1 if data.weights is None else data.weights
    return np.asarray(target_matrix(data) * (weights / data.class_sizes[data.y])[:, np.newaxis])


def class_log_priors(counts: secim.FloatArray) -> secim.FloatArray:
    """The log of each class's share of the rows; minus infinity for a class with none."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(counts / counts.sum()))


@secim.kernel(inner=True)
def store_scores(scores: secim.FloatArray, output: int, predictions: secim.FloatArray) -> None:
    """Write one output of (rows, outputs). Class scores are rounded, so that equal ones tie."""
    if predictions.shape[1] == 1:
        for row in range(len(scores)):
            predictions[row, 0] = scores[row]
    else:
        for row in range(len(scores)):
            predictions[row, output] = np.rint(scores[row] * _GRID) / _GRID


def from_logits(logits: secim.FloatArray, needs: str) -> secim.FloatArray:
    """Turn logits into probabilities, in place.

    Ranks get the log odds instead, as probabilities near 1 would round to a tie.
    """
    if needs == "ranks":
        logits[..., 1] -= logits[..., 0]
        logits[..., 0] = -logits[..., 1]
    else:
        # Class by class, because NumPy is slow to reduce a short last axis.
        by_class = np.moveaxis(logits, -1, 0)
        by_class -= reduce(np.maximum, by_class)
        np.exp(logits, out=logits)
        by_class /= reduce(np.add, by_class)
    return logits
