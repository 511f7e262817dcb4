"""Metrics of a numeric target."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import Any

import numpy as np

import secim
from secim_plugins.metrics.base import BatchMetric, Loss, negated


class _OfErrors(BatchMetric):
    tasks = frozenset({secim.Task.REGRESSION})
    needs = "values"

    @abstractmethod
    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        """A score for each set, from errors of shape (sets, rows)."""

    def scores(self, y: Any, predictions: secim.FloatArray) -> secim.FloatArray:
        return np.asarray(self.of(predictions[:, :, 0] - y, y))


class _Error(_OfErrors, Loss):
    error_power = 1


class R2(_OfErrors):
    """R²: one less the mean squared error over the target's variance."""

    name = "r2"
    averages_over = "spread"
    bounds = (-math.inf, 1.0)

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return 1 - _mean_squares(errors) / y.var()


class ExplainedVariance(R2):
    """One less the errors' variance over the target's."""

    name = "explained_variance"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return 1 - errors.var(axis=1) / y.var()


class MeanSquaredError(_Error):
    """The mean of the squared errors."""

    name = "mean_squared_error"
    error_power = 2

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return _mean_squares(errors)


class RootMeanSquaredError(_Error):
    """The root of the mean squared error."""

    name = "root_mean_squared_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return np.sqrt(_mean_squares(errors))


class MeanAbsoluteError(_Error):
    """The mean of the absolute errors."""

    name = "mean_absolute_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return np.abs(errors).mean(axis=1)


class MedianAbsoluteError(_Error):
    """The median of the absolute errors."""

    name = "median_absolute_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return np.median(np.abs(errors), axis=1)


class RelativeError(_Error):
    """The mean of the absolute errors, each as a share of its true value."""

    name = "mean_absolute_percentage_error"

    def of(self, errors: secim.FloatArray, y: secim.FloatArray) -> Any:
        return (np.abs(errors) / np.abs(y).clip(np.finfo(np.float64).eps)).mean(axis=1)


NegMeanSquaredError = negated(MeanSquaredError, "neg_mean_squared_error")
NegRootMeanSquaredError = negated(RootMeanSquaredError, "neg_root_mean_squared_error")
NegMeanAbsoluteError = negated(MeanAbsoluteError, "neg_mean_absolute_error")
NegMedianAbsoluteError = negated(MedianAbsoluteError, "neg_median_absolute_error")
NegRelativeError = negated(RelativeError, "neg_mean_absolute_percentage_error")


def _mean_squares(errors: secim.FloatArray) -> Any:
    return np.einsum("ij,ij->i", errors, errors) / errors.shape[1]
