"""The chi-squared test of categorical columns against a target, far into its tail."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

import secim

_SMALLEST_TAIL = 1e-290
_TOLERATED_EXCESS = 1.05
_REFINEMENTS = 25


class Margin(NamedTuple):
    """What the distribution of the trace under shuffling needs to know of each variable."""

    degrees: Any
    """The number of levels less one, or 1 for a number."""
    leverage: Any
    """The sum of the rows' squared leverages."""


class Dependence(NamedTuple):
    """Pillai's trace of each column against a target.

    That is chi-squared over the number of rows for classes, and the share of a numeric target's
    variance that lies between the levels.
    """

    n_rows: int
    traces: secim.FloatArray
    columns: Margin
    target: Margin
    design_effect: float = 1.0
    """How many times larger unequal weights make a trace, by chance (Rao and Scott, 1981)."""

    @staticmethod
    def margin(n_rows: int, levels: Any, inverse_sizes: Any) -> Margin:
        """Describe a categorical variable. `inverse_sizes` is the sum of 1 / size over levels."""
        return Margin(levels - 1, inverse_sizes - (2 * levels - 1) / n_rows)

    def shares(self) -> secim.FloatArray:
        """Cramér's V, or the correlation ratio, squared."""
        most = np.minimum(self.columns.degrees, self.target.degrees)
        return np.asarray(self.traces / np.maximum(most, 1))

    def log_p(self) -> secim.FloatArray:
        """The natural logarithm of the usual chi-squared p-value."""
        return chi2_log_sf(*self._statistics())

    def p_values(self) -> secim.FloatArray:
        """The usual p-values, but widened where sparse cells would make them too small.

        There the chi-squared distribution is scaled to the statistic's exact variance over all
        shuffles of the target (Mardia, 1971).
        """
        statistics, degrees = self._statistics()
        excess = self.n_rows**2 * self.variance() / (2 * degrees)
        scale = np.where(excess > _TOLERATED_EXCESS, excess, 1.0)
        return np.exp(chi2_log_sf(statistics / scale, degrees / scale))

    def variance(self) -> secim.FloatArray:
        """The variance of each trace over all shuffles of the target."""
        n = float(self.n_rows)
        if n < 4:
            return np.zeros(len(self.traces))
        normal, kurtosis_term = 2 / ((n - 1) ** 2 * (n + 1) * (n - 2)), 1.0
        for degrees, leverage in (self.columns, self.target):
            normal *= degrees * (n - 1 - degrees)
            kurtosis_term *= n * (n + 1) * leverage - (n - 1) * degrees * (degrees + 2)
        return np.asarray(normal + kurtosis_term / ((n + 1) * n * (n - 1) * (n - 2) * (n - 3)))

    def as_numeric_shares(self) -> secim.FloatArray:
        """The share of variance that a numeric column must explain to get the same p-value."""
        from scipy.special import chdtri

        log_p, degrees = self.log_p(), max(self.target.degrees, 1)
        statistics = chdtri(degrees, np.exp(log_p).clip(_SMALLEST_TAIL))
        if (far := log_p < np.log(_SMALLEST_TAIL)).any():
            # Out here the logarithm of the tail falls by almost exactly a half for each unit.
            for _ in range(_REFINEMENTS):
                statistics[far] += 2 * (chi2_log_sf(statistics[far], degrees) - log_p[far])
        return np.asarray(statistics * self.design_effect / self.n_rows)

    def _statistics(self) -> tuple[secim.FloatArray, secim.FloatArray]:
        degrees = self.columns.degrees * self.target.degrees
        # With a level for each row, every target gives the same statistic: it is no evidence.
        testable = (degrees > 0) & (self.columns.degrees < self.n_rows - 1)
        statistics = self.n_rows / self.design_effect * self.traces
        return np.where(testable, statistics, 0.0), np.maximum(degrees, 1.0)


def chi2_log_sf(statistics: secim.FloatArray, degrees: Any) -> secim.FloatArray:
    """The logarithm of chi-squared's upper tail, which stays finite where the tail underflows."""
    from scipy.special import chdtrc, gammaln

    tails = chdtrc(degrees, statistics)
    logs = np.log(np.maximum(tails, _SMALLEST_TAIL))
    if (far := tails < _SMALLEST_TAIL).any():
        # The first term of the incomplete gamma function's continued fraction.
        half, shape = statistics[far] / 2, np.broadcast_to(degrees, far.shape)[far] / 2
        logs[far] = shape * np.log(half) - half - gammaln(shape) - np.log(half + 1 - shape)
    return np.asarray(logs)
