"""Welch's t test."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.association import PERFECT, Target, categorical_codes
from secim_plugins.selectors.filters.measures.groups import Groups
from secim_plugins.selectors.filters.measures.moments import Moments, quotient
from secim_plugins.selectors.filters.significance import SignificanceFilter


class TTest(SignificanceFilter):
    """Rank columns by Welch's absolute t, which lets the two classes differ in variance.

    For Student's test, which pools the variances, use f-test. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "t-test"
    tasks = frozenset({secim.Task.BINARY})

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        target = Target(data.y)
        gaps, errors, _ = _compare(data)
        squared_errors = errors.sum(axis=0)
        # As shares of variance, a perfect column needs no special case, and nor do levels.
        shares = quotient(gaps**2, gaps**2 + squared_errors * target.spare_degrees)
        if data.categorical.any():
            dependence = target.dependence(categorical_codes(data))
            shares[data.categorical] = dependence.as_numeric_shares()
        return np.sqrt(target.f_ratios(np.minimum(shares, PERFECT)))

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        from scipy.special import stdtr

        _, errors, class_degrees = _compare(data)
        parts = quotient(errors, errors.sum(axis=0))
        degrees = quotient(1.0, (parts**2 / class_degrees).sum(axis=0)).clip(class_degrees.min())
        return Target(data.y).p_values(data, 2 * stdtr(degrees, -scores))


def _compare(data: secim.TrainingData) -> tuple[secim.FloatArray, secim.FloatArray, secim.IntArray]:
    """The gap between the means, and for each class the mean's squared error and its degrees."""
    moments = Moments.of(data.X, Groups.of(data.y))
    gaps, sizes, scatter = moments.means[-1] - moments.means[0], moments.sizes, moments.scatter
    if (sizes > 1).all():
        return gaps, scatter / (sizes * (sizes - 1)), sizes - 1
    # A class of one row has no variance of its own, which leaves only Student's test.
    degrees = (sizes - 1).sum(keepdims=True).clip(1)
    return gaps, scatter.sum(axis=0) / degrees * (1 / sizes).sum(), degrees
