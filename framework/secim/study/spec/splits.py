"""The ``[split]`` table of a spec: the three ways to set test rows aside."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from secim.api import splitting
from secim.api.splitting import Rows, Split
from secim.arrays import BoolArray
from secim.errors import InputError, unknown_name_message
from secim.notes import note
from secim.options import Options

if TYPE_CHECKING:
    import polars as pl

MAX_FOLDS = 10_000
MAX_REPEATS = 1000


class SplitOptions(Options):
    """What every kind of split has."""

    inner_folds: int = Field(
        5, ge=2, le=MAX_FOLDS, description="Folds of the training rows, on which wrappers score."
    )


class KFold(SplitOptions):
    """Repeated, stratified k-fold. Under `time`: successive windows, once."""

    use: Literal["kfold"] = "kfold"
    folds: int = Field(
        5,
        ge=2,
        le=MAX_FOLDS,
        description="Each fold is the test rows in turn. As many as rows or groups is "
        "leave-one-out, which is done once.",
    )
    repeats: int = Field(3, ge=1, le=MAX_REPEATS, description="How often to deal the folds anew.")

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        return splitting.cross_validation(rows, self.folds, self.repeats, seed)


class Holdout(SplitOptions):
    """One stratified split. Under `time`: the latest rows are the test rows."""

    use: Literal["holdout"] = "holdout"
    test: float = Field(
        0.25, gt=0, lt=1, description="The share of rows, or of groups, to test on."
    )

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        return [splitting.holdout(rows, self.test, seed)]


class ByColumn(SplitOptions):
    """One split that a column of the table spells out."""

    use: Literal["column"] = "column"
    column: str = Field(description="The column that gives each row's part.")
    train: str | int | bool = Field("train", description="Its value in the training rows.")
    validation: str | int | bool | None = Field(
        None, description="Its value in the rows on which wrappers score, instead of inner folds."
    )
    test: str | int | bool = Field("test", description="Its value in the test rows.")

    def split(self, rows: Rows, labels: pl.Series) -> Split:
        """Read the parts off the column, and refuse any that would leak."""
        values = {"train": self.train, "validation": self.validation, "test": self.test}
        parts = {
            key: _rows_of(key, each, labels) for key, each in values.items() if each is not None
        }
        for (key, part), (later_key, later) in combinations(parts.items(), 2):
            if problem := _overlap(rows, part, later):
                raise InputError(f"split.{later_key}: these rows and the {key} rows {problem}")
        split = splitting.without_parted_copies(rows, Split.of(len(labels), **parts))
        for key in parts:
            if not len(part := getattr(split, key)):
                raise InputError(f"split.{key}: these rows are all copies of rows of another part")
            if key != "train" and not rows.metric.is_defined(rows.y[part], rows.n_classes):
                raise InputError(f"split.{key}: these rows are too alike for {rows.metric.name}")
        if unused := len(labels) - sum(part.sum() for part in parts.values()):
            note(f"{unused:,} rows have another value in {self.column!r}, and are in no part")
        return split


SPLITS: dict[str, type[SplitOptions]] = {"kfold": KFold, "holdout": Holdout, "column": ByColumn}


def _rows_of(key: str, value: object, labels: pl.Series) -> BoolArray:
    from secim.data.frames import label_of

    levels = {label_of(level): level for level in labels.drop_nulls().unique().sort()}
    if label_of(value) not in levels:
        raise InputError(f"split.{key}: {unknown_name_message('value', label_of(value), levels)}")
    return np.asarray(labels.eq_missing(levels[label_of(value)]).to_numpy())


def _overlap(rows: Rows, earlier: BoolArray, later: BoolArray) -> str | None:
    if (earlier & later).any():
        return "are the same"
    if rows.groups is not None and np.isin(rows.groups[later], rows.groups[earlier]).any():
        return "share a group, which data.group forbids"
    if rows.times is not None and rows.times[later].min() < rows.times[earlier].max():
        return "are out of order in time, which data.time forbids"
    return None
