"""The filters that rank columns by a classic test, and can cut by false discovery rate."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import defaultdict
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.association import (
    MAX_SHARE,
    Association,
    categorical_codes,
)
from secim_plugins.selectors.filters.measures.bins import BINS_HELP, BinCount, binned
from secim_plugins.selectors.filters.measures.chi2_tail import Dependence, chi2_log_sf
from secim_plugins.selectors.filters.measures.columns import RowGroups
from secim_plugins.selectors.filters.measures.contingency import cross_tabulate
from secim_plugins.selectors.filters.measures.moments import Moments, divide_or_zero


class SignificanceFilter(secim.Filter):
    """A filter that can also cut by false discovery rate (Benjamini and Hochberg, 1995)."""

    needs_numbers = False
    takes_weights: ClassVar[bool | Literal["counts"]] = True

    fdr: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Keep significant columns, of which about this share may be there by chance. "
        "It takes the rows to be independent.",
    )

    @abstractmethod
    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        """One p-value for each column, given what `score` made of them."""

    def select(self, data: secim.TrainingData) -> secim.Selection:
        return super().select(with_enough_weight(data))

    def column_p_values(self, data: secim.TrainingData) -> dict[str, float]:
        """A column with missing cells has two tests, and twice the lower p-value (Bonferroni)."""
        data = data.repeated() if self.takes_weights == "counts" else with_effective_weight(data)
        marked, tests = data.with_missing_marked(), defaultdict(list)
        p_values, sources = self.p_values(marked, self.score(marked)), marked.column_info.sources
        for place in np.flatnonzero(~marked.constant & ~np.isnan(p_values)).tolist():
            tests[sources[place]].append(float(p_values[place]))
        return {name: min(len(each) * min(each), 1.0) for name, each in tests.items()}

    def passing(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.BoolArray | None:
        passing = super().passing(data, scores)
        if self.fdr is None:
            return passing
        if data.weights is not None:
            scores = self.score(data := with_effective_weight(data))
        p_values, tested = self.p_values(data, scores), ~data.constant
        ordered = np.sort(p_values[tested])
        within = ordered * len(ordered) <= self.fdr * np.arange(1, len(ordered) + 1)
        significant: secim.BoolArray = tested & (p_values <= ordered[within].max(initial=-1))
        return significant if passing is None else significant & passing


def with_enough_weight(data: secim.TrainingData) -> secim.TrainingData:
    """Weights count as rows in a statistic. Any whose mean is below 1 are scaled up to that."""
    return _with_total_weight(data, max(data.row_info.total_weight, len(data.y)))


def with_effective_weight(data: secim.TrainingData) -> secim.TrainingData:
    """For p-values, in which a heavy row is still one observation."""
    return _with_total_weight(data, len(data.y) / data.row_info.design_effect)


def _with_total_weight(data: secim.TrainingData, total: float) -> secim.TrainingData:
    if data.weights is None:
        return data
    return data.with_weights(data.weights * (total / data.weights.sum()))


class FTest(SignificanceFilter):
    """Rank columns by F: of an analysis of variance for classes, of a straight line for a number.

    It is the quickest test, and sees only shifts of the mean. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "f-test"

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        association = Association(data)
        return association.f_ratios(association.shares())

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        association = Association(data)
        return association.p_values(association.f_tails(scores))


class TTest(SignificanceFilter):
    """Rank columns by Welch's absolute t, which lets the two classes differ in variance.

    For Student's test, which pools the variances, use f-test. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "t-test"
    tasks = frozenset({secim.Task.BINARY})

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        association = Association(data)
        differences, errors, _ = _welch_terms(data)
        squared_errors = errors.sum(axis=0)
        # As shares of variance, a perfect column needs no special case, and nor do levels.
        shares = divide_or_zero(
            differences**2, differences**2 + squared_errors * association.residual_degrees
        )
        if data.categorical.any():
            dependence = association.dependence(categorical_codes(data))
            shares[data.categorical] = dependence.as_numeric_shares()
        return np.sqrt(association.f_ratios(np.minimum(shares, MAX_SHARE)))

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        from scipy.special import stdtr

        _, errors, class_degrees = _welch_terms(data)
        parts = divide_or_zero(errors, errors.sum(axis=0))
        degrees = divide_or_zero(1.0, (parts**2 / class_degrees).sum(axis=0)).clip(
            class_degrees.min()
        )
        return Association(data).p_values(2 * stdtr(degrees, -scores))


def _welch_terms(
    data: secim.TrainingData,
) -> tuple[secim.FloatArray, secim.FloatArray, secim.FloatArray]:
    """The difference of the means, and each mean's squared error and degrees of freedom."""
    moments = Moments.of(data.X, RowGroups.of(data.y), data.weights)
    differences, sizes, scatter = (
        moments.means[-1] - moments.means[0],
        moments.sizes,
        moments.scatter,
    )
    if (sizes > 1).all():
        return differences, scatter / (sizes * (sizes - 1)), sizes - 1
    # A class of one row has no variance of its own, which leaves only Student's test.
    degrees = (sizes - 1).sum(keepdims=True).clip(1)
    return differences, scatter.sum(axis=0) / degrees * (1 / sizes).sum(), degrees


class Correlation(SignificanceFilter):
    """Rank columns by their absolute correlation with the target, from 0 to 1.

    With three or more classes this is the correlation ratio. A categorical column is tested whole,
    by chi-squared, and scores as a numeric column of that significance would.
    """

    name = "correlation"

    method: Literal["pearson", "spearman"] = Field(
        "pearson", description="Correlate the values, or their ranks, which outliers cannot sway."
    )

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return np.sqrt(self._association(data).shares())

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        association = self._association(data)
        return association.p_values(association.f_tails(association.f_ratios(scores**2)))

    def _association(self, data: secim.TrainingData) -> Association:
        return Association(data, ranked=self.method == "spearman")


class MannWhitney(SignificanceFilter):
    """Rank columns by how far their ranks differ between classes, which outliers cannot sway.

    The score is Kruskal and Wallis's H, corrected for ties. For two classes that is the square of
    Mann and Whitney's z. A categorical column is tested whole, by chi-squared, and scores as a
    numeric column of that significance would.
    """

    name = "mann-whitney"
    tasks = secim.Task.classification()

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return (data.row_info.total_weight - 1) * Association(data, ranked=True).shares()

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        association = Association(data)
        return association.p_values(np.exp(chi2_log_sf(scores, association.degrees)))


class Chi2(SignificanceFilter):
    """Rank columns by a chi-squared test of their contingency table with the target.

    It sees dependence of any shape. The score is −log10 of the p-value, so that columns with few
    and with many levels compare fairly: 3 means p = 0.001.
    """

    name = "chi2"
    takes_weights = "counts"

    bins: BinCount | None = Field(None, description=BINS_HELP.format(root="square"))

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return np.abs(self._dependence(data).log_p()) / math.log(10)

    def p_values(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.FloatArray:
        return self._dependence(data).p_values()

    def _dependence(self, data: secim.TrainingData) -> Dependence:
        codes, classes = binned(data, self.bins)
        return cross_tabulate(codes, RowGroups.of(classes))
