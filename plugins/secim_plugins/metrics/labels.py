"""Metrics of predicted labels. Each is a function of three counts for each class."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np

import secim
from secim_plugins.metrics.base import BINARY, BatchMetric, Weights


class Counts(NamedTuple):
    """Rows, or their weight, of shape (sets, classes). `actual` is the same for each set."""

    right: Any
    predicted: Any
    actual: Any

    @property
    def precisions(self) -> secim.FloatArray:
        return _share(self.right, self.predicted)

    @property
    def recalls(self) -> secim.FloatArray:
        return _share(self.right, self.actual)

    @property
    def f1_scores(self) -> secim.FloatArray:
        return _share(2 * self.right, self.predicted + self.actual)

    @property
    def excess(self) -> Any:
        """The rows that are right beyond chance, times the number of rows."""
        return self.right.sum(axis=1) * self.actual.sum() - self.predicted @ self.actual

    def weighted(self, scores: secim.FloatArray) -> secim.FloatArray:
        return np.asarray(np.average(scores, axis=1, weights=self.actual))


class _OfCounts(BatchMetric):
    @abstractmethod
    def of(self, counts: Counts) -> secim.FloatArray: ...

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        n_sets, _, n_classes = predictions.shape
        actual = np.bincount(y, weights, n_classes)
        if weights is None:
            counts = np.zeros((2, n_sets, n_classes), dtype=np.int64)
            _count_outcomes(np.array(y), np.require(predictions, np.float64, ["C", "W"]), counts)
            return self.of(Counts(counts[0], counts[1], actual))
        labels = predictions.argmax(axis=2)
        right = np.array([np.bincount(y, weights * (each == y), n_classes) for each in labels])
        predicted = np.array([np.bincount(each, weights, n_classes) for each in labels])
        return self.of(Counts(right, predicted, actual))


class Accuracy(_OfCounts):
    """The share of rows whose class is predicted rightly."""

    name = "accuracy"

    def of(self, counts: Counts) -> secim.FloatArray:
        return _share(counts.right.sum(axis=1), counts.actual.sum())


class F1Micro(Accuracy):
    """The same as accuracy."""

    name = "f1_micro"


class RecallWeighted(Accuracy):
    """The same as accuracy."""

    name = "recall_weighted"


class ZeroOneLoss(Accuracy):
    """The share of rows whose class is predicted wrongly."""

    name = "zero_one_loss"
    greater_is_better = False

    def of(self, counts: Counts) -> secim.FloatArray:
        return 1 - super().of(counts)


class BalancedAccuracy(_OfCounts):
    """The mean of the classes' recalls."""

    name = "balanced_accuracy"
    averages_over = "classes"

    def of(self, counts: Counts) -> secim.FloatArray:
        return np.asarray(counts.recalls.mean(axis=1))


class RecallMacro(BalancedAccuracy):
    """The same as balanced_accuracy."""

    name = "recall_macro"


class GMean(_OfCounts):
    """The geometric mean of the classes' recalls (Kubat and Matwin, 1997)."""

    name = "g_mean"
    averages_over = "classes"
    rewards_guessing = True

    def of(self, counts: Counts) -> secim.FloatArray:
        return np.asarray((counts.recalls ** (1 / len(counts.actual))).prod(axis=1))


class _OfPositives(_OfCounts):
    tasks = BINARY
    averages_over = "positives"
    rewards_guessing = True


class Recall(_OfPositives):
    """The share of the positive rows that are found."""

    name = "recall"

    def of(self, counts: Counts) -> secim.FloatArray:
        return counts.recalls[:, 1]


class Precision(_OfPositives):
    """The share of the rows predicted to be positive that are."""

    name = "precision"

    def of(self, counts: Counts) -> secim.FloatArray:
        return counts.precisions[:, 1]


class F1(_OfPositives):
    """The harmonic mean of precision and recall."""

    name = "f1"

    def of(self, counts: Counts) -> secim.FloatArray:
        return counts.f1_scores[:, 1]


class Jaccard(_OfPositives):
    """The rows rightly predicted to be positive, over those that are or are predicted to be."""

    name = "jaccard"

    def of(self, counts: Counts) -> secim.FloatArray:
        return _share(counts.right, counts.predicted + counts.actual - counts.right)[:, 1]


class PrecisionMacro(_OfCounts):
    """The mean of the classes' precisions."""

    name = "precision_macro"
    averages_over = "classes"
    rewards_guessing = True

    def of(self, counts: Counts) -> secim.FloatArray:
        return np.asarray(counts.precisions.mean(axis=1))


class F1Macro(PrecisionMacro):
    """The mean of the classes' F1 scores."""

    name = "f1_macro"

    def of(self, counts: Counts) -> secim.FloatArray:
        return np.asarray(counts.f1_scores.mean(axis=1))


class PrecisionWeighted(_OfCounts):
    """The mean of the classes' precisions, weighted by their rows."""

    name = "precision_weighted"
    rewards_guessing = True

    def of(self, counts: Counts) -> secim.FloatArray:
        return counts.weighted(counts.precisions)


class F1Weighted(PrecisionWeighted):
    """The mean of the classes' F1 scores, weighted by their rows."""

    name = "f1_weighted"

    def of(self, counts: Counts) -> secim.FloatArray:
        return counts.weighted(counts.f1_scores)


class Matthews(_OfCounts):
    """Matthews' correlation between the predicted and the true classes."""

    name = "matthews_corrcoef"
    averages_over = "classes"
    bounds = (-1.0, 1.0)

    def of(self, counts: Counts) -> secim.FloatArray:
        predicted, actual = (
            each.sum(axis=-1) ** 2.0 - (each**2).sum(axis=-1)
            for each in (counts.predicted, counts.actual)
        )
        return _share(counts.excess, np.sqrt(predicted * actual))


class CohenKappa(Matthews):
    """Cohen's (1960) kappa: the share of the errors of chance that are avoided."""

    name = "cohen_kappa"

    def of(self, counts: Counts) -> secim.FloatArray:
        return _share(counts.excess, counts.actual.sum() ** 2 - counts.predicted @ counts.actual)


def _share(part: Any, whole: Any) -> secim.FloatArray:
    return np.asarray(part / np.where(whole == 0, 1, whole))


@secim.kernel
def _count_outcomes(
    y: secim.IntArray, predictions: secim.FloatArray, counts: secim.IntArray
) -> None:
    n_sets, n_rows, n_classes = predictions.shape
    for each in range(n_sets):
        if n_classes == 2:  # Sums held in registers vectorise; counts in memory do not.
            scores, seconds, hits, actual = predictions[each].reshape(2 * n_rows), 0, 0, 0
            for row in range(n_rows):
                second = scores[2 * row + 1] > scores[2 * row]
                seconds, hits, actual = seconds + second, hits + (second & y[row]), actual + y[row]
            counts[0, each, 0], counts[0, each, 1] = n_rows - seconds - actual + hits, hits
            counts[1, each, 0], counts[1, each, 1] = n_rows - seconds, seconds
            continue
        for row in range(n_rows):
            label, highest = 0, predictions[each, row, 0]
            for other in range(1, n_classes):
                score = predictions[each, row, other]
                label = other if score > highest else label
                highest = max(score, highest)
            counts[0, each, label] += label == y[row]
            counts[1, each, label] += 1
