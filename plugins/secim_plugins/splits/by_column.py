"""Splits that a column of the table spells out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from pydantic import Field

import secim


class _ReadsColumn(secim.Splitter):
    column: str = Field(description="The column that gives each row's part.")

    @property
    def label_column(self) -> str:
        return self.column

    def note_unused(self, count: int) -> None:
        if count:
            secim.note(f"{count:,} rows have another value in {self.column!r}, and are in no part")


class ByColumn(_ReadsColumn):
    """One split that a column of the table spells out."""

    name = "column"
    refits = False

    train: str | int | bool = Field("train", description="Its value in the training rows.")
    validation: str | int | bool | None = Field(
        None, description="Its value in the rows on which wrappers score, instead of inner folds."
    )
    test: str | int | bool = Field("test", description="Its value in the test rows.")

    def split(self, rows: secim.Rows, metric: secim.Metric, seed: int) -> list[secim.Split]:
        assert rows.split_labels is not None
        known, parts = np.unique(rows.split_labels).tolist(), {}
        keys: dict[str, str] = {}
        for key in ("train", "validation", "test"):
            if (value := getattr(self, key)) is None:
                continue
            label = str(value).lower() if isinstance(value, bool) else str(value)
            if label not in known:
                problem = secim.unknown_name_message("value", label, filter(None, known))
                raise secim.InputError(f"split.{key}: {problem}")
            if keys.setdefault(label, key) != key:
                raise secim.InputError(
                    f"split.{key}: these rows and the {keys[label]} rows are the same"
                )
            parts[key] = rows.split_labels == label
        self.note_unused(len(rows) - int(np.sum(list(parts.values()))))
        return [secim.Split.of(len(rows), **parts)]


class ColumnFolds(_ReadsColumn):
    """Folds that a column of the table numbers. Each value is the test rows in turn.

    A row with no value is in no fold.
    """

    name = "column-folds"

    def split(self, rows: secim.Rows, metric: secim.Metric, seed: int) -> Iterator[secim.Split]:
        assert rows.split_labels is not None
        used = rows.split_labels != ""
        self.note_unused(int((~used).sum()))
        if len(folds := np.unique(rows.split_labels[used])) < 2:
            raise secim.InputError(f"split.column: {self.column!r} needs two values or more")
        for fold in folds:
            yield secim.Split.of(
                len(rows), used & (rows.split_labels != fold), rows.split_labels == fold
            )
