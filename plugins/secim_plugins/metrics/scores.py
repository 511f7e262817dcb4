"""Metrics of class scores: of the order that they put the rows in, or of them as probabilities."""

from __future__ import annotations

from typing import Any

import numpy as np

import secim
from secim_plugins.metrics.base import BINARY, BatchMetric, Loss, negated


class RocAuc(BatchMetric):
    """The area under the ROC curve: the chance that a positive row outscores a negative one."""

    name = "roc_auc"
    tasks = BINARY
    needs = "ranks"
    averages_over = "pairs"

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        return np.asarray(_areas(y, predictions, 1)[0])


class RocAucOvr(BatchMetric):
    """The mean area under the ROC curve of each class against the rest."""

    name = "roc_auc_ovr"
    needs = "probabilities"
    averages_over = "pairs"

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        areas = [_areas(y, predictions, each)[0] for each in range(predictions.shape[2])]
        return np.asarray(np.mean(areas, axis=0))


class AveragePrecision(BatchMetric):
    """The area under the precision-recall curve."""

    name = "average_precision"
    tasks = BINARY
    needs = "ranks"
    averages_over = "positives"
    rewards_guessing = True

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        return np.asarray(_areas(y, predictions, 1)[1])


class LogLoss(Loss):
    """The mean of minus the logarithm of the true class's probability."""

    name = "log_loss"
    needs = "probabilities"

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        tiny = np.finfo(np.float64).eps
        true = predictions[:, np.arange(len(y)), y].clip(tiny, 1 - tiny)
        return np.asarray(-np.log(true).mean(axis=1))


class Brier(Loss):
    """The mean squared error of the positive class's probability."""

    name = "brier_score_loss"
    tasks = BINARY
    needs = "probabilities"
    bounds = (0.0, 1.0)

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        return np.asarray(((predictions[:, :, 1] - y) ** 2).mean(axis=1))


NegLogLoss = negated(LogLoss, "neg_log_loss")
NegBrier = negated(Brier, "neg_brier_score")


def _areas(y: secim.IntArray, predictions: secim.FloatArray, positive: int) -> secim.FloatArray:
    scores = np.array(predictions[:, :, positive], dtype=np.float64, order="C")
    return _sweep_thresholds(y == positive, scores, np.argsort(scores, axis=1))


@secim.kernel
def _sweep_thresholds(
    positive: Any, scores: secim.FloatArray, order: secim.IntArray
) -> secim.FloatArray:
    """Areas under the ROC and precision-recall curves; rows that tie enter together."""
    n_sets, n_rows = scores.shape
    areas = np.zeros((2, n_sets))
    for each in range(n_sets):
        hits = misses = earlier_hits = earlier_misses = 0.0
        for rank in range(n_rows - 1, -1, -1):
            row = order[each, rank]
            hits += positive[row]
            misses += 1 - positive[row]
            if rank == 0 or scores[each, order[each, rank - 1]] != scores[each, row]:
                areas[0, each] += (misses - earlier_misses) * (hits + earlier_hits) / 2
                areas[1, each] += (hits - earlier_hits) * hits / (hits + misses)
                earlier_hits, earlier_misses = hits, misses
        areas[0, each] /= hits * misses
        areas[1, each] /= hits
    return areas
