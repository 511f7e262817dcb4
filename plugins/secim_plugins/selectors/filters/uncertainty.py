"""The base of the filters that weigh relevance against redundancy by symmetric uncertainty."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.filters.measures.bins import binned_by_class
from secim_plugins.selectors.filters.measures.information import Information

Redundancy: TypeAlias = Callable[[int, secim.IntArray], secim.FloatArray]
"""The symmetric uncertainty between one column and each of some others, all by position."""


class UncertaintyFilter(secim.Filter):
    """A filter that decides how many columns to keep. Numbers are cut by MDL."""

    needs_numbers = False

    k: PositiveInt | None = Field(None, description="Keep at most this many columns.")

    @abstractmethod
    def search(
        self, relevance: secim.FloatArray, redundancy: Redundancy, candidates: secim.IntArray
    ) -> Iterable[int]:
        """The positions to keep, best first, among candidates whose relevance is positive."""

    def score(self, data: secim.TrainingData) -> secim.FloatArray:
        return Information(*binned_by_class(data)).symmetric(np.arange(len(data.columns)))

    def passing(self, data: secim.TrainingData, scores: secim.FloatArray) -> secim.BoolArray:
        return (scores > 0) & (scores >= (self.min_score or 0))

    def select(self, data: secim.TrainingData) -> secim.Selection:
        codes, classes = binned_by_class(data)
        relevance = Information(codes, classes).symmetric(np.arange(len(data.columns)))

        def redundancy(column: int, others: secim.IntArray) -> secim.FloatArray:
            return Information(codes, codes.values[column, : len(classes)]).symmetric(others)

        chosen = self.cut(data, relevance, lambda among: self.search(relevance, redundancy, among))
        if relevance.any():
            return chosen
        return chosen.if_empty("once cut by MDL, none tells more about the target than chance")
