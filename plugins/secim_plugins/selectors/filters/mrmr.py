"""Minimum redundancy, maximum relevance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

import secim
from secim_plugins.selectors.filters.measures.association import Association, categorical_codes
from secim_plugins.selectors.filters.measures.columns import blocks
from secim_plugins.selectors.filters.significance import (
    FTest,
    with_effective_weight,
    with_enough_weight,
)

_ALPHA = 0.05
_MIN_CORRELATION = 0.001
_COPY = 1 - 1e-10
_NEAR_TIE = 1 - 1e-6
"""A column with this share of the best merit may tie with it."""


class Mrmr(FTest):
    """Add columns one by one, by their F, lowered by their correlation with those already chosen.

    By default F is multiplied by one less the largest absolute correlation, and the columns that
    are significant after Bonferroni's correction go first. Kept columns count as chosen, and a copy
    of a chosen one goes last. Levels are compared by the correlation ratio or Cramér's V. The
    scores, and min_score and fdr, are those of f-test.
    """

    name = "mrmr"

    form: Literal["product", "quotient"] = Field(
        "product",
        description="`quotient` divides F by the mean correlation (Ding and Peng, 2005). A chance "
        "correlation near zero can then put noise first.",
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        scores = self.score(data := with_enough_weight(data))
        return self.cut(data, scores, lambda candidates: self._order(data, scores, candidates))

    def _order(
        self, data: secim.TrainingData, scores: secim.FloatArray, candidates: secim.IntArray
    ) -> Iterator[int]:
        is_quotient = self.form == "quotient"
        level = _ALPHA / max(int((~data.constant).sum()), 1)
        tested = with_effective_weight(data)
        critical = 0.0 if is_quotient else Association(tested).critical_f(level)
        significant = (scores if tested is data else self.score(tested))[candidates] >= critical
        redundancy, copies = _LazyRedundancy(data, is_quotient), []
        for kept in np.flatnonzero(data.constraints.kept & ~data.constant).tolist():
            redundancy.add(kept)
        for tier in (candidates[significant], candidates[~significant]):
            relevance = np.full(len(scores), np.nan)
            relevance[tier] = scores[tier]
            for _ in tier:
                best = redundancy.best(relevance)
                relevance[best] = np.nan
                if redundancy.is_copy(best):
                    copies.append(best)
                else:
                    yield best
                    redundancy.add(best)
        yield from copies


class _LazyRedundancy:
    """Each column's correlations with those chosen so far, computed only as needed.

    A column's redundancy is the sum of its absolute correlations for a quotient, and otherwise
    the largest. Levels are compared with numbers by the correlation ratio, and with levels by
    Cramér's V. A copy of a chosen column is infinitely redundant.
    """

    def __init__(self, data: secim.TrainingData, is_quotient: bool) -> None:
        self._data, self._is_quotient = data, is_quotient
        numeric = np.flatnonzero(~data.categorical)
        self._numbers = np.empty((len(numeric), len(data.X)))
        for part, block in blocks(data.X, numeric):
            self._numbers[part] = secim.Scaler.fit_transform(block.T, weights=data.weights)[1]
        if data.weights is not None:
            self._numbers *= np.sqrt(data.weights / data.weights.mean())
        self._places = np.where(data.categorical, -1, np.cumsum(~data.categorical) - 1)
        self._codes = categorical_codes(data) if data.categorical.any() else None
        self._redundancy = np.zeros(len(data.columns))
        self._chosen_numbers: list[int] = []
        self._n_compared = np.zeros(len(data.columns), dtype=np.int64)

    def add(self, chosen: int) -> None:
        """Count a column as chosen. Pairs of two numbers are deferred until `best` needs them."""
        levels, column = self._data.levels, self._data.X[:, chosen]
        if not levels[chosen]:
            self._chosen_numbers.append(self._places[chosen])
        if self._codes is None:
            return
        association = Association(self._data, column.astype(np.int64) if levels[chosen] else column)
        shares, known = np.zeros(len(levels)), (levels > 0) | (levels[chosen] > 0)
        shares[levels > 0] = association.dependence(self._codes).shares()
        if levels[chosen] and len(self._numbers):
            shares[levels == 0] = association.numeric_shares(self._data.X)[levels == 0]
        shares[(shares > _COPY) & (levels == levels[chosen])] = np.inf
        combine = np.add if self._is_quotient else np.maximum
        correlations = np.sqrt(shares[known]).clip(_MIN_CORRELATION)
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
        return relevance / max(redundancy, _MIN_CORRELATION)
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

    Merits only fall, so a column is compared with more of the `chosen` only while it could still
    win. The one with the highest bound goes first, which spares most of the comparisons.
    """
    merits, first, highest = np.empty(len(relevance)), 0, -1.0
    for column in range(len(relevance)):
        merits[column] = _merit(relevance[column], redundancy[column], is_quotient)
        if merits[column] > highest:
            first, highest = column, merits[column]
    cutoff = 0.0
    for step in range(-1, len(relevance)):
        column = first if step < 0 else step
        while places[column] >= 0 and n_compared[column] < len(chosen) and merits[column] >= cutoff:
            other = numbers[chosen[n_compared[column]]]
            correlation = abs(np.dot(numbers[places[column]], other)) / len(other)
            correlation = np.inf if correlation > _COPY else max(correlation, _MIN_CORRELATION)
            if is_quotient:
                redundancy[column] += correlation
            else:
                redundancy[column] = max(redundancy[column], correlation)
            n_compared[column] += 1
            merits[column] = _merit(relevance[column], redundancy[column], is_quotient)
        if merits[column] * _NEAR_TIE > cutoff:
            cutoff = merits[column] * _NEAR_TIE
    return merits
