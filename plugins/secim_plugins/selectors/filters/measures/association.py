"""The share of variance that links each column to a target: the basis of most classic tests."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.selectors.filters.measures.bins import Codes
from secim_plugins.selectors.filters.measures.chi2_tail import Dependence, Margin
from secim_plugins.selectors.filters.measures.columns import RowGroups, blocks, ranks
from secim_plugins.selectors.filters.measures.contingency import cross_tabulate
from secim_plugins.selectors.filters.measures.moments import Moments, divide_or_zero

MAX_SHARE = 1 - 1e-12
"""The highest share. Rounding cannot order the columns that reach it, and their F is finite."""


class Association:
    """Measures columns against one variable: classes (integers) or numbers (floats)."""

    def __init__(self, y: NDArray[Any], ranked: bool = False) -> None:
        """With `ranked`, numbers in the columns and in `y` are replaced by their ranks."""
        self.y, self.ranked = y, ranked
        self.groups = None if y.dtype.kind == "f" else RowGroups.of(y)
        self.degrees = 1 if self.groups is None else max(len(self.groups.sizes) - 1, 1)
        self.residual_degrees = max(len(y) - 1 - self.degrees, 0)

    def shares(self, data: secim.TrainingData) -> secim.FloatArray:
        """Each column's squared correlation with a number, or correlation ratio with classes.

        A categorical column gets the share at which a numeric one would have its p-value, so that
        many levels are no advantage.
        """
        shares, categorical = np.zeros(len(data.columns)), data.categorical
        if self.ranked:
            numeric = np.flatnonzero(~categorical)
            for part, block in blocks(data.X, numeric):
                shares[numeric[part]] = self.numeric_shares(ranks(block).T)
        elif not categorical.all():
            shares = self.numeric_shares(data.X)
        if categorical.any():
            shares[categorical] = self.dependence(categorical_codes(data)).as_numeric_shares()
        return np.minimum(shares, MAX_SHARE)

    def numeric_shares(self, X: secim.FloatArray) -> secim.FloatArray:
        """The shares of columns that are all taken for numbers."""
        if self.groups is None:
            moments = Moments.of(X, weights=self._standardised)
            return divide_or_zero(moments.products**2, moments.scatter[0])
        moments = Moments.of(X, self.groups)
        between = moments.between() if len(self.groups.sizes) > 1 else 0.0
        return divide_or_zero(between, between + moments.scatter.sum(axis=0))

    def dependence(self, codes: Codes) -> Dependence:
        """A contingency test of each column, or an analysis of the target's variance by level."""
        if self.groups is not None:
            return cross_tabulate(codes, self.groups)
        n_rows, values = len(self.y), self._standardised
        starts = codes.limits.cumsum() - codes.limits
        cells = (codes.values + starts[:, None]).ravel()
        sizes, sums = np.bincount(cells), np.bincount(cells, np.tile(values, len(starts)))
        inverse = divide_or_zero(1.0, sizes)
        by_level = [sums**2 * inverse, sizes > 0, inverse]
        traces, levels, inverse_sizes = np.add.reduceat(by_level, starts, axis=1)
        columns = Dependence.margin(n_rows, levels, inverse_sizes)
        return Dependence(n_rows, traces, columns, Margin(1, (values**2) @ (values**2)))

    def f_ratios(self, shares: secim.FloatArray) -> secim.FloatArray:
        """The F statistic that goes with each share."""
        return shares / (1 - shares) * (self.residual_degrees / self.degrees)

    def f_tails(self, ratios: secim.FloatArray) -> secim.FloatArray:
        """The p-value of each F statistic."""
        from scipy.special import fdtrc

        return np.asarray(fdtrc(self.degrees, max(self.residual_degrees, 1), ratios))

    def critical_f(self, p_value: float) -> float:
        """The F statistic that has this p-value."""
        from scipy.special import fdtri

        return float(fdtri(self.degrees, max(self.residual_degrees, 1), 1 - p_value))

    def p_values(self, data: secim.TrainingData, numeric: secim.FloatArray) -> secim.FloatArray:
        """The p-values of the `numeric` columns, with one test of each whole categorical column."""
        if data.categorical.any():
            numeric[data.categorical] = self.dependence(categorical_codes(data)).p_values()
        return numeric

    @cached_property
    def _standardised(self) -> secim.FloatArray:
        """The target with mean 0 and length 1."""
        block = np.array([self.y])
        scaled = secim.Scaler.fit_transform((ranks(block) if self.ranked else block).T)[1]
        return np.asarray(scaled[0] / np.sqrt(len(self.y)))


def categorical_codes(data: secim.TrainingData) -> Codes:
    """The codes of the categorical columns alone."""
    categorical = data.categorical
    X = data.X if categorical.all() else data.X.T[categorical].T
    return Codes.of(X, data.levels[categorical])
