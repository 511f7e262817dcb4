"""The mean and scatter of every column in every group, in one pass over the table."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

import secim
from secim_plugins.selectors.filters.measures.columns import RowGroups, Rows

_SAFE_SQUARES = 1e-200, 1e200


class Moments(NamedTuple):
    """Sums are taken from a value of the group itself, so a large offset costs no precision."""

    sizes: secim.FloatArray
    """Shape (groups, 1): the number of rows, or their weight."""
    means: secim.FloatArray
    """Shape (groups, columns): the mean less the first value of the first group."""
    scatter: secim.FloatArray
    """Shape (groups, columns): the sum of squared deviations from the mean."""
    products: secim.FloatArray
    """The sum of each column's products with the factors."""
    units: secim.FloatArray
    """What each column was divided by: 1, unless its squares would overflow or vanish."""

    @classmethod
    def of(
        cls,
        X: secim.FloatArray,
        groups: RowGroups | None = None,
        weights: secim.FloatArray | None = None,
        factors: secim.FloatArray | None = None,
    ) -> Moments:
        """Measure X, by default as one group. Any `factors` have the mean 0 in each group."""
        groups = groups or RowGroups.of(np.zeros(len(X)))
        weights = np.ones(len(X)) if weights is None else np.array(weights)
        factors = np.zeros(len(X)) if factors is None else factors
        with np.errstate(all="ignore"):
            moments = cls._measured(X, groups, weights, factors)
            size = (moments.scatter + moments.means**2).sum(axis=0)
        suspects = np.flatnonzero(~((size > _SAFE_SQUARES[0]) & (size < _SAFE_SQUARES[1])))
        if len(extreme := suspects[(X[:, suspects] != X[0, suspects]).any(axis=0)]):
            moments.units[extreme] = np.abs(X[:, extreme]).max(axis=0)
            again = cls._measured(X[:, extreme] / moments.units[extreme], groups, weights, factors)
            moments.means[:, extreme], moments.scatter[:, extreme] = again.means, again.scatter
            moments.products[extreme] = again.products
        return moments

    @classmethod
    def _measured(
        cls,
        X: secim.FloatArray,
        groups: RowGroups,
        weights: secim.FloatArray,
        factors: secim.FloatArray,
    ) -> Moments:
        origins = np.ascontiguousarray(X[groups.rows[groups.edges[:-1]]])
        X = X.view()
        X.flags.writeable = False  # Or the kernel would be compiled again for writeable arrays.
        sums, squares, products = _sums(X, groups.labels, origins, weights, factors)
        sizes = np.asarray(np.bincount(groups.labels, weights), np.float64)[:, None]
        means = sums / sizes
        sums *= means
        squares -= sums
        means[1:] += origins[1:] - origins[0]
        return cls(sizes, means, squares.clip(0, out=squares), products, np.ones(len(products)))

    def between(self) -> secim.FloatArray:
        """The part of each column's scatter that lies between the groups."""
        overall = (self.sizes * self.means).sum(axis=0) / self.sizes.sum()
        return np.asarray((self.sizes * (self.means - overall) ** 2).sum(axis=0))


def divide_or_zero(top: Any, bottom: Any) -> secim.FloatArray:
    """Divide, with 0 wherever the divisor is not positive."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


@secim.kernel
def _sums(
    X: secim.FloatArray,
    labels: Rows,
    origins: secim.FloatArray,
    weights: secim.FloatArray,
    factors: secim.FloatArray,
) -> tuple[secim.FloatArray, secim.FloatArray, secim.FloatArray]:
    """Of the values less their group's origin: sums and squares by group, and sums of products."""
    sums, squares, products = np.zeros(origins.shape), np.zeros(origins.shape), np.zeros(X.shape[1])
    for row in range(len(X)):
        group, weight, factor = labels[row], weights[row], factors[row]
        for column in range(X.shape[1]):
            value = X[row, column] - origins[group, column]
            weighted = weight * value
            sums[group, column] += weighted
            squares[group, column] += weighted * value
            products[column] += weighted * factor
    return sums, squares, products
