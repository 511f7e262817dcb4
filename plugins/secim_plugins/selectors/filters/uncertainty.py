"""CFS and FCBF, which weigh relevance against redundancy by symmetric uncertainty."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.filters.measures.bins import binned_by_class
from secim_plugins.selectors.filters.measures.information import MutualInformation

_TOLERANCE = 1e-10

Redundancy: TypeAlias = Callable[[int, secim.IntArray], secim.FloatArray]
"""The symmetric uncertainty between one column and each of some others, all by position."""


class UncertaintyFilter(secim.Filter):
    """A filter that decides how many columns to keep. Numbers are cut by MDL."""

    needs_numbers = False
    takes_weights = "counts"

    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")

    @abstractmethod
    def search(
        self,
        relevance: secim.FloatArray,
        redundancy: Redundancy,
        kept: list[int],
        candidates: secim.IntArray,
    ) -> Iterable[int]:
        """The positions to add to the `kept` ones, best first. Candidates have some relevance."""

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return MutualInformation(*binned_by_class(data)).symmetric(np.arange(len(data.columns)))

    def passing(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.BoolArray:
        return (scores > 0) & (scores >= (self.min_score or 0))

    def select(self, data: secim.TrainingData) -> secim.Selection:
        codes, classes = binned_by_class(data)
        relevance = MutualInformation(codes, classes).symmetric(np.arange(len(data.columns)))

        def redundancy(column: int, others: secim.IntArray) -> secim.FloatArray:
            return MutualInformation(codes, codes.values[column]).symmetric(others)

        kept = np.flatnonzero(data.constraints.kept & (relevance > 0)).tolist()
        chosen = self.cut(data, relevance, partial(self.search, relevance, redundancy, kept))
        if relevance.any():
            return chosen
        return chosen.if_empty("once cut by MDL, none tells more about the target than chance")


class Cfs(UncertaintyFilter):
    """Find a subset whose columns go with the target but not with one another.

    It searches forward for the best merit of Hall (1999), and so decides how many columns to keep.
    Numbers are cut by MDL. The scores, and min_score, are each column's symmetric uncertainty with
    the target: 0 at the level of chance and 1 for a copy.
    """

    name = "cfs"

    patience: PositiveInt = Field(5, description="Stop after this many additions without a gain.")

    def search(
        self,
        relevance: secim.FloatArray,
        redundancy: Redundancy,
        kept: list[int],
        candidates: secim.IntArray,
    ) -> list[int]:
        chosen: list[int] = []
        with_chosen, within_chosen = np.zeros(len(relevance)), 0.0
        best_size, best_merit = 0, 0.0
        candidates = np.union1d(candidates, kept).astype(np.int64)
        while len(candidates) and len(chosen) < min(best_size + self.patience, self.k or np.inf):
            variances = len(chosen) + 1 + 2 * (within_chosen + with_chosen[candidates])
            merits = (relevance[chosen].sum() + relevance[candidates]) / np.sqrt(variances)
            is_kept = np.isin(candidates, kept)
            best = is_kept.argmax() if is_kept.any() else secim.ranking(merits, 1)[0]
            chosen.append(added := candidates[best])
            if is_kept.any() or merits[best] > best_merit + _TOLERANCE:
                best_size, best_merit = len(chosen), merits[best]
            within_chosen += with_chosen[added]
            shared = redundancy(added, candidates)
            with_chosen[candidates] += shared
            # The merit can rise by counting a strong column twice, so copies are left out.
            candidates = candidates[(shared < 1) & (candidates != added)]
        return chosen[:best_size]


class Fcbf(UncertaintyFilter):
    """Keep each column that goes more with the target than with any better column that is kept.

    It decides how many columns to keep, usually few (Yu and Liu, 2003). Numbers are cut by MDL. The
    scores, and min_score, are each column's symmetric uncertainty with the target: 0 at the level
    of chance and 1 for a copy.
    """

    name = "fcbf"

    def search(
        self,
        relevance: secim.FloatArray,
        redundancy: Redundancy,
        kept: list[int],
        candidates: secim.IntArray,
    ) -> Iterator[int]:
        ranked = np.array([*kept, *candidates[secim.ranking(relevance[candidates])]], np.int64)
        while len(ranked):
            best, rest = ranked[0], ranked[1:]
            yield best
            ranked = rest[redundancy(best, rest) < relevance[rest] - _TOLERANCE]
