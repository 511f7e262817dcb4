"""The arithmetic of the metrics, for many sets of predictions at once.

Each function takes the truth, of shape (rows,), and predictions, of shape (sets, rows, classes or
1), and gives one value for each set. With two classes, the second is the positive one. A wrapper
scores thousands of subsets, and scikit-learn's own functions would cost more than the fits.
"""

from typing import Any

import numpy as np

from secim.arrays import FloatArray, IntArray
from secim.kernels.jit import kernel


@kernel
def _count_outcomes(y: IntArray, predictions: FloatArray, counts: IntArray) -> None:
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


def _outcomes(y: IntArray, predictions: FloatArray) -> tuple[IntArray, IntArray, IntArray]:
    """For each class, the rows that were rightly predicted, predicted, and truly in it."""
    counts = np.zeros((2, len(predictions), predictions.shape[2]), dtype=np.int64)
    _count_outcomes(np.array(y), np.require(predictions, np.float64, ["C", "W"]), counts)
    return counts[0], counts[1], np.bincount(y, minlength=predictions.shape[2])


def _share(part: Any, whole: Any) -> FloatArray:
    return np.asarray(part / np.where(whole == 0, 1, whole))


def _precisions(y: IntArray, predictions: FloatArray) -> FloatArray:
    right, predicted, _ = _outcomes(y, predictions)
    return _share(right, predicted)


def _recalls(y: IntArray, predictions: FloatArray) -> FloatArray:
    right, _, actual = _outcomes(y, predictions)
    return _share(right, actual)


def _f1_scores(y: IntArray, predictions: FloatArray) -> FloatArray:
    right, predicted, actual = _outcomes(y, predictions)
    return _share(2 * right, predicted + actual)


def _row_means(values: Any) -> FloatArray:
    return np.asarray(values.mean(axis=1))


def accuracy(y: IntArray, predictions: FloatArray) -> FloatArray:
    return np.asarray(_outcomes(y, predictions)[0].sum(axis=1) / len(y))


def error_rate(y: IntArray, predictions: FloatArray) -> FloatArray:
    return 1 - accuracy(y, predictions)


def precision(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _precisions(y, predictions)[:, 1]


def precision_macro(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means(_precisions(y, predictions))


def precision_weighted(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means(_precisions(y, predictions)[:, y])


def recall(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _recalls(y, predictions)[:, 1]


def recall_macro(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means(_recalls(y, predictions))


def f1(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _f1_scores(y, predictions)[:, 1]


def f1_macro(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means(_f1_scores(y, predictions))


def f1_weighted(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means(_f1_scores(y, predictions)[:, y])


def jaccard(y: IntArray, predictions: FloatArray) -> FloatArray:
    right, predicted, actual = _outcomes(y, predictions)
    return _share(right, predicted + actual - right)[:, 1]


def matthews(y: IntArray, predictions: FloatArray) -> FloatArray:
    right, predicted, actual = _outcomes(y, predictions)
    squared = float(len(y)) ** 2
    covariance = right.sum(axis=1) * len(y) - (predicted * actual).sum(axis=1)
    spreads = (squared - (predicted**2).sum(axis=1)) * (squared - (actual**2).sum())
    return _share(covariance, np.sqrt(spreads))


@kernel
def _sweep_thresholds(positive: Any, scores: FloatArray, order: IntArray) -> FloatArray:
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


def _areas(y: IntArray, predictions: FloatArray, positive: int) -> FloatArray:
    scores = np.array(predictions[:, :, positive], dtype=np.float64, order="C")
    return _sweep_thresholds(y == positive, scores, np.argsort(scores, axis=1))


def roc_auc(y: IntArray, predictions: FloatArray) -> FloatArray:
    return np.asarray(_areas(y, predictions, 1)[0])


def roc_auc_ovr(y: IntArray, predictions: FloatArray) -> FloatArray:
    classes = range(predictions.shape[2])
    return _row_means(np.column_stack([_areas(y, predictions, each)[0] for each in classes]))


def average_precision(y: IntArray, predictions: FloatArray) -> FloatArray:
    return np.asarray(_areas(y, predictions, 1)[1])


def log_loss(y: IntArray, predictions: FloatArray) -> FloatArray:
    tiny = np.finfo(np.float64).eps
    return -_row_means(np.log(predictions[:, np.arange(len(y)), y].clip(tiny, 1 - tiny)))


def brier(y: IntArray, predictions: FloatArray) -> FloatArray:
    return _row_means((predictions[:, :, 1] - y) ** 2)


def mean_squared_error(y: FloatArray, predictions: FloatArray) -> FloatArray:
    errors = predictions[:, :, 0] - y
    return np.asarray(np.einsum("ij,ij->i", errors, errors) / len(y))


def root_mean_squared_error(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return np.sqrt(mean_squared_error(y, predictions))


def mean_absolute_error(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return _row_means(np.abs(predictions[:, :, 0] - y))


def median_absolute_error(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return np.asarray(np.median(np.abs(predictions[:, :, 0] - y), axis=1))


def mean_relative_error(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return _row_means(np.abs(predictions[:, :, 0] - y) / np.abs(y).clip(np.finfo(np.float64).eps))


def explained(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return np.asarray(1 - (predictions[:, :, 0] - y).var(axis=1) / y.var())


def r2(y: FloatArray, predictions: FloatArray) -> FloatArray:
    return 1 - mean_squared_error(y, predictions) / float(y.var())
