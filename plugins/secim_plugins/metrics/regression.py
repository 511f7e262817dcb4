"""Metrics of a numeric target."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import Any

import numpy as np

import secim
from secim_plugins.metrics.base import BatchMetric, Loss, Weights, mean, negated


class _OfErrors(BatchMetric):
    tasks = frozenset({secim.Task.REGRESSION})
    needs = "values"

    @abstractmethod
    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        """A score for each set, from errors of shape (sets, rows)."""

    def batch(self, y: Any, predictions: secim.FloatArray, weights: Weights) -> Any:
        return self.of(predictions[:, :, 0] - y, y, weights)


class _Error(_OfErrors, Loss):
    error_power = 1


class R2(_OfErrors):
    """R²: one less the mean squared error over the target's variance."""

    name = "r2"
    averages_over = "spread"
    bounds = (-math.inf, 1.0)

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return 1 - _mean_squares(errors, weights) / _variance(y, weights)


class ExplainedVariance(R2):
    """One less the errors' variance over the target's."""

    name = "explained_variance"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return 1 - _variance(errors, weights) / _variance(y, weights)


class MeanSquaredError(_Error):
    """The mean of the squared errors."""

    name = "mean_squared_error"
    error_power = 2

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return _mean_squares(errors, weights)


class RootMeanSquaredError(_Error):
    """The root of the mean squared error."""

    name = "root_mean_squared_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return np.sqrt(_mean_squares(errors, weights))


class MeanAbsoluteError(_Error):
    """The mean of the absolute errors."""

    name = "mean_absolute_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return mean(np.abs(errors), weights)


class MedianAbsoluteError(_Error):
    """The median of the absolute errors."""

    name = "median_absolute_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return secim.median(np.abs(errors), weights)


class RelativeError(_Error):
    """The mean of the absolute errors, each as a share of its true value."""

    name = "mean_absolute_percentage_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray, weights: Weights) -> Any:
        return mean(np.abs(errors) / np.abs(y).clip(np.finfo(np.float64).eps), weights)


NegMeanSquaredError = negated(MeanSquaredError, "neg_mean_squared_error")
NegRootMeanSquaredError = negated(RootMeanSquaredError, "neg_root_mean_squared_error")
NegMeanAbsoluteError = negated(MeanAbsoluteError, "neg_mean_absolute_error")
NegMedianAbsoluteError = negated(MedianAbsoluteError, "neg_median_absolute_error")
NegRelativeError = negated(RelativeError, "neg_mean_absolute_percentage_error")


def _mean_squares(errors: secim.FloatArray, weights: Weights) -> Any:
    if weights is None:
        return np.einsum("ij,ij->i", errors, errors) / errors.shape[1]
    return mean(np.square(errors), weights)


def _variance(values: secim.FloatArray, weights: Weights) -> Any:
    return mean(np.square(values - mean(values, weights)[..., np.newaxis]), weights)
