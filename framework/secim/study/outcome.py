"""What one job found, in the form in which it is saved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from secim.api.selection import Selection, Step
from secim.arrays import BoolArray, FloatArray, IntArray

if TYPE_CHECKING:
    from secim.data.table import Table


class Record(BaseModel):
    """Frozen data that goes to JSON and back."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Selected(Record):
    """A `Selection` as it is saved, with what making it took."""

    columns: tuple[str, ...]
    scores: tuple[float | None, ...] | None = None
    claimed: float | None = None
    path: tuple[Step, ...] = ()
    best_by_size: tuple[Step, ...] = ()
    ranking: tuple[str, ...] = ()
    p_values: dict[str, float] = {}
    out_of_budget: bool = False
    reason: str | None = None
    rows: tuple[tuple[int, int], ...] = ()
    """Ranges [start, stop) of the source table's rows, counted from 0."""
    model: dict[str, Any] | None = None
    """The selector's own model, if `claimed` was scored with one."""
    uses_study_model: bool = False
    seconds: float = 0.0
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, selection: Selection, table: Table, **facts: Any) -> Selected:
        ranges = [] if selection.rows is None else _ranges(selection.rows, table.kept)
        return cls(**{**vars(selection), "rows": ranges, **facts})


def _ranges(rows: IntArray, kept: BoolArray) -> Any:
    used = np.zeros(len(kept) + 2, dtype=np.bool_)
    used[np.flatnonzero(kept)[rows] + 1] = True
    return np.flatnonzero(used[1:] != used[:-1]).reshape(-1, 2).tolist()


class Scores(Record):
    """How a selection did on one split."""

    test: float | None
    """None if the split is pooled, and has `predictions` instead."""
    train: float | None = None
    chance: float | None = None
    """Under a metric that rewards guessing: the test score of the same predictions, shuffled."""
    jackknife: list[float | None] = []
    """The test score with each block of rows left out; None where it is then undefined."""
    predictions: list[list[float]] = []
    other_tests: list[float | None] = []
    """The test score under each of the other metrics; None where it is undefined."""
    other_predictions: list[list[list[float]]] = []
    """Instead, if the split is pooled: the predictions that each of them needs."""
    model: str | None = None
    """The name of the model that was fitted, if the study's model chose it."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """How a procedure did on all splits together."""

    test: float
    by_split: FloatArray
    """The test score of each split; only one, if the splits are pooled."""
    jackknife: FloatArray
    """`test` with each block of rows left out of every split's test rows."""
    train: float | None = None
    chance: float | None = None
    size: float = 0.0
    """The mean number of columns that the splits chose."""
    cost: float | None = None
    """What those cost. By default a column, or a family, costs 1."""


class Outcome(Record):
    """A job's selection and its scores, or its error."""

    selected: Selected | None = None
    scores: list[Scores] = []
    claim_scores: list[Scores] = []
    """The scores of the selection under the selector's own model, if that is not the study's."""
    curve: list[Scores] = []
    """The scores of the first columns of the selection's ranking, for each of the plan's sizes."""
    notes: tuple[str, ...] = ()
    error: str | None = None
