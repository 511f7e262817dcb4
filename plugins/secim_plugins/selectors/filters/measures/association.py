"""The share of variance that links each column to a target: the basis of most classic tests."""

from __future__ import annotations

from functools import cached_property, reduce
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

    def __init__(
        self, data: secim.TrainingData, y: NDArray[Any] | None = None, *, ranked: bool = False
    ) -> None:
        """By default `y` is the target. With `ranked`, it and the columns are replaced by ranks."""
        self.data, self.y, self.ranked = data, data.y if y is None else y, ranked
        self.groups = None if self.y.dtype.kind == "f" else RowGroups.of(self.y)
        self.degrees = 1 if self.groups is None else max(len(self.groups.sizes) - 1, 1)
        self.residual_degrees = max(data.row_info.total_weight - 1 - self.degrees, 0)

    def shares(self) -> secim.FloatArray:
        """Each column's squared correlation with a number, or correlation ratio with classes.

        A categorical column gets the share at which a numeric one would have its p-value, so that
        many levels are no advantage.
        """
        data = self.data
        shares, categorical = np.zeros(len(data.columns)), data.categorical
        if self.ranked:
            numeric = np.flatnonzero(~categorical)
            for part, block in blocks(data.X, numeric):
                shares[numeric[part]] = self.numeric_shares(ranks(block, data.weights).T)
        elif not categorical.all():
            shares = self.numeric_shares(data.X)
        if categorical.any():
            shares[categorical] = self.dependence(categorical_codes(data)).as_numeric_shares()
        return np.minimum(shares, MAX_SHARE)

    def numeric_shares(self, X: secim.FloatArray) -> secim.FloatArray:
        """The shares of columns that are all taken for numbers."""
        if self.groups is None:
            moments = Moments.of(X, None, self.data.weights, self._standardised)
            return divide_or_zero(moments.products**2, moments.scatter[0])
        moments = Moments.of(X, self.groups, self.data.weights)
        between = moments.between() if len(self.groups.sizes) > 1 else 0.0
        return divide_or_zero(between, between + moments.scatter.sum(axis=0))

    def dependence(self, codes: Codes) -> Dependence:
        """A contingency test of each column, or an analysis of the target's variance by level."""
        if (weights := self.data.weights) is not None:
            # What chance gives depends on the rows that there are, however much each counts.
            plain = Association(self.data.with_weights(None), self.y, ranked=self.ranked)
            traces, effect = self._traces(codes, weights), self.data.row_info.design_effect
            return plain.dependence(codes)._replace(traces=traces, design_effect=effect)
        if self.groups is not None:
            return cross_tabulate(codes, self.groups)
        n_rows, values, (cells, starts) = len(self.y), self._standardised, _cells(codes)
        sizes = np.bincount(cells)
        levels, inverses = np.add.reduceat([sizes > 0, divide_or_zero(1.0, sizes)], starts, axis=1)
        columns, target = Dependence.margin(n_rows, levels, inverses), Margin(1, (values**4).sum())
        return Dependence(n_rows, self._traces(codes, np.ones(n_rows)), columns, target)

    def _traces(self, codes: Codes, weights: secim.FloatArray) -> secim.FloatArray:
        """Pillai's trace of each column: what its levels explain of `y`, or of each class."""
        cells, starts = _cells(codes)

        def by_level(values: secim.FloatArray) -> secim.FloatArray:
            return np.asarray(np.bincount(cells, np.tile(values, len(starts))))

        if self.groups is None:
            squares = by_level(weights * self._standardised) ** 2
        else:
            members = (
                weights * (self.groups.labels == each) for each in range(len(self.groups.sizes))
            )
            squares = reduce(np.add, (by_level(each) ** 2 / each.sum() for each in members))
        traces = np.add.reduceat(divide_or_zero(squares, by_level(weights)), starts)
        return np.asarray((traces - (self.groups is not None)).clip(0))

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

    def p_values(self, numeric: secim.FloatArray) -> secim.FloatArray:
        """The p-values of the `numeric` columns, with one test of each whole categorical column."""
        if (data := self.data).categorical.any():
            numeric[data.categorical] = self.dependence(categorical_codes(data)).p_values()
        return numeric

    @cached_property
    def _standardised(self) -> secim.FloatArray:
        """The target with mean 0 and length 1."""
        block, weights = np.array([self.y]), self.data.weights
        block = ranks(block, weights) if self.ranked else block
        scaled = secim.Scaler.fit_transform(block.T, weights=weights)[1]
        return np.asarray(scaled[0] / np.sqrt(self.data.row_info.total_weight))


def _cells(codes: Codes) -> tuple[secim.IntArray, secim.IntArray]:
    """A number for each cell, by its column and level; and the first number of each column."""
    starts = codes.limits.cumsum() - codes.limits
    return (codes.values + starts[:, None]).ravel(), starts


def categorical_codes(data: secim.TrainingData) -> Codes:
    """The codes of the categorical columns alone."""
    categorical = data.categorical
    X = data.X if categorical.all() else data.X.T[categorical].T
    return Codes.of(X, data.levels[categorical])
