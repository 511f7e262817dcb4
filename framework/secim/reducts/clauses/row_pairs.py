"""Comparing pairs of rows. The columns on which two rows differ are their clause."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from secim.api.clauses import masks_of
from secim.arrays import BoolArray, IntArray, Masks
from secim.kernels.intrinsics import prefetch
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import Antichain, SubsetIndex, add_member, contains_member
from secim.reducts.clauses.packing import SHORT_WORDS, PackedRows, difference, short_difference
from secim.reducts.decision_table.partition import HASH_MULTIPLIER, Codes, RowGroups

_WORK_PER_STEP = 100_000_000
"""Work is counted so that a unit takes about a nanosecond."""
PAIR_WORK = 2
ROW_WORK = 30

_WORK_PER_BATCH = _WORK_PER_STEP // 5
_LOOKUP_WORK = 15
_MEMO_BITS = 16
_ROWS_AHEAD = 128


class RequiredPairs(NamedTuple):
    """Which pairs of rows must be told apart. The rows are sorted by label."""

    labels: Codes
    next_label: Codes
    """For each row, the first row with a later label."""
    exempt: BoolArray
    """Shape (rows, labels): the labels from which a row need not be told apart. A pair is skipped
    if that holds for both of its rows. With shape (0, 0), none is."""

    @classmethod
    def of(cls, labels: Codes, exempt: BoolArray | None = None) -> RequiredPairs:
        """All pairs of rows with different labels, except those that are `exempt`."""
        ends = np.cumsum(np.bincount(labels), dtype=np.int32)
        return cls(labels, ends[labels], np.zeros((0, 0), np.bool_) if exempt is None else exempt)

    @property
    def n_pairs(self) -> int:
        """How many pairs have different labels."""
        return len(self.labels) ** 2 - int(self.next_label.sum(dtype=np.int64))


class _Scratch(NamedTuple):
    cursor: IntArray
    """Where to go on: a group, a place in it, and the partner's place."""
    agreed: Masks
    """The columns of the sweep. Rows that differ on them share a group by chance."""
    clause: Masks
    memo: Masks


class PairComparer:
    """Adds the clauses of pairs of rows to a family of clauses."""

    def __init__(self, rows: PackedRows, required: RequiredPairs, clauses: Antichain) -> None:
        self.rows, self.required, self.clauses = rows, required, clauses
        self.work = 0
        # Most pairs repeat a clause that was seen a moment ago; this remembers them by hash.
        self._memo = np.zeros(1 << _MEMO_BITS, np.uint64)

    def spend(self, work: int, budget: Budget) -> None:
        """Record some work."""
        self.work += work
        budget.check(work / _WORK_PER_STEP)

    def sweep(self, columns: IntArray, budget: Budget) -> Iterator[float]:
        """Compare all pairs that agree on these columns, yielding the share done.

        The columns must have no missing cells. Afterwards, every clause that misses them contains
        a known clause. With no columns, that is every clause of the table.
        """
        groups = self.rows.grouped(columns)
        self.spend(ROW_WORK * len(groups.rows), budget)
        agreed, clause = masks_of([columns.tolist(), []], self.clauses.n_columns)
        scratch = _Scratch(np.zeros(3, np.int64), agreed, clause, self._memo)
        cursor = scratch.cursor
        while cursor[0] < len(groups.starts) - 1:
            self.clauses.make_room(budget)
            index = self.clauses.index
            work = _compare(self.rows, self.required, groups, index, scratch)
            self.spend(work, budget)
            yield float(cursor[1] / len(groups.rows))


@kernel(inner=True)
def _compare(
    rows: PackedRows,
    required: RequiredPairs,
    groups: RowGroups,
    index: SubsetIndex,
    scratch: _Scratch,
) -> int:
    """Go on from the cursor until a pause is due, and give the work done."""
    cursor, words = scratch.cursor, len(scratch.clause)
    group, place, resumed, work = cursor[0], cursor[1], cursor[2], 0
    fetched = place
    while group < len(groups.starts) - 1:
        stop, first = np.int64(groups.starts[group + 1]), place
        while fetched < min(place + _ROWS_AHEAD, len(groups.rows)):
            prefetch(rows.words, groups.rows[fetched] * rows.row_words)
            prefetch(rows.words, groups.rows[fetched] * rows.row_words + (rows.row_words - 1 | 3))
            prefetch(required.next_label, groups.rows[fetched])
            fetched += 1
        while place < stop - 1:
            row = groups.rows[place]
            while first < stop and groups.rows[first] < required.next_label[row]:
                first += 1
            partner = max(first, resumed)
            while partner < stop:
                if work > _WORK_PER_BATCH or index.size[0] == len(index.masks):
                    cursor[0], cursor[1], cursor[2] = group, place, partner
                    return work
                start = partner
                if words == 1:
                    partner = _next_unseen(rows, row, groups.rows, partner, stop, scratch)
                work += PAIR_WORK * (partner - start)
                if partner < stop:
                    _add_clause(rows, required, row, groups.rows[partner], index, scratch)
                    work += _LOOKUP_WORK * (words + index.size[0] // 512)
                    partner += 1
            place, resumed = place + 1, 0
        group, place = group + 1, stop
    cursor[0], cursor[1] = group, place
    return work


@kernel(inner=True, forceinline=True)
def _slot(clause: Any) -> Any:
    return clause * HASH_MULTIPLIER >> np.uint64(64 - _MEMO_BITS)


@kernel(inner=True, forceinline=True)
def _is_seen(scratch: _Scratch, clause: Any) -> Any:
    return (clause & scratch.agreed[0] != 0) | (scratch.memo[_slot(clause)] == clause)


@kernel(inner=True, forceinline=True)
def _next_unseen(
    rows: PackedRows, row: int, partners: Codes, place: int, stop: Any, scratch: _Scratch
) -> int:
    if rows.row_words <= SHORT_WORDS and not len(rows.known):
        while place < stop and _is_seen(
            scratch, short_difference(rows, row, partners[np.uint64(place)])
        ):
            place += 1
    else:
        while place < stop and _is_seen(
            scratch, difference(rows, row, partners[np.uint64(place)], 0)
        ):
            place += 1
    return place


@kernel(inner=True, forceinline=True)
def _add_clause(
    rows: PackedRows,
    required: RequiredPairs,
    row: int,
    other: int,
    index: SubsetIndex,
    scratch: _Scratch,
) -> None:
    exempt, labels = required.exempt, required.labels
    if len(exempt) and exempt[row, labels[other]] and exempt[other, labels[row]]:
        return
    clause, union = scratch.clause, np.uint64(0)
    for word in range(len(clause)):
        clause[word] = difference(rows, row, other, word)
        if clause[word] & scratch.agreed[word]:
            return
        union |= clause[word]
    scratch.memo[_slot(clause[0])] = clause[0]
    if union and not contains_member(index, index.size[0], clause):
        add_member(index, clause, row * len(labels) + other)
