"""A first look at a table: what its columns are probably for."""

from __future__ import annotations

import re
from dataclasses import dataclass

import polars as pl

from secim.errors import InputError, require_columns
from secim.running.cautions import id_like
from secim.table.assembly import assemble
from secim.table.kinds import Kind
from secim.table.table import Table

_FEWEST_GROUPS = 5
_MANY_LEVELS, _ROWS_A_LEVEL = 30, 50
_GROUP_NAME = re.compile(
    r"(?i:(^|[\W_])id$|^id[\W_]|^(patient|subject|participant|person|user|customer|client|household"
    r"|hasta|denek|m[uü][sş]teri)([\W_]?(id|no|nr|number|code|name))?$)|[a-z]I[dD]$"
)


@dataclass(frozen=True, eq=False)
class Survey:
    """A table, with guesses at the roles of its columns."""

    table: Table
    ids: list[str]
    nested: list[str]
    """Columns whose cells are lists or records, which no selector can use."""
    groups: list[str]
    """Columns that may tie several rows to one person or thing, the likeliest first."""
    dates: list[str]

    @classmethod
    def of(cls, frame: pl.DataFrame, target: str) -> Survey:
        """Look at the columns beside the target. Refuse a table with nothing to learn from."""
        require_columns("--target", [target], frame.columns)
        others = [column for column in frame.get_columns() if column.name != target]
        plain = [column for column in others if not column.dtype.is_nested()]
        if not plain:
            raise InputError(f"there is no column to select from beside the target {target!r}")
        table = assemble(pl.DataFrame(plain), frame[target])
        if (table.y == table.y[0]).all():
            raise InputError(f"every row has the same {target!r}. Name another with --target")
        ids = id_like(table.features)
        ids = ids if len(ids) < len(plain) else []
        kinds = dict(zip(table.features.columns, table.features.kinds, strict=True))
        groups = [
            column.name
            for column in plain
            if column.name not in ids and _may_group(column, kinds[column.name])
        ]
        return cls(
            table,
            ids,
            nested=[column.name for column in others if column.dtype.is_nested()],
            groups=sorted(groups, key=lambda name: not _GROUP_NAME.search(name)),
            dates=[name for name, kind in kinds.items() if kind is Kind.DATE],
        )

    @property
    def n_candidates(self) -> int:
        """How many columns are left to select from."""
        return len(self.table.features.columns) - len(self.ids)


def _may_group(column: pl.Series, kind: Kind) -> bool:
    """Whether its values repeat, and it is named like an id or is text with few rows to a value."""
    named = kind is not Kind.DATE and _GROUP_NAME.search(column.name)
    if not (named or kind is Kind.CATEGORICAL):
        return False
    fewest = _FEWEST_GROUPS if named else max(_MANY_LEVELS, len(column) / _ROWS_A_LEVEL)
    return fewest <= column.n_unique() < len(column)
