"""Listing the minimal rules for one set of classes, each once.

A rule's items must together exclude every row of the other classes, and each must exclude one that
no other does. So rules are minimal hitting sets, and this is Murakami and Uno's search, as for
reducts. But one search serves all the rows of a class: it only adds items that some row has
together with those chosen. Solving each row's clauses would find a rule once for every row that
supports it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from secim.arrays import BoolArray, Codes, IntArray
from secim.kernels.jit import kernel
from secim.parallel.budget import Budget
from secim.reducts.decision_table.table import MISSING
from secim.reducts.rules.concept import NO_ITEM, Concept, RuleBatch

_WORK_PER_STEP = 50_000_000
_RULES_PER_BATCH = 4096
_ROWS_TRIED = 16
"""A node branches on the best of this many rows."""

_LEVEL = np.dtype([(key, np.int64) for key in ("inside", "outside", "start", "next", "stop")])
"""How many rows inside and outside the concept match a node, and its range of branches."""
_DEPTH, _FOUND, _IS_CUT_SHORT = range(3)


class _Search(NamedTuple):
    cells: Codes
    columns: IntArray
    classes: Codes
    is_seed: BoolArray
    inside: Codes
    """The rows of the concept's classes. Those that match a node come first."""
    outside: Codes
    """Likewise the other rows. Behind them lie those that each chosen item has excluded."""
    critical_ends: IntArray
    """For each depth and chosen item, the end of the rows that this item alone excludes."""
    levels: Any
    chosen: Codes
    branches: Codes
    is_tried: BoolArray
    """The items that an earlier branch has covered."""
    is_offered: BoolArray
    cursor: IntArray
    found: Codes
    supports: IntArray
    min_length: int
    min_support: int


class MinimalRules:
    """The search for a concept's rules whose length is in a range."""

    def __init__(self, concept: Concept, lengths: range, min_support: int) -> None:
        items, n_items, length = concept.items, len(concept.items.columns), lengths[-1]
        self._search = _Search(
            items.of_cells,
            items.columns,
            concept.class_places,
            concept.is_seed,
            np.flatnonzero(concept.class_places >= 0).astype(np.int32),
            concept.outside,
            np.empty((length + 1, length), np.int64),
            np.zeros(length + 1, _LEVEL),
            np.empty(length, np.int32),
            np.empty(length * n_items, np.int32),
            np.zeros(n_items, np.bool_),
            np.zeros(n_items, np.bool_),
            np.zeros(3, np.int64),
            np.empty((_RULES_PER_BATCH, length), np.int32),
            np.empty((_RULES_PER_BATCH, len(concept.classes)), np.int64),
            lengths[0],
            min_support,
        )

    @property
    def has_longer(self) -> bool:
        """Once the search is over: whether there may be longer rules."""
        return bool(self._search.cursor[_IS_CUT_SHORT])

    def batches(self, budget: Budget) -> Iterator[RuleBatch]:
        """Search to the end."""
        search, cursor = self._search, self._search.cursor
        search.levels[0] = len(search.inside), len(search.outside), 0, 0, 0
        _offer_branches(search, 0)
        while cursor[_DEPTH] >= 0:
            work, count = _advance(search), cursor[_FOUND]
            yield RuleBatch(search.found[:count].copy(), search.supports[:count].copy())
            budget.check(work / _WORK_PER_STEP)


@kernel(inner=True)
def _advance(search: _Search) -> int:
    """Go on until a batch is full or a step of work is done, and give the work."""
    cursor, levels, length = search.cursor, search.levels, len(search.chosen)
    depth, work, cursor[_FOUND] = cursor[_DEPTH], 0, 0
    while depth >= 0 and work < _WORK_PER_STEP and cursor[_FOUND] < len(search.found):
        level, child = levels[depth], levels[depth + 1]
        if level.next == level.stop:
            for place in range(level.start, level.stop):
                search.is_tried[search.branches[place]] = False
            depth -= 1
            continue
        item = search.chosen[depth] = search.branches[level.next]
        search.is_tried[item], level.next = True, level.next + 1
        work += 100 + level.inside + level.outside
        is_last = depth + 1 == length
        is_rule = not _any_matches(search, search.outside, 0, level.outside, item)
        if depth + 1 < search.min_length if is_rule else is_last and cursor[_IS_CUT_SHORT]:
            continue
        if not _stays_minimal(search, depth, item):
            continue
        child.inside = _matching_first(search, search.inside, 0, level.inside, item)
        if child.inside < search.min_support:
            continue
        if is_rule:
            _record(search, depth + 1)
        elif is_last:
            cursor[_IS_CUT_SHORT] = True
        else:
            work += _descend(search, depth, item) + child.inside * search.cells.shape[1]
            depth += 1
    cursor[_DEPTH] = depth
    return work


@kernel(inner=True)
def _stays_minimal(search: _Search, depth: int, item: int) -> bool:
    """Whether each chosen item still has a row that it alone excludes, if `item` joins them."""
    for earlier in range(depth):
        start, stop = search.levels[earlier + 1].outside, search.critical_ends[depth, earlier]
        if not _any_matches(search, search.outside, start, stop, item):
            return False
    return True


@kernel(inner=True)
def _descend(search: _Search, depth: int, item: int) -> int:
    """Make the child of a node, and give the work. Rows only move within their own range."""
    level, child, ends, work = (
        search.levels[depth],
        search.levels[depth + 1],
        search.critical_ends,
        0,
    )
    for earlier in range(depth):
        start, stop = search.levels[earlier + 1].outside, ends[depth, earlier]
        ends[depth + 1, earlier] = _matching_first(search, search.outside, start, stop, item)
        work += stop - start
    ends[depth + 1, depth] = level.outside
    child.outside = _matching_first(search, search.outside, 0, level.outside, item)
    child.start = level.stop
    _offer_branches(search, depth + 1)
    return work


@kernel(inner=True)
def _offer_branches(search: _Search, depth: int) -> None:
    """The branches are the seeds' items that exclude one of the rows that still match."""
    level, cells, branches, is_offered = (
        search.levels[depth],
        search.cells,
        search.branches,
        search.is_offered,
    )
    stop = level.start
    for row in search.inside[: level.inside]:
        is_seed = search.is_seed[row]
        for item in search.chosen[:depth]:
            is_seed &= cells[row, search.columns[item]] == item
        for item in cells[row, : cells.shape[1] * is_seed]:
            if item != MISSING and not (is_offered[item] or search.is_tried[item]):
                is_offered[item], branches[stop] = True, item
                stop += 1
    # The row that has the most of these items leaves the fewest branches.
    hardest, most = 0, -1
    for row in search.outside[: min(level.outside, _ROWS_TRIED)]:
        shared = 0
        for item in cells[row]:
            shared += item == MISSING or is_offered[item]
        if shared > most:
            hardest, most = row, shared
    level.next = level.stop = level.start
    for item in branches[level.start : stop]:
        is_offered[item] = False
        if not _meets(cells[hardest, search.columns[item]], item):
            branches[level.stop] = item
            level.stop += 1


@kernel(inner=True)
def _record(search: _Search, length: int) -> None:
    place = search.cursor[_FOUND]
    search.cursor[_FOUND] += 1
    for depth in range(len(search.chosen)):
        search.found[place, depth] = search.chosen[depth] if depth < length else NO_ITEM
    search.supports[place, :] = 0
    for row in search.inside[: search.levels[length].inside]:
        search.supports[place, search.classes[row]] += 1


@kernel(inner=True, forceinline=True)
def _meets(cell: int, item: int) -> bool:
    return (cell == item) | (cell == MISSING)


@kernel(inner=True)
def _any_matches(search: _Search, rows: Codes, start: int, stop: int, item: int) -> bool:
    column = np.uint64(search.columns[item])
    for row in rows[start:stop]:  # noqa: SIM110
        if _meets(search.cells[np.uint64(row), column], item):
            return True
    return False


@kernel(inner=True)
def _matching_first(search: _Search, rows: Codes, start: int, stop: int, item: int) -> int:
    """Move the rows of a range that meet an item to its front, and give their end."""
    column, end = np.uint64(search.columns[item]), np.uint64(start)
    for place in range(np.uint64(start), np.uint64(stop)):
        row = rows[place]
        rows[place], rows[end] = rows[end], row
        end += np.uint64(_meets(search.cells[np.uint64(row), column], item))
    return int(np.int64(end))
