"""Metrics of class scores: of the order that they put the rows in, or of them as probabilities."""

from __future__ import annotations

from typing import Any

import numpy as np

import secim
from secim_plugins.metrics.base import BINARY, BatchMetric, Loss, Weights, mean, negated


class RocAuc(BatchMetric):
    """The area under the ROC curve: the chance that a positive row outscores a negative one."""

    name = "roc_auc"
    tasks = BINARY
    needs = "ranks"
    averages_over = "pairs"

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        return _areas(y, predictions, weights, 1)[0]


class RocAucOvr(BatchMetric):
    """The mean area under the ROC curve of each class against the rest."""

    name = "roc_auc_ovr"
    needs = "probabilities"
    averages_over = "pairs"

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        areas = [_areas(y, predictions, weights, each)[0] for each in range(predictions.shape[2])]
        return np.mean(areas, axis=0)


class AveragePrecision(BatchMetric):
    """The area under the precision-recall curve."""

    name = "average_precision"
    tasks = BINARY
    needs = "ranks"
    averages_over = "positives"
    rewards_guessing = True

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        return _areas(y, predictions, weights, 1)[1]


class LogLoss(Loss):
    """The mean of minus the logarithm of the true class's probability."""

    name = "log_loss"
    needs = "probabilities"

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        tiny = np.finfo(np.float64).eps
        true = predictions[:, np.arange(len(y)), y].clip(tiny, 1 - tiny)
        return -mean(np.log(true), weights)


class Brier(Loss):
    """The mean squared error of the positive class's probability."""

    name = "brier_score_loss"
    tasks = BINARY
    needs = "probabilities"
    bounds = (0.0, 1.0)

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        return mean((predictions[:, :, 1] - y) ** 2, weights)


NegLogLoss = negated(LogLoss, "neg_log_loss")
NegBrier = negated(Brier, "neg_brier_score")


def _areas(
    y: secim.IntArray, predictions: secim.FloatArray, weights: Weights, positive: int
) -> secim.FloatArray:
    scores = np.array(predictions[:, :, positive], dtype=np.float64, order="C")
    signed = np.where(y == positive, 1.0, -1.0) * (1 if weights is None else weights)
    return _sweep_thresholds(signed, scores, np.argsort(scores, axis=1))


@secim.kernel
def _sweep_thresholds(
    signed: secim.FloatArray, scores: secim.FloatArray, order: secim.IntArray
) -> secim.FloatArray:
    """Areas under the ROC and precision-recall curves; rows that tie enter together.

    `signed` is each row's weight, with a minus unless the row is positive.
    """
    n_sets, n_rows = scores.shape
    areas = np.zeros((2, n_sets))
    for each in range(n_sets):
        hits = misses = earlier_hits = earlier_misses = 0.0
        for rank in range(n_rows - 1, -1, -1):
            row = order[each, rank]
            hits += max(signed[row], 0.0)
            misses += max(-signed[row], 0.0)
            if rank == 0 or scores[each, order[each, rank - 1]] != scores[each, row]:
                areas[0, each] += (misses - earlier_misses) * (hits + earlier_hits) / 2
                areas[1, each] += (hits - earlier_hits) * hits / (hits + misses)
                earlier_hits, earlier_misses = hits, misses
        areas[0, each] /= hits * misses
        areas[1, each] /= hits
    return areas
