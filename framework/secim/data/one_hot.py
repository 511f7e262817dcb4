"""Categorical columns as 0/1 indicators, for the components that need numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from secim.arrays import FloatArray, IntArray

MAX_INDICATORS = 64
"""A column's commonest levels get an indicator each. Rarer ones, like unseen ones, are all zero."""


@dataclass(frozen=True, eq=False)
class Indicators:
    """How source columns expand. A numeric one stays as it is, and the order is kept."""

    sources: IntArray
    """For each expanded column, the position of its source column."""
    codes: IntArray
    """For each expanded column, the level that it marks, or -1 if it is a number."""

    @classmethod
    def learn(cls, X: FloatArray, levels: IntArray) -> Indicators:
        """Choose the levels to mark, from training rows."""
        widths = np.clip(levels, 1, MAX_INDICATORS)
        sources = np.repeat(np.arange(len(levels)), widths)
        codes = np.full(len(sources), -1)
        for position in np.flatnonzero(levels):
            counts = np.bincount(X[:, position].astype(np.int64), minlength=levels[position])
            commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
            codes[sources == position] = np.sort(commonest)
        return cls(sources, codes)

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *np.bincount(self.sources).cumsum().tolist()]

    def expand(self, X: FloatArray) -> FloatArray:
        """Expand rows of the source columns."""
        marks = np.flatnonzero(self.codes >= 0)
        if not len(marks):
            return X
        expanded = X.T[self.sources].T
        for place in marks:
            expanded[:, place] = expanded[:, place] == self.codes[place]
        return expanded

    def of(self, subset: Iterable[int]) -> tuple[int, ...]:
        """The positions of the expanded columns of some source columns."""
        edges = self._edges
        if len(edges) == len(self.sources) + 1:
            return tuple(subset)
        return tuple(place for each in subset for place in range(edges[each], edges[each + 1]))

    def fold_back(self, scores: ArrayLike, combine: np.ufunc = np.maximum) -> FloatArray:
        """One score for each source column, from one for each expanded column."""
        return np.asarray(combine.reduceat(np.asarray(scores), self._edges[:-1]), np.float64)
