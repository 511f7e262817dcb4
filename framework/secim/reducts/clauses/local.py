"""The clauses of one row, whose reducts are its local reducts."""

from __future__ import annotations

import numpy as np

from secim.errors import InputError
from secim.reducts.clauses.row_pairs import PackedRows
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.decision_table.table import DecisionTable


class LocalClauses(ClauseSource):
    """One row against the rows of every class that is not in its generalised decision."""

    def __init__(self, table: DecisionTable, row: int) -> None:
        if not isinstance(row, int | np.integer) or row not in table.rows:
            raise InputError(
                f"row: there is no row with a target at position {row!r}, counted from 0"
            )
        self.whole_table, self.target = table, table.target
        self.place = int(table.originals[table.rows == row][0])
        """That of the row among the table's distinct rows."""
        clauses = PackedRows.of(table, table.distinct).clauses_of(self.place)
        classes = table.classes[table.distinct]
        is_other = ~np.isin(classes, classes[~clauses.any(axis=1)])
        self._row, self._others = int(row), table.rows[table.distinct[is_other]]
        super().__init__(table.columns, clauses[is_other])

    def _witness(self, place: int) -> tuple[int, int] | None:
        other = int(self._others[(self._given == self.known.masks[place]).all(axis=1)].min())
        return min(self._row, other), max(self._row, other)
