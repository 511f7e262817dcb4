"""Estimating the reducts from a solver's random samples of its search (Knuth, 1975)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from secim.api.solver import Tally
from secim.arrays import FloatArray
from secim.errors import InputError

MIN_SAMPLES = 30
"""With fewer, their spread is too uncertain to stop on."""


class Share(NamedTuple):
    """An estimated share of the reducts, with its 95% interval."""

    share: float
    interval: tuple[float, float]


class Samples:
    """Independent, unbiased estimates of a tally."""

    def __init__(self) -> None:
        self._tallies: list[Tally] = []
        self._totals: list[float] = []

    def __len__(self) -> int:
        return len(self._tallies)

    def add(self, tally: Tally) -> None:
        """Append one."""
        if not (total := float(tally.by_size.sum())) < 1e150:
            raise InputError("there are too many reducts to estimate: over 1e150. Try the count")
        self._totals.append(total)
        self._tallies.append(tally)

    def settle(self, exact: Tally) -> None:
        """Replace them all with the exact tally. Two equal samples have no spread."""
        self._tallies, self._totals = [exact] * 2, [float(exact.by_size.sum())] * 2

    @property
    def count(self) -> float:
        """The estimated number of reducts."""
        return float(np.mean(self._totals))

    @property
    def interval(self) -> tuple[float, float]:
        """Its 95% interval. The samples are skewed, so it is symmetric in the logarithm."""
        count = self.count
        factor = math.exp(self._half_widths(np.array(self._totals)) / count) if count else 1
        return count / factor, count * factor

    def is_within(self, precision: float) -> bool:
        """Whether there are enough for an interval within this share of the count."""
        return len(self) >= MIN_SAMPLES and 0 < self.interval[1] <= self.count * (1 + precision)

    def shares(self, key: str) -> list[Share]:
        """For ``"by_size"`` or ``"by_column"``, a ratio estimate of each count's share."""
        counts = np.array([getattr(each, key) for each in self._tallies], np.float64)
        total = self.count or 1.0
        shares = counts.mean(axis=0) / total
        margins = self._half_widths(counts - np.outer(self._totals, shares)) / total
        figures = np.clip([shares, shares - margins, shares + margins], 0, 1).T.tolist()
        return [Share(share, (low, high)) for share, low, high in figures]

    def _half_widths(self, values: FloatArray) -> FloatArray:
        from scipy.special import stdtrit

        quantile = stdtrit(len(self) - 1, 0.975)
        return np.asarray(quantile * values.std(axis=0, ddof=1) / math.sqrt(len(self)))
