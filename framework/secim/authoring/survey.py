"""A first look at a table: what its columns are probably for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from secim.data.build import assemble
from secim.data.diagnostics.identifiers import groupings, id_like
from secim.data.kinds import Kind, TaskName
from secim.data.table import Table
from secim.errors import InputError, require_columns


@dataclass(frozen=True, eq=False)
class Survey:
    """A table, with guesses at the roles of its columns."""

    table: Table
    ids: list[str]
    nested: list[str]
    """Columns whose cells are lists or records, which no selector can use."""
    group: str | None
    """The column that plainly ties several rows to one person or thing."""
    possible_groups: list[str]
    """If there is none, the columns that may, the likeliest first."""
    dates: list[str]

    @classmethod
    def of(
        cls, frame: pl.DataFrame, target: str, task: TaskName | None, categorical: Sequence[str]
    ) -> Survey:
        """Look at the columns beside the target. Refuse a table with nothing to learn from."""
        require_columns("--target", [target], frame.columns)
        others = [column for column in frame.get_columns() if column.name != target]
        plain = [column for column in others if not column.dtype.is_nested()]
        if not plain:
            raise InputError(f"there is no column to select from beside the target {target!r}")
        table = assemble(pl.DataFrame(plain), frame[target], task=task, categorical=categorical)
        if (table.y == table.y[0]).all():
            raise InputError(f"every row has the same {target!r}. Name another with --target")
        features = table.features
        groups = groupings(features, features) if plain[1:] else []
        group = groups[0].column if groups and groups[0].is_certain else None
        ids = [name for name in id_like(features) if name != group]
        ids = ids if len(ids) + bool(group) < len(plain) else []
        kinds = zip(features.columns, features.kinds, strict=True)
        return cls(
            table,
            ids,
            nested=[column.name for column in others if column.dtype.is_nested()],
            group=group,
            possible_groups=[
                each.column for each in groups if not group and each.column not in ids
            ],
            dates=[name for name, kind in kinds if kind is Kind.DATE],
        )
