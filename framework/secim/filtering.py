"""The base of the selectors that score each column and keep the best."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from secim.arrays import FloatArray
from secim.components import Selector
from secim.experiment.selection import Selection

if TYPE_CHECKING:
    from secim.experiment.training import TrainingData

DEFAULT_K = 10


class Filter(Selector):
    """A selector that needs only `score`. Constant columns rank last, and ties keep table order."""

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
        if self.needs_numbers:
            scores = data.indicators.fold_back(self.score(data.as_numbers()), np.fmax)
        else:
            scores = self.score(data)
        scores = np.where(data.constant, np.nan, scores)
        if self.min_score is None:
            return Selection.top(self.k or min(DEFAULT_K, len(scores)), data.columns, scores)
        passing = np.flatnonzero(np.nan_to_num(scores) >= self.min_score).tolist()
        return Selection.top(
            self.k and min(self.k, len(passing)), data.names(passing), scores[passing]
        )
