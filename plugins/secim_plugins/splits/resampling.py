"""Splits that are drawn from the rows."""

from __future__ import annotations

from typing import Self

import numpy as np
from pydantic import Field, model_validator

import secim

_MAX_SPLITS = secim.Splitter.max_splits


class KFold(secim.Splitter):
    """Repeated, stratified k-fold. Under `time`: successive windows, once."""

    name = "kfold"

    folds: int = Field(
        5,
        ge=2,
        le=_MAX_SPLITS,
        description="Each fold is the test rows in turn. As many as rows or groups is "
        "leave-one-out, which is done once.",
    )
    repeats: int = Field(3, ge=1, le=1000, description="How often to deal the folds anew.")

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.folds * self.repeats > _MAX_SPLITS:
            raise ValueError(f"folds times repeats is above the limit of {_MAX_SPLITS:,}")
        return self

    def split(self, rows: secim.Rows, metric: secim.Metric, seed: int) -> list[secim.Split]:
        return secim.k_fold(rows, metric, self.folds, self.repeats, seed)


class LeaveOneOut(secim.Splitter):
    """Test on each row in turn; under `group`, on each group."""

    name = "leave-one-out"

    def split(self, rows: secim.Rows, metric: secim.Metric, seed: int) -> list[secim.Split]:
        if rows.times is not None:
            raise secim.InputError("split: leave-one-out would train on later rows. Use kfold")
        if (count := int(rows.units.max()) + 1) > _MAX_SPLITS:
            raise secim.InputError(
                f"split: leave-one-out would make {count:,} splits, above the limit of "
                f"{_MAX_SPLITS:,}. Use kfold"
            )
        return secim.k_fold(rows, metric, count, 1, seed)


class Holdout(secim.Splitter):
    """One stratified split. Under `time`: the latest rows are the test rows."""

    name = "holdout"
    refits = False

    test: float = Field(
        0.25, gt=0, lt=1, description="The share of rows, or of groups, to test on."
    )

    def split(self, rows: secim.Rows, metric: secim.Metric, seed: int) -> list[secim.Split]:
        from sklearn import model_selection

        if rows.times is not None:
            late = rows.times >= np.quantile(rows.times, 1 - self.test, method="higher")
            goes_on = rows.groups is not None and np.isin(rows.groups, rows.groups[late])
            return [secim.Split.of(len(rows), ~(late | goes_on), late)]
        if rows.groups is not None:
            splitter = model_selection.GroupShuffleSplit
        elif rows.n_classes and 1 not in np.bincount(rows.y):
            splitter = model_selection.StratifiedShuffleSplit
        else:
            splitter = model_selection.ShuffleSplit
        try:
            once = splitter(1, test_size=self.test, random_state=seed)
            train, test = next(once.split(rows.y, rows.y, rows.groups))
        except ValueError as error:
            raise secim.InputError(f"too few rows to hold out {self.test:.0%}: {error}") from None
        return [secim.Split.of(len(rows), train, test)]
