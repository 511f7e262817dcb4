"""Finishing a small subtree, eight nodes at a time.

Near the leaves a node has so few clauses that loops, not arithmetic, would take the time. So a
subtree's candidates are renumbered to fit in 32 bits, and all its nodes share one copy of the
clauses. Each lane of a vector is then a different node, and one pass over the clauses serves eight.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim import popcount
from secim_plugins.solvers.bitset.pool import rows_in, word_of
from secim_plugins.solvers.bitset.simd import (
    any_set,
    append,
    deposit_bits,
    extract_bits,
    filled,
    load,
    popcounts,
    repeat,
    store,
    where,
)
from secim_plugins.solvers.bitset.state import (
    BLOCK,
    ONE,
    ZERO,
    Families,
    Pool,
    Struct,
    Subtree,
    Words,
    inlined,
)

LANES = 8
NONE, ALL = np.uint32(0), ~np.uint32(0)
CHOSEN, CANDIDATES, WATCHED = range(3)
PREFIXES, LEAVES = range(2)

MAX_CANDIDATES = 32
BASE_LOAD, LOAD_PER_CANDIDATE = 300, 25
"""A subtree is searched here if it has at most this many rows, and this many more for each
candidate short of the most. A larger one gains more from shrinking copies than from one pass."""
UNCOVERED_LOAD = 5
"""An uncovered row takes about as long as this many critical ones."""


def new_subtree() -> Subtree:
    """Arrays large enough for any subtree that `is_small_subtree`."""
    n_rows = BASE_LOAD + LOAD_PER_CANDIDATE * MAX_CANDIDATES
    # The stack holds the children of at most one batch of nodes for each depth. Below them lies a
    # batch of nodes without candidates, which fill the spare lanes when few are waiting.
    stack = np.empty((3, LANES * (MAX_CANDIDATES + 1) ** 2), np.uint32)
    stack[:, :LANES] = 0
    rows, stops = np.empty(BLOCK * n_rows + LANES, np.uint32), np.empty(n_rows, np.int64)
    return Subtree(rows, stops, stack, found=np.empty((2, 1000), np.uint32))


@inlined
def is_small_subtree(n_candidates: int, n_uncovered: int, n_critical: int) -> bool:
    """Whether a node's subtree is small enough."""
    spare = MAX_CANDIDATES - n_candidates
    rows = n_critical + UNCOVERED_LOAD * n_uncovered
    return spare >= 0 and rows <= BASE_LOAD + LOAD_PER_CANDIDATE * spare


@inlined
def _narrow(pool: Pool, segment: int, candidates: Words, rows: NDArray[np.uint32]) -> int:
    """Write a segment's rows with their candidates renumbered, and return how many there are."""
    start, n_rows = pool.starts[segment], rows_in(pool, segment)
    shift = ZERO
    for word in range(pool.width):
        mask = candidates[word]
        if mask:
            for row in range(n_rows):
                bits = extract_bits(word_of(pool, start + row, word), mask)
                rows[row] = bits << shift | rows[row] if shift else bits
            shift += np.uint64(popcount(mask))
    store(rows, n_rows, filled(ALL))
    return n_rows


@inlined
def start_subtree(
    subtree: Subtree, pool: Pool, node: Struct, candidates: Words, n_bits: int
) -> None:
    """Put a node on the empty stack, with those of its segments that can still run out."""
    top = n_segments = 0
    for segment in range(node.uncovered, node.end):
        n_rows = _narrow(pool, segment, candidates, subtree.rows[top:])
        out_of_reach = filled(NONE)
        for row in range(top, top + n_rows, LANES):
            out_of_reach |= load(subtree.rows, row) == filled(NONE)
        if not any_set(out_of_reach):
            top += (n_rows + BLOCK - 1) & -BLOCK
            subtree.stops[n_segments] = top
            n_segments += 1
    node.end = node.uncovered + n_segments
    subtree.stack[CHOSEN, LANES] = subtree.stack[WATCHED, LANES] = NONE
    subtree.stack[CANDIDATES, LANES] = (ONE << np.uint64(n_bits)) - ONE


@inlined
def _shared(rows: NDArray[np.uint32], start: int, stop: int, chosen: Any, met: Any) -> Any:
    """For each lane, the columns in all the rows whose chosen columns are exactly `met`."""
    shared = filled(ALL)
    for run in range(start, stop, BLOCK):
        for offset in range(BLOCK):
            clause = repeat(rows, run + offset)
            shared &= clause | (clause & chosen != met)
    return shared


@inlined
def _violating(subtree: Subtree, n_segments: int, chosen: Any, watched: Any) -> Any:
    """The columns that would make redundant one chosen above the subtree, or a watched one."""
    violating = nothing = filled(NONE)
    for segment in range(1, n_segments):
        violating |= _shared(
            subtree.rows, subtree.stops[segment - 1], subtree.stops[segment], chosen, nothing
        )
    while any_set(watched):
        owner = watched & -watched
        watched ^= owner
        violating |= _shared(subtree.rows, 0, subtree.stops[0], chosen, owner) & (owner != nothing)
    return violating


@inlined
def _scan_uncovered(rows: NDArray[np.uint32], n_rows: int, chosen: Any, candidates: Any) -> Any:
    """Read the rows that were uncovered at the subtree's root.

    Return the leaves, the uncovered clause with the fewest candidates, and the chosen columns that
    have a critical clause which no candidate is in.
    """
    tightest = safe = nothing = filled(NONE)
    leaves, fewest = candidates, filled(ALL)
    for row in range(n_rows):
        clause = repeat(rows, row)
        met = clause & chosen
        covered = met != nothing
        leaves &= clause | covered
        safe |= met & (clause & (chosen | candidates) == met & -met)
        size = popcounts(clause & candidates) | covered
        tightest = where(size < fewest, clause, tightest)
        fewest = where(size < fewest, size, fewest)
    return leaves, tightest, safe


@inlined
def search_subtree(
    at: Struct, subtree: Subtree, node: Struct, n_uncovered: int, space: int, budget: int
) -> Any:
    """Visit nodes, within `space` for families and `budget` for work; return how much of each."""
    stack, waiting, n_segments = subtree.stack, at.waiting, node.end - node.uncovered
    last_depth = filled(np.uint32(min(max(at.max_size - node.size - 1, 0), MAX_CANDIDATES)))
    n_found = work = 0
    while waiting and n_found + LANES <= space and work < budget:
        chosen, candidates = load(stack[CHOSEN], waiting), load(stack[CANDIDATES], waiting)
        watched = load(stack[WATCHED], waiting)
        top = max(waiting, LANES)
        if any_set(chosen):
            candidates &= ~_violating(subtree, n_segments, chosen, watched)
        leaves, branches, safe = _scan_uncovered(subtree.rows, n_uncovered, chosen, candidates)
        append(subtree.found[PREFIXES], n_found, chosen, leaves)
        n_found = append(subtree.found[LEAVES], n_found, leaves, leaves)
        candidates ^= leaves
        branches &= candidates & (popcounts(chosen) < last_depth)
        while any_set(branches):
            column = branches & -branches
            branches ^= column
            candidates ^= column
            append(stack[CHOSEN], top, chosen | column, column)
            append(stack[WATCHED], top, watched & ~safe | column, column)
            top = append(stack[CANDIDATES], top, candidates, column)
        waiting = top - LANES
        work += subtree.stops[n_segments - 1] + 2 * UNCOVERED_LOAD * n_uncovered + 250
    at.waiting = waiting
    return n_found, work


@inlined
def widen(
    subtree: Subtree, n_found: int, chosen: Words, candidates: Words, found: Families, start: int
) -> None:
    """Copy the subtree's families to `found` from `start` on, in the table's column numbers."""
    shift = ZERO
    for word in range(len(found.prefixes)):
        prefix, mask = chosen[word], candidates[word]
        prefixes, leaves = found.prefixes[word, start:], found.leaves[word, start:]
        for family in range(n_found):
            prefixes[family] = prefix | deposit_bits(subtree.found[PREFIXES, family] >> shift, mask)
            leaves[family] = deposit_bits(subtree.found[LEAVES, family] >> shift, mask)
        shift += np.uint64(popcount(mask))
