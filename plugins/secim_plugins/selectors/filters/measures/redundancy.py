"""The sum of each column's correlations with those chosen so far, worked out only as needed."""

from __future__ import annotations

import numpy as np

import secim
from secim_plugins.models.classic.vectors import dot
from secim_plugins.selectors.filters.measures.association import Target, categorical_codes
from secim_plugins.selectors.filters.measures.columns import blocks
from secim_plugins.selectors.filters.measures.moments import standardise

_LEAST_CORRELATION = 0.001
_COPY = 1 - 1e-10


class Redundancy:
    """Tracks the columns of `data`. A copy of a chosen column is infinitely redundant.

    Levels are compared with numbers by the correlation ratio, and with levels by Cramér's V.
    """

    def __init__(self, data: secim.TrainingData) -> None:
        self._data = data
        numeric = np.flatnonzero(~data.categorical)
        self._numbers = np.empty((len(numeric), len(data.X)))
        for part, block in blocks(data.X, numeric):
            self._numbers[part] = standardise(block)
        self._places = np.where(data.categorical, -1, np.cumsum(~data.categorical) - 1)
        self._codes = categorical_codes(data) if data.categorical.any() else None
        self._sums = np.zeros(len(data.columns))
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
        self._sums[known] += np.sqrt(shares[known]).clip(_LEAST_CORRELATION)

    def best(self, relevance: secim.FloatArray) -> int:
        """The column with the most relevance for its redundancy. A negative one is left out."""
        chosen = np.array(self._chosen_numbers, dtype=np.int64)
        hopeful = int((relevance / np.maximum(self._sums, _LEAST_CORRELATION)).argmax())
        return _best(
            relevance, hopeful, self._sums, self._n_compared, self._numbers, self._places, chosen
        )


@secim.kernel
def _best(
    relevance: secim.FloatArray,
    hopeful: int,
    sums: secim.FloatArray,
    n_compared: secim.IntArray,
    numbers: secim.FloatArray,
    places: secim.IntArray,
    chosen: secim.IntArray,
) -> int:
    """Sums only grow, so a column meets more of the `chosen` only while it could still win.

    Trying the `hopeful` one first sets the bar high, and most columns never meet most of them.
    """
    best, highest = -1, -1.0
    for turn in range(-1, len(relevance)):
        column = hopeful if turn < 0 else turn
        if relevance[column] < 0:
            continue
        while places[column] >= 0 and n_compared[column] < len(chosen):
            if relevance[column] < highest * sums[column] * _COPY:
                break
            correlation = abs(dot(numbers[places[column]], numbers[chosen[n_compared[column]]]))
            sums[column] += np.inf if correlation > _COPY else max(correlation, _LEAST_CORRELATION)
            n_compared[column] += 1
        merit = relevance[column] / max(sums[column], _LEAST_CORRELATION)
        if merit > highest or (merit == highest and column < best):
            best, highest = column, merit
    return best
