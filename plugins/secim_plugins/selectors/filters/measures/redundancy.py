"""Each column's correlations with those chosen so far, worked out only as needed."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.vectors import dot
from secim_plugins.selectors.filters.measures.association import Target, categorical_codes
from secim_plugins.selectors.filters.measures.columns import blocks
from secim_plugins.selectors.filters.measures.moments import standardise

_LEAST_CORRELATION = 0.001
_COPY = 1 - 1e-10
_NEARLY = 1 - 1e-6
"""A column with this share of the best merit may tie with it."""


class Redundancy:
    """Tracks the columns of `data`. A copy of a chosen column is infinitely redundant.

    A column's redundancy is the sum of its absolute correlations for a quotient, and otherwise
    the largest. Levels are compared with numbers by the correlation ratio, and with levels by
    Cramér's V.
    """

    def __init__(self, data: secim.TrainingData, is_quotient: bool) -> None:
        self._data, self._is_quotient = data, is_quotient
        numeric = np.flatnonzero(~data.categorical)
        self._numbers = np.empty((len(numeric), len(data.X)))
        for part, block in blocks(data.X, numeric):
            self._numbers[part] = standardise(block)
        self._places = np.where(data.categorical, -1, np.cumsum(~data.categorical) - 1)
        self._codes = categorical_codes(data) if data.categorical.any() else None
        self._redundancy = np.zeros(len(data.columns))
        self._chosen_numbers: list[int] = []
        self._n_compared = np.zeros(len(data.columns), dtype=np.int64)

    def add(self, chosen: int) -> None:
        """Count a column as chosen. Pairs of two numbers are put off until `best` needs them."""
        levels, column = self._data.levels, self._data.X[:, chosen]
        if not levels[chosen]:
            self._chosen_numbers.append(self._places[chosen])
        if self._codes is None:
            return
        target = Target(column.astype(np.int64) if levels[chosen] else column)
        shares, known = np.zeros(len(levels)), (levels > 0) | (levels[chosen] > 0)
        shares[levels > 0] = target.dependence(self._codes).shares()
        if levels[chosen] and len(self._numbers):
            shares[levels == 0] = target.numeric_shares(self._numbers.T)
        shares[(shares > _COPY) & (levels == levels[chosen])] = np.inf
        combine = np.add if self._is_quotient else np.maximum
        correlations = np.sqrt(shares[known]).clip(_LEAST_CORRELATION)
        self._redundancy[known] = combine(self._redundancy[known], correlations)

    def best(self, relevance: secim.FloatArray) -> int:
        """The column with the most relevance for its redundancy. A NaN is left out."""
        chosen = np.array(self._chosen_numbers, dtype=np.int64)
        columns = self._numbers, self._places, chosen
        merits = _merits(relevance, self._is_quotient, self._redundancy, self._n_compared, *columns)
        return int(secim.ranking(merits, 1)[0])

    def is_copy(self, best: int) -> bool:
        """Whether the column that `best` gave is a copy of a chosen one."""
        return bool(self._redundancy[best] == np.inf)


@secim.kernel
def _merit(relevance: float, redundancy: float, is_quotient: bool) -> float:
    if is_quotient:
        return relevance / max(redundancy, _LEAST_CORRELATION)
    return relevance * max(1 - redundancy, 0.0)


@secim.kernel
def _merits(
    relevance: secim.FloatArray,
    is_quotient: bool,
    redundancy: secim.FloatArray,
    n_compared: secim.IntArray,
    numbers: secim.FloatArray,
    places: secim.IntArray,
    chosen: secim.IntArray,
) -> secim.FloatArray:
    """The merit of the columns that could win or tie, and an upper bound for the others.

    Merits only fall, so a column meets more of the `chosen` only while it could still win. Trying
    the likeliest first sets the bar high, and most columns never meet most of them.
    """
    merits, likeliest, highest = np.empty(len(relevance)), 0, -1.0
    for column in range(len(relevance)):
        merits[column] = _merit(relevance[column], redundancy[column], is_quotient)
        if merits[column] > highest:
            likeliest, highest = column, merits[column]
    bar = 0.0
    for turn in range(-1, len(relevance)):
        column = likeliest if turn < 0 else turn
        while places[column] >= 0 and n_compared[column] < len(chosen) and merits[column] >= bar:
            correlation = abs(dot(numbers[places[column]], numbers[chosen[n_compared[column]]]))
            correlation = np.inf if correlation > _COPY else max(correlation, _LEAST_CORRELATION)
            if is_quotient:
                redundancy[column] += correlation
            else:
                redundancy[column] = max(redundancy[column], correlation)
            n_compared[column] += 1
            merits[column] = _merit(relevance[column], redundancy[column], is_quotient)
        if merits[column] * _NEARLY > bar:
            bar = merits[column] * _NEARLY
    return merits
