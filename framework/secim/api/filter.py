"""The base of the selectors that score each column and keep the best."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from secim.api.component import Selector
from secim.api.selection import Selection
from secim.arrays import BoolArray, FloatArray, IntArray, lowest_tie, ranking

if TYPE_CHECKING:
    from secim.api.training import TrainingData

DEFAULT_K = 10
_LARGEST = np.finfo(np.float64).max


class Filter(Selector):
    """A selector that needs only `score`. Constant columns rank last, and ties keep table order.

    Where a column has missing cells, their indicator is scored too, and the better score counts.
    """

    needs_numbers: ClassVar[bool] = True
    """Whether to score a categorical column by the best of its 0/1 indicators, not by its codes."""

    k: PositiveInt | None = Field(
        None, description=f"Keep at most this many columns; {DEFAULT_K} if there is no other cut."
    )
    min_score: float | None = Field(None, description="Keep columns that score at least this.")

    @abstractmethod
    def score(self, data: TrainingData) -> FloatArray:
        """One score for each column; higher is better."""

    def select(self, data: TrainingData) -> Selection:
        if not self.needs_numbers:
            return self.cut(data, self.score(data))
        scores = self.score(numbers := data.as_numbers())
        if numbers is not data:
            scores = data.indicators.fold_back(_checked(scores, numbers), np.fmax)
        return self.cut(data, scores)

    def passing(self, data: TrainingData, scores: FloatArray) -> BoolArray | None:
        """Which columns clear the thresholds; None if there is no threshold."""
        return None if self.min_score is None else scores >= lowest_tie(self.min_score)

    def cut(
        self,
        data: TrainingData,
        scores: FloatArray,
        order: Callable[[IntArray], Iterable[int]] | None = None,
    ) -> Selection:
        """Keep the first `k` of the columns that pass. A NaN score counts as 0 and ranks last.

        They go by falling score, unless `order` is given. That takes the positions of the passing
        columns that vary and are not kept anyway, and yields them best first, as far as needed.
        """
        scores = _checked(scores, data)
        unscored = data.constant | np.isnan(scores)
        scores = np.where(unscored, 0.0, scores).clip(-_LARGEST, _LARGEST)
        passing, constraints = self.passing(data, scores), data.constraints
        size = Selection.size(self.k, len(constraints.heads))
        if passing is None:
            passing = np.ones_like(unscored)
            size = size if self.k else len(constraints.kept_heads) + DEFAULT_K
        candidates = np.flatnonzero(passing & ~unscored & ~constraints.kept)
        enough = None if self.max_cost is not None else size + len(scores) - len(constraints.heads)
        best_first = order(candidates) if order else candidates[ranking(scores[candidates], enough)]
        rest = np.flatnonzero(passing & unscored)
        kept: dict[str, float] = {}
        for each in constraints.first(chain(best_first, rest), size, self.max_cost):
            kept.setdefault(data.column_info.sources[each], scores[each])
        reason = f"none passes the threshold, and the highest score is {scores.max():.4g}"
        return Selection(tuple(kept), tuple(kept.values())).if_empty(reason)


def _checked(scores: FloatArray, data: TrainingData) -> FloatArray:
    scores = np.asarray(scores, dtype=np.float64)
    if scores.shape != (len(data.columns),):
        raise ValueError(f"scores of shape {scores.shape} for {len(data.columns)} columns")
    return scores
