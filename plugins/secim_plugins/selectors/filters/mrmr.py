"""Minimum redundancy, maximum relevance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

import secim

from .f_test import FTest
from .measures.association import Target, categorical_codes
from .measures.columns import blocks
from .measures.moments import standardise

_LEAST_CORRELATION = 0.001
_COPY = 1 - 1e-10


class Mrmr(FTest):
    """Add columns one by one, by their F over their mean correlation with those already chosen.

    This is the quotient form of Ding and Peng (2005). A copy of a chosen column goes last. Levels
    are compared by the correlation ratio or Cramér's V. The scores, and min_score and fdr, are
    those of f-test.
    """

    name = "mrmr"

    def select(self, data: secim.TrainingData) -> secim.Selection:
        scores = self.score(data)
        return self.cut(data, scores, lambda candidates: _order(data, scores, candidates))


def _order(
    data: secim.TrainingData, scores: secim.FloatArray, candidates: secim.IntArray
) -> Iterator[int]:
    levels, relevance = data.levels[candidates], scores[candidates]
    numeric, categorical = np.flatnonzero(levels == 0), np.flatnonzero(levels)
    numbers, places = np.empty((len(numeric), len(data.X))), np.cumsum(levels == 0) - 1
    for part, block in blocks(data.X, candidates[numeric]):
        numbers[part] = standardise(block)
    places[categorical] = -1
    codes = categorical_codes(data.keep(candidates[categorical].tolist())) if levels.any() else None

    # Pairs with a categorical column are added here at once; `_best` adds the rest when it must.
    redundancy, compared = np.zeros(len(candidates)), np.zeros(len(candidates), dtype=np.int64)
    chosen_numbers: list[int] = []
    for step in range(len(candidates)):
        chosen = np.array(chosen_numbers, dtype=np.int64)
        best = _best(relevance, redundancy, numbers, places, chosen, compared) if step else None
        best = int(relevance.argmax()) if best is None else best
        yield candidates[best]
        relevance[best] = -1
        column = data.X[:, candidates[best]]
        if not levels[best]:
            chosen_numbers.append(places[best])
        if codes is not None:
            target = Target(column.astype(np.int64) if levels[best] else column)
            shares = target.dependence(codes).shares()
            redundancy[categorical] += np.sqrt(shares).clip(_LEAST_CORRELATION)
            redundancy[categorical[(shares > _COPY) & (levels[categorical] == levels[best])]] = (
                np.inf
            )
            if levels[best] and len(numeric):
                shares = target.numeric_shares(numbers.T)
                redundancy[numeric] += np.sqrt(shares).clip(_LEAST_CORRELATION)


@secim.kernel
def _best(
    relevance: secim.FloatArray,
    redundancy: secim.FloatArray,
    numbers: secim.FloatArray,
    places: secim.IntArray,
    chosen: secim.IntArray,
    compared: secim.IntArray,
) -> int:
    """The candidate with the highest quotient. Those already taken have a negative relevance.

    Redundancy only grows, so a candidate is compared with more of the `chosen` rows of `numbers`
    only while it could still win. Most never meet most of them.
    """
    bounds = relevance / redundancy.clip(_LEAST_CORRELATION, np.inf)
    best, highest = -1, -1.0
    for index in range(-1, len(relevance)):
        candidate = bounds.argmax() if index < 0 else index
        if relevance[candidate] < 0:
            continue
        place = places[candidate]
        while place >= 0 and compared[candidate] < len(chosen):
            if relevance[candidate] < highest * redundancy[candidate] * _COPY:
                break
            correlation = abs(_dot(numbers[place], numbers[chosen[compared[candidate]]]))
            redundancy[candidate] += (
                np.inf if correlation > _COPY else max(correlation, _LEAST_CORRELATION)
            )
            compared[candidate] += 1
        merit = relevance[candidate] / redundancy[candidate]
        if merit > highest or (merit == highest and candidate < best):
            best, highest = candidate, merit
    return best


@secim.kernel(fastmath={"reassoc", "contract"})
def _dot(first: secim.FloatArray, second: secim.FloatArray) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total
