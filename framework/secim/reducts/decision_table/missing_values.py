"""Tables in which a gap matches anything, so that a row may match rows that differ from each other.

The definitions are those of Kryszkiewicz, "Rough set approach to incomplete information systems",
1998.
"""

from __future__ import annotations

import numpy as np

from secim.arrays import BoolArray
from secim.errors import InputError
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.clauses.packing import PackedRows, difference
from secim.reducts.clauses.row_pairs import Duties
from secim.reducts.decision_table.partition import Codes, Groups, blocks_of
from secim.reducts.decision_table.table import DecisionTable

_MAX_FLAGS = 2**28
_PAIRS_PER_BATCH = 2**23


def duties_with_gaps(table: DecisionTable, rows: PackedRows, watch: Budget) -> tuple[Duties, int]:
    """What the table's `distinct` rows must be told from, and how many rows are in conflict."""
    classes = table.classes[table.distinct]
    width = 1 if table.preserve == "pairs" else int(classes[-1]) + 1
    if len(classes) * width > _MAX_FLAGS:
        raise InputError(
            f"preserve: {width:,} classes are too many for {table.preserve!r} where a missing "
            "value matches anything. Preserve pairs, or let a missing value be a value"
        )
    rivals = np.zeros((len(classes), width), np.bool_)
    groups, place = rows.grouped(np.flatnonzero(~table.has_missing)), 0
    ends = np.repeat(groups.starts[1:], np.diff(groups.starts))
    while place < len(classes):
        watch.check()
        place = _mark_rivals(rows, classes, groups, ends, place, rivals)
    conflicting = rivals.any(axis=1)
    copies = np.bincount(blocks_of([table.blocks, table.classes], len(table)))
    if table.preserve == "positive":
        rivals[conflicting] = True
    excused = None if table.preserve == "pairs" else rivals
    return Duties.of(classes, excused), int(copies[conflicting].sum())


@kernel(inner=True)
def _mark_rivals(
    rows: PackedRows, classes: Codes, groups: Groups, ends: Codes, place: int, rivals: BoolArray
) -> int:
    """Flag the other classes that each row matches. With one flag a row, any class sets it."""
    last, compared = rivals.shape[1] - 1, 0
    while place < len(ends) and compared < _PAIRS_PER_BATCH:
        row = groups.rows[place]
        for other in groups.rows[place + 1 : ends[place]]:
            matches, word = classes[row] != classes[other], 0
            while matches and word < len(rows.everything):
                matches, word = not difference(rows, row, other, word), word + 1
            if matches:
                rivals[row, min(classes[other], last)] = True
                rivals[other, min(classes[row], last)] = True
        compared += ends[place] - place
        place += 1
    return place
