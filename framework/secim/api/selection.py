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
    from secim.api.component import Model, Selector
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
    scores: tuple[float | None, ...] | None = None
    """The selector's own score for each of them; None for one that a constraint added."""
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
            scores = tuple(None if each is None else float(each) for each in self.scores)
            object.__setattr__(self, "scores", scores)
            if len(scores) != len(self.columns):
                raise ValueError(f"{len(scores)} scores for {len(self.columns)} columns")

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
        """`top` of the columns of `data`, or of the `passing` ones. Constant columns rank last.

        Kept columns come first. A family ranks as its best column does, and counts as one.
        """
        among = np.arange(len(scores)) if passing is None else np.flatnonzero(passing)
        size = cls.size(k, len(data.constraints.heads)) if passing is None else k
        values = np.where(data.constant, np.nan, scores)
        chosen = data.constraints.first(among[ranking(values[among])], size)
        return cls(data.names(chosen), tuple(np.nan_to_num(values[list(chosen)])))

    def constrained(self, data: TrainingData, selector: Selector) -> Selection:
        """The selection with its kept columns and whole families, within the selector's limits.

        Where kept columns take the room, the last of the others go.
        """
        constraints, own, limit = (
            data.constraints,
            data.positions(self.columns),
            selector.size_limit,
        )
        is_within = limit is not None and len(set(constraints.families[list(own)])) <= limit
        chosen = constraints.first(own, limit if is_within else None, selector.max_cost)
        order = constraints.first(data.positions(self.ranking), max_cost=selector.max_cost)
        scores = dict(zip(own, self.scores or (), strict=False))
        selection = replace(
            self,
            columns=data.names(chosen),
            scores=None if self.scores is None else tuple(map(scores.get, chosen)),
            claimed=self.claimed if set(chosen) == set(own) else None,
            ranking=data.names(order) if self.ranking else (),
        )
        return selection.if_empty("none that it chose fits max_cost") if own else selection

    @staticmethod
    def size(k: int | None, n_columns: int) -> int:
        """How many columns a request for `k` gets, with a note if that is fewer."""
        if k is not None and k > n_columns:
            note(f"k = {k} is more than the {n_columns} columns to choose from, so it cuts none")
        return n_columns if k is None else min(k, n_columns)
