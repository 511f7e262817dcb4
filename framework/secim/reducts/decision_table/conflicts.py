"""Rows in conflict: those that match a row of another class in every column.

Where unequal cells can match, matching is not transitive, and pairs of rows must be compared. For
missing cells the definitions are those of Kryszkiewicz, "Rough set approach to incomplete
information systems", 1998.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from secim.arrays import BoolArray, Codes
from secim.errors import InputError
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.clauses.row_pairs import PackedRows, RequiredPairs, difference
from secim.reducts.decision_table.partition import RowGroups
from secim.reducts.decision_table.table import DecisionTable

_MAX_FLAGS = 2**28
_PAIRS_PER_BATCH = 2**23


class GeneralisedDecisions(NamedTuple):
    """For each row, the set of classes among the rows that match it."""

    sets: list[tuple[int, ...]]
    """The distinct sets. Each class by itself comes first, under its own number."""
    of_row: Codes

    @classmethod
    def of(cls, table: DecisionTable, budget: Budget) -> GeneralisedDecisions:
        if table.is_inexact.any():
            matched = _conflicts(table, _packed(table), budget, by_class=True)
            owners, classes = table.originals, table.classes[table.distinct].tolist()
            mixed = {
                row: tuple(sorted([classes[row], *np.flatnonzero(matched[row]).tolist()]))
                for row in np.flatnonzero(matched.any(axis=1)).tolist()
            }
        else:
            owners, mixed = table.blocks, table.classes_in_conflict()
        numbers: dict[tuple[int, ...], int] = {
            (each,): each for each in range(table.classes[-1] + 1)
        }
        of_owner = np.full(len(table), -1, np.int32)
        of_owner[list(mixed)] = [numbers.setdefault(each, len(numbers)) for each in mixed.values()]
        return cls(list(numbers), np.maximum(of_owner[owners], table.classes))


def conflicting_rows(table: DecisionTable, budget: Budget) -> BoolArray:
    """Which rows are in conflict. The others are the positive region."""
    if not table.is_inexact.any():
        return table.conflicting
    return _conflicts(table, _packed(table), budget, by_class=False).ravel().take(table.originals)


def required_pairs(
    table: DecisionTable, rows: PackedRows, budget: Budget
) -> tuple[RequiredPairs, int]:
    """The pairs of the `distinct` rows to tell apart, and how many rows are in conflict."""
    conflicts = _conflicts(table, rows, budget, by_class=table.preserve != "pairs")
    conflicting = np.asarray(conflicts.any(axis=1))
    if table.preserve == "positive":
        conflicts[conflicting] = True
    exempt = None if table.preserve == "pairs" else conflicts
    required = RequiredPairs.of(table.classes[table.distinct], exempt)
    return required, int(conflicting[table.originals].sum())


def _packed(table: DecisionTable) -> PackedRows:
    return PackedRows.of(table, table.distinct)


def _conflicts(
    table: DecisionTable, rows: PackedRows, budget: Budget, *, by_class: bool
) -> BoolArray:
    """For each `distinct` row, a flag for each other class that it matches, or one for all."""
    classes = table.classes[table.distinct]
    width = int(classes[-1]) + 1 if by_class else 1
    if len(classes) * width > _MAX_FLAGS:
        raise InputError(
            f"{width:,} classes are too many for this question where unequal cells can match. "
            "Preserve pairs, or let a missing value be a value"
        )
    conflicts = np.zeros((len(classes), width), np.bool_)
    groups, place = rows.grouped(np.flatnonzero(~table.is_inexact)), 0
    ends = np.repeat(groups.starts[1:], np.diff(groups.starts))
    while place < len(classes):
        budget.check()
        place = _mark_conflicts(rows, classes, groups, ends, place, conflicts)
    return conflicts


@kernel(inner=True)
def _mark_conflicts(
    rows: PackedRows,
    classes: Codes,
    groups: RowGroups,
    ends: Codes,
    place: int,
    conflicts: BoolArray,
) -> int:
    """Flag the other classes that each row matches. With one flag a row, any class sets it."""
    last, compared = conflicts.shape[1] - 1, 0
    while place < len(ends) and compared < _PAIRS_PER_BATCH:
        row = groups.rows[place]
        for other in groups.rows[place + 1 : ends[place]]:
            matches, word = classes[row] != classes[other], 0
            while matches and word < len(rows.all_columns):
                matches, word = not difference(rows, row, other, word), word + 1
            if matches:
                conflicts[row, min(classes[other], last)] = True
                conflicts[other, min(classes[row], last)] = True
        compared += ends[place] - place
        place += 1
    return place
