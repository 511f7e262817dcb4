"""Intervals for a procedure's expected score at the splits' training size, and for differences.

The base is the corrected resampled t of Nadeau and Bengio (2003). Folds of a small table often all
agree, so it has fewer degrees of freedom here, and a floor from the binomial noise of the rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

import numpy as np

from secim.arrays import FloatArray
from secim.experiment.metrics import Metric
from secim.experiment.splitting import Split
from secim.experiment.study import Study
from secim.results.outcome import Scores
from secim.results.result import Interval

ALPHA = 0.05


def mean_test(scores: Sequence[Scores]) -> float:
    """The honest score over all splits."""
    return fmean(each.test for each in scores)


def corrected_error(scores: FloatArray, test_to_train: float) -> float:
    """The standard error of a mean over splits whose training rows overlap."""
    return math.sqrt((1 / len(scores) + test_to_train) * scores.var(ddof=1))


def wilson(share: float, trials: float, alpha: float) -> Interval:
    """Wilson's (1927) interval for a binomial share."""
    z = NormalDist().inv_cdf(1 - alpha / 2)
    centre = share + z**2 / (2 * trials)
    reach = z * math.sqrt(max(share * (1 - share), 0) / trials + z**2 / (4 * trials**2))
    return (centre - reach) / (1 + z**2 / trials), (centre + reach) / (1 + z**2 / trials)


@dataclass(frozen=True)
class Uncertainty:
    """How much the splits of one study can tell."""

    metric: Metric
    baseline: Sequence[Scores]
    test_to_train: float
    folds: float
    """How many disjoint sets of test rows there are."""
    trials: float
    """How many independent yes-or-no trials would be as noisy as the test rows."""

    @classmethod
    def of(cls, study: Study, splits: Sequence[Split], baseline: Sequence[Scores]) -> Uncertainty:
        tested = np.zeros(len(study.y), dtype=np.bool_)
        n_train = n_test = 0
        for split in splits:
            tested[split.test] = True
            n_train, n_test = n_train + len(split.train), n_test + len(split.test)
        folds = tested.sum() * len(splits) / n_test
        # Where a group has one target, its rows are one trial rather than many.
        firsts = study.table.one_row_of_each_uniform_group()
        y = study.y[tested] if firsts is None else study.y[firsts[tested[firsts]]]
        # Across folds, two rows that resemble each other by chance each help to predict the other.
        # Such luck counts twice, which on noise doubles the variance of the mean score.
        trials = study.metric.trials(y) / (2 if splits[1:] else 1)
        return cls(study.metric, baseline, n_test / n_train, folds, trials)

    def score(self, scores: Sequence[Scores]) -> Interval:
        """A 95% interval for the expected score."""
        mean, reach = mean_test(scores), self._reach(_samples(scores), ALPHA)
        low, high = self._floor(mean, ALPHA)
        return self._within(self.metric.bounds, min(low, mean - reach), max(high, mean + reach))

    def difference(
        self, scores: Sequence[Scores], others: Sequence[Scores], comparisons: int
    ) -> Interval:
        """A paired interval for `scores` less `others`, one of `comparisons` that hold together."""
        alpha = ALPHA / comparisons
        gap = mean_test(scores) - mean_test(others)
        # However well two procedures agree on these rows, they may differ on a few unseen ones.
        share = min(abs(gap) / self._span, 1.0) if self._is_bounded else 0.0
        floor = self._span * (wilson(share, self.trials, alpha)[1] - share)
        reach = max(self._reach(_samples(scores) - _samples(others), alpha), floor)
        widest = self.metric.bounds[1] - self.metric.bounds[0]
        return self._within((-widest, widest), gap - reach, gap + reach)

    def beats_baseline(self, scores: Sequence[Scores], comparisons: int) -> bool:
        """A one-sided test, one of `comparisons` that together err at most 5% of the time."""
        alpha, sign = 2 * ALPHA / comparisons, self.metric.sign
        mean, baseline = mean_test(scores), mean_test(self.baseline)
        if chances := [each.chance for each in scores if each.chance is not None]:
            baseline = max(baseline, fmean(chances))
        reach = self._reach(_samples(scores) - _samples(self.baseline), alpha)
        clear_of_floor = all(sign * (end - baseline) > 0 for end in self._floor(mean, alpha))
        return clear_of_floor and sign * (mean - baseline) > reach

    def _reach(self, samples: FloatArray, alpha: float) -> float:
        """Half the width of the t interval."""
        from scipy.special import stdtrit

        if len(samples) < 2:
            return self._span
        if len(self.baseline) > 1:
            error = corrected_error(samples, self.test_to_train)
            # Repeats reuse the same rows, so they add little to what one round of folds can tell.
            freedom = min(len(samples) - 1, 2 * max(self.folds - 1, 1))
        else:
            error = math.sqrt((len(samples) - 1) * samples.var() * (1 + self.test_to_train))
            freedom = len(samples) - 1
        return float(stdtrit(freedom, 1 - alpha / 2) * error)

    def _floor(self, mean: float, alpha: float) -> Interval:
        """The narrowest interval that this many rows allow."""
        if not self._is_bounded:
            reach = self._span * wilson(0.0, self.trials, alpha)[1]
            return mean - reach, mean + reach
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
        return abs(mean_test(self.baseline) - (low if math.isfinite(low) else high)) or 1.0

    @staticmethod
    def _within(bounds: Interval, low: float, high: float) -> Interval:
        return max(low, bounds[0]), min(high, bounds[1])


def _samples(scores: Sequence[Scores]) -> FloatArray:
    """The score of each split, or the jackknife scores of the only one."""
    return np.array([each.test for each in scores] if scores[1:] else scores[0].jackknife)
