"""Comparing pairs of rows. The columns on which two rows differ are their clause."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from secim.api.clauses import masks_of, masks_where
from secim.arrays import BoolArray, Codes, IntArray, Masks
from secim.kernels.grouping import HASH_MULTIPLIER
from secim.kernels.intrinsics import COMPARED_BYTES, differing_bytes, prefetch
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import Antichain, SubsetIndex, add_member, contains_member
from secim.reducts.decision_table.partition import RowGroups
from secim.reducts.decision_table.relations import Relation
from secim.reducts.decision_table.table import MISSING, DecisionTable

_WORK_PER_STEP = 100_000_000
"""Work is counted so that a unit takes about a nanosecond."""
PAIR_WORK = 2
ROW_WORK = 30

_WORK_PER_BATCH = _WORK_PER_STEP // 5
_LOOKUP_WORK = 15
_MEMO_BITS = 16
_ROWS_AHEAD = 128
_SHORT_WORDS = 8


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


class PackedRows(NamedTuple):
    """Rows laid out so that one vector instruction compares dozens of their cells.

    A row is planes of bytes: the lowest byte of every code, then the next, as needed.
    """

    words: Masks
    n_rows: int
    plane_words: int
    row_words: int
    all_columns: Masks
    """The set of all columns."""
    known: Masks
    """Each row's cells that are not missing. It has no rows if no column is inexact."""
    relation: Relation

    @classmethod
    def of(cls, table: DecisionTable, rows: Codes) -> PackedRows:
        """Pack some rows of a table, in the order given."""
        n_columns = len(table.columns)
        planes = max(1, -(-int(table.codes.max(initial=0)).bit_length() // 8))
        plane_words = max(1, -(-n_columns // 8))
        size = len(rows) * planes * plane_words
        words = np.zeros(size + 2 * COMPARED_BYTES // 8, np.uint64)
        _pack(table.codes, rows, words[:size].view(np.uint8).reshape(len(rows), planes, -1))
        all_columns = masks_where(np.ones((1, n_columns), np.bool_))[0]
        known = masks_where((table.codes[:, rows if table.is_inexact.any() else []] != MISSING).T)
        relation = table.relation.take(rows) if table.relation else Relation.none()
        sizes = len(rows), plane_words, planes * plane_words
        return cls(words, *sizes, all_columns, known, relation)

    def clauses_of(self, row: int, start: int = 0) -> Masks:
        """One row's clause against each row from `start` on."""
        clauses = np.empty((self.n_rows - start, len(self.all_columns)), np.uint64)
        _compare_one(self, row, start, clauses)
        return clauses

    def grouped(self, columns: IntArray) -> RowGroups:
        """Groups that keep together the rows which agree on these columns, and a few others."""
        wanted = np.zeros((self.row_words // self.plane_words, 8 * self.plane_words), np.uint8)
        wanted[:, columns] = 0xFF
        selectors = wanted.view(np.uint64).ravel()
        places = np.flatnonzero(selectors)
        hashes = np.empty(self.n_rows, np.int32)
        shift = np.uint64(64 - max(1, self.n_rows.bit_length() - 1))
        _hash(self, places, selectors[places], shift, hashes)
        return RowGroups.of(hashes)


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

        No column may be inexact. Afterwards, every clause that misses them contains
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
    if rows.row_words <= _SHORT_WORDS and not len(rows.known):
        while place < stop and _is_seen(
            scratch, _short_difference(rows, row, partners[np.uint64(place)])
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


@kernel(inner=True, forceinline=True)
def difference(rows: PackedRows, first: int, second: int, word: int) -> Any:
    """One word of the clause of two rows. The first has the lower class."""
    ours, theirs = first * rows.row_words + 8 * word, second * rows.row_words + 8 * word
    differing, plane = np.uint64(0), 0
    while plane < rows.row_words:
        low = differing_bytes(rows.words, ours + plane, theirs + plane)
        high = differing_bytes(rows.words, ours + plane + 4, theirs + plane + 4)
        differing |= low | high << np.uint64(32)
        plane += rows.plane_words
    if len(rows.relation.numbers):
        differing &= ~_related(rows.relation, first, second, word)
    if len(rows.known):
        return differing & rows.known[first, word] & rows.known[second, word]
    return differing & rows.all_columns[word]


@kernel(inner=True)
def _related(relation: Relation, first: int, second: int, word: int) -> Any:
    """One word of the columns in which the relation lets two rows match."""
    related, start = np.uint64(0), np.uint64(64 * word)
    for bit in range(np.uint64(min(64, len(relation.lowest) - 64 * word))):
        column = start + bit
        change = relation.numbers[second, column] - relation.numbers[first, column]
        is_within = (relation.lowest[column] <= change) & (change <= relation.highest[column])
        related |= np.uint64(is_within) << bit
    return related


@kernel(inner=True, forceinline=True)
def _short_difference(rows: PackedRows, first: int, second: int) -> Any:
    """The clause of two rows of at most `_SHORT_WORDS` with no inexact column, in one step."""
    ours, theirs = first * rows.row_words, second * rows.row_words
    plane_bits, row_bits = 8 * rows.plane_words, 8 * rows.row_words
    differing = differing_bytes(rows.words, ours, theirs)
    if row_bits > COMPARED_BYTES:
        differing |= differing_bytes(rows.words, ours + 4, theirs + 4) << np.uint64(32)
    differing &= ~np.uint64(0) >> np.uint64(64 - row_bits)
    differing |= differing >> np.uint64(plane_bits if plane_bits < row_bits else 0)
    differing |= differing >> np.uint64(2 * plane_bits if 2 * plane_bits < row_bits else 0)
    return differing & rows.all_columns[0]


@kernel(inner=True)
def _compare_one(rows: PackedRows, row: int, start: int, clauses: Masks) -> None:
    for other in range(start, rows.n_rows):
        for word in range(clauses.shape[1]):
            clauses[other - start, word] = difference(rows, min(row, other), max(row, other), word)


@kernel(inner=True)
def _pack(codes: Codes, rows: Codes, planes: Any) -> None:
    for place in range(len(rows)):
        for plane in range(planes.shape[1]):
            for column in range(len(codes)):
                planes[place, plane, column] = codes[column, rows[place]] >> 8 * plane & 0xFF


@kernel(inner=True)
def _hash(
    rows: PackedRows, places: IntArray, selectors: Masks, shift: np.uint64, hashes: Codes
) -> None:
    for row in range(rows.n_rows):
        mixed = np.uint64(0)
        for each in range(len(places)):
            mixed ^= rows.words[np.uint64(row * rows.row_words + places[each])] & selectors[each]
            mixed *= HASH_MULTIPLIER
            mixed ^= mixed >> np.uint64(32)
        hashes[row] = mixed * HASH_MULTIPLIER >> shift
