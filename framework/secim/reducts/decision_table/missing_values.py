"""The tolerance relation: a missing cell matches any value, so matching is not transitive.

The definitions are those of Kryszkiewicz, "Rough set approach to incomplete information systems",
1998.
"""

from __future__ import annotations

import numpy as np

from secim.arrays import BoolArray, Codes
from secim.errors import InputError
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.clauses.row_pairs import PackedRows, RequiredPairs, difference
from secim.reducts.decision_table.partition import RowGroups, blocks_of
from secim.reducts.decision_table.table import DecisionTable

_MAX_FLAGS = 2**28
_PAIRS_PER_BATCH = 2**23


def required_pairs(
    table: DecisionTable, rows: PackedRows, budget: Budget
) -> tuple[RequiredPairs, int]:
    """The pairs of the `distinct` rows to tell apart, and how many rows are in conflict."""
    classes = table.classes[table.distinct]
    width = 1 if table.preserve == "pairs" else int(classes[-1]) + 1
    if len(classes) * width > _MAX_FLAGS:
        raise InputError(
            f"preserve: {width:,} classes are too many for {table.preserve!r} where a missing "
            "value matches anything. Preserve pairs, or let a missing value be a value"
        )
    conflicts = np.zeros((len(classes), width), np.bool_)
    groups, place = rows.grouped(np.flatnonzero(~table.has_missing)), 0
    ends = np.repeat(groups.starts[1:], np.diff(groups.starts))
    while place < len(classes):
        budget.check()
        place = _mark_conflicts(rows, classes, groups, ends, place, conflicts)
    conflicting = conflicts.any(axis=1)
    copies = np.bincount(blocks_of([table.blocks, table.classes], len(table)))
    if table.preserve == "positive":
        conflicts[conflicting] = True
    exempt = None if table.preserve == "pairs" else conflicts
    return RequiredPairs.of(classes, exempt), int(copies[conflicting].sum())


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
