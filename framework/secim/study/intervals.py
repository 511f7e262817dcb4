"""Intervals for a procedure's expected score at the splits' training size, and for differences.

A jackknife over blocks of test rows gives the variance that the test rows cause. The training rows
cause more, which no resampling of one table can measure (Bengio and Grandvalet, 2004). The factors
that allow for it are set by simulation: see benchmarks/calibration.py.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from secim.api.metric import Metric
from secim.data.metadata import Rows
from secim.study.outcome import Estimate
from secim.study.plan import Plan
from secim.study.result import Interval

ALPHA = 0.05

_CROSSED, _FORWARD = 1.12, 1.3
"""The least factor on the variance, where test rows also train other splits, and where not."""
_OVERFITTING, _SELECTION = 1.1, 2.0
"""The most that overfitting adds to that factor, and that a choice among many columns does."""
_MAX_DESIGN_EFFECT = 4
"""With independent rows, a score is never noisier than this many times a binomial share."""
_UNSEEN_ROWS = 3
"""After n trials with no failure, 3 / n is the 95% limit of its chance."""


def wilson(share: float, trials: float, z: float) -> Interval:
    """Wilson's (1927) interval for a binomial share, at `z` standard errors."""
    centre = share + z**2 / (2 * trials)
    half_width = z * math.sqrt(max(share * (1 - share), 0) / trials + z**2 / (4 * trials**2))
    return (centre - half_width) / (1 + z**2 / trials), (centre + half_width) / (1 + z**2 / trials)


@dataclass(frozen=True)
class Uncertainty:
    """How much the splits of one study can tell."""

    metric: Metric
    baseline: Estimate
    n_columns: int
    trials: float
    """How many independent yes-or-no trials would be as noisy as the test rows."""
    repeats: float
    """How often each test row is tested."""
    is_crossed: bool
    """Whether two rows each help to predict the other, so that their luck counts twice."""
    is_timed: bool
    is_grouped: bool = False
    is_fixed: bool = False
    """Whether the score is that of one fitted model, so that only the test rows add luck."""

    @classmethod
    def of(cls, plan: Plan, baseline: Estimate) -> Uncertainty:
        study, tested = plan.study, np.flatnonzero(plan.blocks >= 0)
        # Copies are one trial rather than many, and so are the rows of a group with one target.
        rows = study.rows.take(tested)
        if rows.copies is not None:
            rows = rows.take(np.unique(rows.copies, return_index=True)[1])
        firsts = None if rows.groups is None else rows.one_of_each_unit()
        trials = study.metric.trials(rows.y if firsts is None else rows.y[firsts])
        return cls(
            study.metric,
            baseline,
            n_columns=len(study.table.features.columns),
            trials=trials / _design_effect(rows, study.metric),
            repeats=plan.test_sizes.sum() / study.rows.take(tested).total_weight,
            is_crossed=rows.times is None and len(plan.splits) > 1,
            is_timed=rows.times is not None,
            is_grouped=rows.groups is not None,
        )

    @property
    def baseline_loss(self) -> float:
        """How far the baseline is from a perfect score."""
        return abs(self.baseline.test - self.metric.perfect)

    def score(self, estimate: Estimate) -> Interval:
        """A 95% interval for the expected score. It is shorter on the side of a nearby bound."""
        error, z = self.standard_error(estimate), self._quantile(estimate, ALPHA)
        if self._is_bounded:
            least, span = self.metric.bounds[0], self._span
            share = (estimate.test - least) / span
            trials = max(share * (1 - share), 0.5 / self.trials) / (error / span) ** 2
            fewest = 0 if self.is_timed or self.is_grouped else self.trials / _MAX_DESIGN_EFFECT
            # With a few rows in a class, the jackknife is itself too noisy to show their luck.
            luck = 0 if self._is_by_row or not self.is_crossed else self._overfitting(estimate)
            most = self.trials / (1 + 0.6 * luck)
            low, high = wilson(share, min(max(trials, fewest), most), z)
            return max(least + span * low, least), least + span * min(high, 1)
        # A loss is taken to be log-normal, but a tiny one may still be missing a few bad rows.
        loss = abs(estimate.test - self.metric.perfect)
        ratio = math.exp(min(z * error / loss, 1)) if loss else 1
        most = max(loss * ratio, loss + z * error, _UNSEEN_ROWS * self._span / self.trials)
        ends = loss / ratio if ratio < math.e else 0, most
        low, high = sorted(self.metric.perfect - self.metric.sign * end for end in ends)
        return low, high

    def difference(self, estimate: Estimate, other: Estimate, comparisons: int = 1) -> Interval:
        """A paired interval for one less the other, one of `comparisons` that hold together."""
        z, difference = self._quantile(estimate, ALPHA / comparisons), estimate.test - other.test
        half_width = z * self.standard_error(estimate, other)
        largest = self.metric.bounds[1] - self.metric.bounds[0]
        return max(difference - half_width, -largest), min(difference + half_width, largest)

    def beats_baseline(self, estimate: Estimate, comparisons: int) -> bool:
        """A one-sided test, one of `comparisons` that together err at most 5% of the time."""
        alpha, sign, mean = 2 * ALPHA / comparisons, self.metric.sign, estimate.test
        baseline = self.baseline.test
        if estimate.chance is not None:
            baseline = max(baseline, estimate.chance)
        # A model that has learned only noise loses to the baseline row by row, and luck is rare.
        factor = self._least_factor if self._is_by_row else self._factor(estimate, selection=False)
        error = self._error(estimate, self.baseline, factor)
        if sign * (mean - baseline) <= self._quantile(estimate, alpha) * error:
            return False
        if self._is_by_row or not self._is_bounded:
            return True
        # A score by class looks steadier when it is lucky, so it must also beat pure noise.
        trials = self.trials / (1.5 + 1.3 / self.repeats if self.is_crossed else 1)
        least, z = self.metric.bounds[0], NormalDist().inv_cdf(1 - alpha / 2)
        ends = wilson((mean - least) / self._span, trials, z)
        return all(sign * (least + self._span * end - baseline) > 0 for end in ends)

    def standard_error(self, estimate: Estimate, other: Estimate | None = None) -> float:
        """That of a score, or of its paired difference from another."""
        return self._error(estimate, other, max(map(self._factor, [estimate, other or estimate])))

    def _error(self, estimate: Estimate, other: Estimate | None, factor: float) -> float:
        jackknife = estimate.jackknife - (other.jackknife if other else 0)
        if len(jackknife) < 2:
            return self._span
        # `hypot` squares nothing that could overflow.
        error = math.hypot(*jackknife - jackknife.mean()) * math.sqrt(1 - 1 / len(jackknife))
        if self.is_timed and (count := len(estimate.by_split)) > 1:
            # A slow drift shows between the windows, and not within them.
            scores = estimate.by_split - (other.by_split if other else 0)
            error = max(error, math.hypot(*scores - scores.mean()) / math.sqrt(count**2 - count))
        # However well these rows agree, an unseen one may not.
        return math.hypot(math.sqrt(factor) * error, 0.5 * self._span / self.trials)

    def _factor(self, estimate: Estimate, selection: bool = True) -> float:
        """How many times the jackknife's variance the estimate has."""
        nats = estimate.size * math.log(self.n_columns / estimate.size) if estimate.size else 0
        luck = _SELECTION * min(2 * nats / self.trials, 1) ** 2 * selection
        if not self.is_crossed:
            return self._least_factor + luck / 2
        rate = self._overfitting(estimate)
        # Where the test rows score almost as the training rows do, the choice was not luck.
        return self._least_factor + _OVERFITTING * rate + luck * min(5 * rate, 1)

    def _overfitting(self, estimate: Estimate) -> float:
        """The relative overfitting rate of Efron and Tibshirani (1997), from 0 to 1."""
        train, baseline = estimate.train, self.baseline.test
        if train is None or self.metric.sign * (train - baseline) <= 0:
            return 1.0
        return min(max((train - estimate.test) / (train - baseline), 0), 1)

    @property
    def _is_by_row(self) -> bool:
        return self.metric.averages_over in ("rows", "spread")

    @property
    def _least_factor(self) -> float:
        return 1 if self.is_fixed else _CROSSED if self.is_crossed else _FORWARD

    @staticmethod
    def _quantile(estimate: Estimate, alpha: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(max(len(estimate.jackknife) - 1, 1), 1 - alpha / 2))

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


def _design_effect(rows: Rows, metric: Metric) -> float:
    """What unequal weights cost. A score by class does not feel the weights between classes."""
    if rows.weights is not None and metric.needs_variety and rows.n_classes:
        means = np.bincount(rows.y, rows.weights)[rows.y] / np.bincount(rows.y)[rows.y]
        rows = replace(rows, weights=rows.weights / means)
    return rows.design_effect
