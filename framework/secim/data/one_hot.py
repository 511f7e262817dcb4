"""0/1 indicators for the levels of a categorical column, and for a column's missing cells."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from secim.arrays import BoolArray, FloatArray, IntArray
from secim.data.kinds import Kind
from secim.data.metadata import Columns

MAX_INDICATORS = 64
"""A column's commonest levels get an indicator each. Rarer ones, like unseen ones, are all zero."""


_VALUE, _IS_MISSING = -1, -2


@dataclass(frozen=True, eq=False)
class Indicators:
    """How source columns expand. Each is followed by its own indicators, so the order is kept."""

    sources: IntArray
    """For each expanded column, the position of its source column."""
    codes: IntArray
    """For each expanded column, the level that it marks; or that it is the value, or is missing."""
    as_nan: BoolArray | None = None
    """The source columns whose missing cells become NaN again, for a model that handles that."""

    @classmethod
    def fit(
        cls, X: FloatArray, levels: IntArray, marked: BoolArray, as_nan: BoolArray | None = None
    ) -> Indicators:
        """One-hot encode the columns that have `levels`; mark the `marked` ones' missing cells."""
        if not (levels.any() or marked.any()):
            return cls(np.arange(len(levels)), np.full(len(levels), _VALUE), as_nan)
        widths = np.clip(levels, 1, MAX_INDICATORS) + marked
        sources = np.repeat(np.arange(len(levels)), widths)
        codes, ends = np.full(len(sources), _VALUE), widths.cumsum()
        codes[ends[marked] - 1] = _IS_MISSING
        for position in np.flatnonzero(levels):
            # An unseen level has the code -1.
            counts = np.bincount(
                X[:, position].astype(np.int64) + 1, minlength=levels[position] + 1
            )[1:]
            commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
            codes[ends[position] - len(commonest) : ends[position]] = np.sort(commonest)
        return cls(sources, codes, as_nan)

    @cached_property
    def changes_nothing(self) -> bool:
        """Whether the expanded columns are the source columns."""
        return self.as_nan is None and bool((self.codes == _VALUE).all())

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *np.bincount(self.sources).cumsum().tolist()]

    def expand(self, X: FloatArray, missing: BoolArray | None = None) -> FloatArray:
        """Expand filled rows of the source columns."""
        if self.changes_nothing:
            return X
        expanded = X.T[self.sources].T
        for place in np.flatnonzero(self.codes >= 0):
            expanded[:, place] = expanded[:, place] == self.codes[place]
        marks = self.codes == _IS_MISSING
        expanded[:, marks] = 0 if missing is None else missing[:, self.sources[marks]]
        if self.as_nan is not None and missing is not None:
            expanded[(missing & self.as_nan)[:, self.sources]] = np.nan
        return expanded

    def expand_columns(self, columns: Columns) -> Columns:
        """The names and kinds of the expanded columns."""
        columns = columns.take(self.sources.tolist())
        names, kinds = list(columns.names), list(columns.kinds)
        for place in np.flatnonzero(self.codes != _VALUE):
            is_level = self.codes[place] >= 0
            names[place] += f"={self.codes[place]}" if is_level else "=missing"
            kinds[place] = Kind.NUMERIC if is_level else Kind.BOOLEAN
        levels = np.where(self.codes == _VALUE, columns.levels, 0)
        return replace(columns, names=tuple(names), kinds=tuple(kinds), levels=levels)

    def expanded_positions(self, subset: Iterable[int]) -> tuple[int, ...]:
        """The positions of the expanded columns of some source columns."""
        edges = self._edges
        if len(edges) == len(self.sources) + 1:
            return tuple(subset)
        return tuple(place for each in subset for place in range(edges[each], edges[each + 1]))

    def fold_back(self, scores: ArrayLike, combine: np.ufunc = np.maximum) -> FloatArray:
        """One score for each source column, from one for each expanded column."""
        return np.asarray(combine.reduceat(np.asarray(scores), self._edges[:-1]), np.float64)
