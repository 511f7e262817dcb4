"""Intervals for a procedure's expected score at the splits' training size, and for differences.

The base is the corrected resampled t of Nadeau and Bengio (2003). Folds of a small table often all
agree, so it has fewer degrees of freedom here, and a floor from the binomial noise of the rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from secim.api.metric import Metric
from secim.api.splitter import Split
from secim.arrays import FloatArray
from secim.study.outcome import Estimate
from secim.study.result import Interval
from secim.study.study import Study

ALPHA = 0.05


def corrected_error(scores: FloatArray, weights: FloatArray, test_to_train: float) -> float:
    """The standard error of a weighted mean over splits whose training rows overlap."""
    factor = (1 / len(scores) + test_to_train) * len(scores) / (len(scores) - 1)
    return math.sqrt(factor) * _deviation(scores, weights)


def _deviation(scores: FloatArray, weights: FloatArray) -> float:
    """The weighted standard deviation, without squares that could overflow."""
    deviations = scores - np.average(scores, weights=weights)
    return math.hypot(*deviations * np.sqrt(weights / weights.sum()))


def wilson(share: float, trials: float, alpha: float) -> Interval:
    """Wilson's (1927) interval for a binomial share."""
    z = NormalDist().inv_cdf(1 - alpha / 2)
    centre = share + z**2 / (2 * trials)
    half_width = z * math.sqrt(max(share * (1 - share), 0) / trials + z**2 / (4 * trials**2))
    return (centre - half_width) / (1 + z**2 / trials), (centre + half_width) / (1 + z**2 / trials)


@dataclass(frozen=True)
class Uncertainty:
    """How much the splits of one study can tell."""

    metric: Metric
    baseline: Estimate
    test_to_train: float
    folds: float
    """How many disjoint sets of test rows there are."""
    trials: float
    """How many independent yes-or-no trials would be as noisy as the test rows."""

    @classmethod
    def of(cls, study: Study, splits: Sequence[Split], baseline: Estimate) -> Uncertainty:
        tested = np.zeros(len(study.rows.y), dtype=np.bool_)
        n_train = n_test = 0
        for split in splits:
            tested[split.test] = True
            n_train, n_test = n_train + len(split.train), n_test + len(split.test)
        folds = tested.sum() * len(splits) / n_test
        # Copies are one trial rather than many, and so are the rows of a group with one target.
        rows = study.rows.take(np.flatnonzero(tested))
        if rows.copies is not None:
            rows = rows.take(np.unique(rows.copies, return_index=True)[1])
        firsts = None if rows.groups is None else rows.one_of_each_unit()
        y = rows.y if firsts is None else rows.y[firsts]
        # Across folds, two rows that resemble each other by chance each help to predict the other.
        # Such luck counts twice, which on noise doubles the variance of the mean score.
        trials = study.metric.trials(y) / (2 if splits[1:] else 1)
        # Under leave-one-out, the correction of Nadeau and Bengio doubles the variance too.
        test_to_train = 1.0 if splits[0].pooled else n_test / n_train
        return cls(study.metric, baseline, test_to_train, folds, trials)

    @property
    def baseline_loss(self) -> float:
        """How far the baseline is from a perfect score."""
        return abs(self.baseline.test - self.metric.perfect)

    def score(self, estimate: Estimate) -> Interval:
        """A 95% interval for the expected score."""
        mean, half_width = estimate.test, self._half_width(estimate.samples, ALPHA)
        low, high = self._min_interval(mean, ALPHA)
        return self._within(
            self.metric.bounds, min(low, mean - half_width), max(high, mean + half_width)
        )

    def difference(self, estimate: Estimate, other: Estimate, comparisons: int) -> Interval:
        """A paired interval for one less the other, one of `comparisons` that hold together."""
        alpha = ALPHA / comparisons
        difference = estimate.test - other.test
        # However well two procedures agree on these rows, they may differ on a few unseen ones.
        share = min(abs(difference) / self._span, 1.0) if self._is_bounded else 0.0
        floor = self._span * (wilson(share, self.trials, alpha)[1] - share)
        half_width = max(self._half_width(estimate.samples - other.samples, alpha), floor)
        largest = self.metric.bounds[1] - self.metric.bounds[0]
        return self._within((-largest, largest), difference - half_width, difference + half_width)

    def beats_baseline(self, estimate: Estimate, comparisons: int) -> bool:
        """A one-sided test, one of `comparisons` that together err at most 5% of the time."""
        alpha, sign = 2 * ALPHA / comparisons, self.metric.sign
        mean, baseline = estimate.test, self.baseline.test
        if estimate.chance is not None:
            baseline = max(baseline, estimate.chance)
        half_width = self._half_width(estimate.samples - self.baseline.samples, alpha)
        clear_of_floor = all(sign * (end - baseline) > 0 for end in self._min_interval(mean, alpha))
        return clear_of_floor and sign * (mean - baseline) > half_width

    def _half_width(self, samples: FloatArray, alpha: float) -> float:
        """Half the width of the t interval."""
        from scipy.special import stdtrit

        if len(samples) < 2:
            return self._span
        if self.baseline.weights is not None:
            error = corrected_error(samples, self.baseline.weights, self.test_to_train)
            # Repeats reuse the same rows, so they add little to what one round of folds can tell.
            degrees = min(len(samples) - 1, 2 * max(self.folds - 1, 1))
        else:
            factor = (len(samples) - 1) * (1 + self.test_to_train)
            error = math.sqrt(factor) * _deviation(samples, np.ones_like(samples))
            degrees = len(samples) - 1
        return float(stdtrit(degrees, 1 - alpha / 2) * error)

    def _min_interval(self, mean: float, alpha: float) -> Interval:
        """The narrowest interval that this many rows allow."""
        if not self._is_bounded:
            half_width = self._span * wilson(0.0, self.trials, alpha)[1]
            return mean - half_width, mean + half_width
        least = self.metric.bounds[0]
        low, high = wilson((mean - least) / self._span, self.trials, alpha)
        return least + self._span * low, least + self._span * high

    @property
    def _is_bounded(self) -> bool:
        return all(map(math.isfinite, self.metric.bounds))

    @property
    def _span(self) -> float:
        """The metric's range; if it has none, the way from the baseline to a perfect score."""
        low, high = self.metric.bounds
        if self._is_bounded:
            return high - low
        return self.baseline_loss or 1.0

    @staticmethod
    def _within(bounds: Interval, low: float, high: float) -> Interval:
        return max(low, bounds[0]), min(high, bounds[1])
