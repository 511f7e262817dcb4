"""What a selector gives back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from secim.arrays import BoolArray, FloatArray, IntArray, ranking
from secim.notes import note

if TYPE_CHECKING:
    from secim.api.component import Model
    from secim.api.training import TrainingData


@dataclass(frozen=True)
class Step:
    """A subset that a search scored. The score comes from inner folds, so it is optimistic."""

    columns: tuple[str, ...]
    score: float


@dataclass(frozen=True)
class Selection:
    """The columns that a selector chose. Choosing none is valid, and scores as the baseline."""

    columns: tuple[str, ...]
    """Source column names, best first. Models get them in this order."""
    scores: tuple[float, ...] | None = None
    """The selector's own score for each of them."""
    claimed: float | None = None
    """What the selector believes that they score, in the study's metric."""
    path: tuple[Step, ...] = ()
    """The subsets through which a search moved."""
    best_by_size: tuple[Step, ...] = ()
    """The best subset of each size that a search saw."""
    ranking: tuple[str, ...] = ()
    """Columns in an order in which the first few are a good selection, however few. A study scores
    some such sizes on its test rows, for a curve."""
    rows: IntArray | None = field(default=None, compare=False, repr=False)
    """The positions in the table of the rows that it learned from. The framework fills this in."""
    model: Model | None = field(default=None, compare=False, repr=False)
    """The model that `claimed` was scored with; by default the study's. Inflation uses it."""
    reason: str | None = field(default=None, compare=False, repr=False)
    """Why it is empty, if it is. The user is told."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        if self.scores is not None:
            object.__setattr__(self, "scores", tuple(map(float, self.scores)))
            if len(self.scores) != len(self.columns):
                raise ValueError(f"{len(self.scores)} scores for {len(self.columns)} columns")

    def if_empty(self, reason: str) -> Selection:
        """The same selection. If it has no column, it now has this `reason`."""
        return self if self.columns else replace(self, reason=reason)

    @classmethod
    def top(cls, k: int | None, columns: Sequence[str], scores: ArrayLike) -> Selection:
        """Keep the `k` columns with the highest scores, or rank them all if `k` is None.

        On a tie the earlier column wins, and NaN ranks last.

        >>> Selection.top(2, ["a", "b", "c"], [1.0, 3.0, 1.0]).columns
        ('b', 'a')
        """
        values = np.asarray(scores, dtype=np.float64)
        if values.shape != (len(columns),):
            raise ValueError(f"scores of shape {values.shape} for {len(columns)} columns")
        order = ranking(values, cls.size(k, len(columns)))
        return cls(tuple(columns[each] for each in order), tuple(np.nan_to_num(values[order])))

    @classmethod
    def ranked(
        cls, k: int | None, data: TrainingData, scores: FloatArray, passing: BoolArray | None = None
    ) -> Selection:
        """`top` of the columns of `data`, or of the `passing` ones. Constant columns rank last."""
        kept = np.arange(len(scores)) if passing is None else np.flatnonzero(passing)
        k = k if passing is None else k and min(k, len(kept))
        return cls.top(k, data.names(kept.tolist()), np.where(data.constant, np.nan, scores)[kept])

    @staticmethod
    def size(k: int | None, n_columns: int) -> int:
        """How many columns a request for `k` gets, with a note if that is fewer."""
        if k is not None and k > n_columns:
            note(f"k = {k} is more than the {n_columns} columns to choose from, so it cuts none")
        return n_columns if k is None else min(k, n_columns)
