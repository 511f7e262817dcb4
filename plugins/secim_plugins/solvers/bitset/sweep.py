"""Finishing a small subtree, eight nodes at a time.

Near the leaves a node has so few clauses that loops, not arithmetic, would take the time. So a
subtree's candidates are renumbered to fit in 32 bits, and all its nodes share one copy of the
clauses. Each lane of a vector is then a different node, and one pass over the clauses serves eight.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.kernels.bits import popcount
from secim_plugins.solvers.bitset.lanes import (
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
from secim_plugins.solvers.bitset.pool import rows_in, word_of
from secim_plugins.solvers.bitset.state import (
    BLOCK,
    ONE,
    ZERO,
    Families,
    Pool,
    Record,
    Sweep,
    Words,
    step,
)

LANES = 8
NONE, ALL = np.uint32(0), ~np.uint32(0)
CHOSEN, CANDIDATES, WATCHED = range(3)
STEMS, ENDINGS = range(2)

MAX_CANDIDATES = 32
LEAST_LOAD, LOAD_PER_CANDIDATE = 300, 25
"""A subtree is swept once it has this many rows, and this many more for each candidate short of
the most. A larger one gains more from copies that shrink than from sharing a pass."""
UNCOVERED_LOAD = 5
"""An uncovered row takes about as long as this many critical ones."""


def new_sweep() -> Sweep:
    """Arrays large enough for any subtree that `suits_sweep`."""
    n_rows = LEAST_LOAD + LOAD_PER_CANDIDATE * MAX_CANDIDATES
    # The stack holds the children of at most one batch of nodes for each depth. Below them lies a
    # batch of nodes without candidates, which fill the spare lanes when few are waiting.
    stack = np.empty((3, LANES * (MAX_CANDIDATES + 1) ** 2), np.uint32)
    stack[:, :LANES] = 0
    rows, stops = np.empty(BLOCK * n_rows + LANES, np.uint32), np.empty(n_rows, np.int64)
    return Sweep(rows, stops, stack, found=np.empty((2, 1000), np.uint32))


@step
def suits_sweep(n_candidates: int, n_uncovered: int, n_critical: int) -> bool:
    """Whether a node's subtree is small enough."""
    spare = MAX_CANDIDATES - n_candidates
    rows = n_critical + UNCOVERED_LOAD * n_uncovered
    return spare >= 0 and rows <= LEAST_LOAD + LOAD_PER_CANDIDATE * spare


@step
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


@step
def start_sweep(sweep: Sweep, pool: Pool, node: Record, candidates: Words, n_bits: int) -> None:
    """Put a node on the empty stack, with those of its segments that can still run out."""
    top = n_segments = 0
    for segment in range(node.uncovered, node.end):
        n_rows = _narrow(pool, segment, candidates, sweep.rows[top:])
        out_of_reach = filled(NONE)
        for row in range(top, top + n_rows, LANES):
            out_of_reach |= load(sweep.rows, row) == filled(NONE)
        if not any_set(out_of_reach):
            top += (n_rows + BLOCK - 1) & -BLOCK
            sweep.stops[n_segments] = top
            n_segments += 1
    node.end = node.uncovered + n_segments
    sweep.stack[CHOSEN, LANES] = sweep.stack[WATCHED, LANES] = NONE
    sweep.stack[CANDIDATES, LANES] = (ONE << np.uint64(n_bits)) - ONE


@step
def _shared(rows: NDArray[np.uint32], start: int, stop: int, chosen: Any, met: Any) -> Any:
    """For each lane, the columns in all the rows whose chosen columns are exactly `met`."""
    shared = filled(ALL)
    for run in range(start, stop, BLOCK):
        for offset in range(BLOCK):
            clause = repeat(rows, run + offset)
            shared &= clause | (clause & chosen != met)
    return shared


@step
def _fatal(sweep: Sweep, n_segments: int, chosen: Any, watched: Any) -> Any:
    """The columns that would make redundant one chosen before the sweep, or a watched one."""
    fatal = nothing = filled(NONE)
    for segment in range(1, n_segments):
        fatal |= _shared(
            sweep.rows, sweep.stops[segment - 1], sweep.stops[segment], chosen, nothing
        )
    while any_set(watched):
        owner = watched & -watched
        watched ^= owner
        fatal |= _shared(sweep.rows, 0, sweep.stops[0], chosen, owner) & (owner != nothing)
    return fatal


@step
def _survey(rows: NDArray[np.uint32], n_rows: int, chosen: Any, candidates: Any) -> Any:
    """Read the rows that were uncovered when the sweep began.

    Return the endings, the uncovered clause with the fewest candidates, and the chosen columns that
    have a critical clause which no candidate is in.
    """
    tightest = safe = nothing = filled(NONE)
    endings, fewest = candidates, filled(ALL)
    for row in range(n_rows):
        clause = repeat(rows, row)
        met = clause & chosen
        covered = met != nothing
        endings &= clause | covered
        safe |= met & (clause & (chosen | candidates) == met & -met)
        size = popcounts(clause & candidates) | covered
        tightest = where(size < fewest, clause, tightest)
        fewest = where(size < fewest, size, fewest)
    return endings, tightest, safe


@step
def run_sweep(
    at: Record, sweep: Sweep, node: Record, n_uncovered: int, space: int, budget: int
) -> Any:
    """Visit nodes, within `space` for families and `budget` for work; return how much of each."""
    stack, waiting, n_segments = sweep.stack, at.waiting, node.end - node.uncovered
    last_depth = filled(np.uint32(min(max(at.max_size - node.size - 1, 0), MAX_CANDIDATES)))
    n_found = work = 0
    while waiting and n_found + LANES <= space and work < budget:
        chosen, candidates = load(stack[CHOSEN], waiting), load(stack[CANDIDATES], waiting)
        watched = load(stack[WATCHED], waiting)
        top = max(waiting, LANES)
        if any_set(chosen):
            candidates &= ~_fatal(sweep, n_segments, chosen, watched)
        endings, branches, safe = _survey(sweep.rows, n_uncovered, chosen, candidates)
        append(sweep.found[STEMS], n_found, chosen, endings)
        n_found = append(sweep.found[ENDINGS], n_found, endings, endings)
        candidates ^= endings
        branches &= candidates & (popcounts(chosen) < last_depth)
        while any_set(branches):
            column = branches & -branches
            branches ^= column
            candidates ^= column
            append(stack[CHOSEN], top, chosen | column, column)
            append(stack[WATCHED], top, watched & ~safe | column, column)
            top = append(stack[CANDIDATES], top, candidates, column)
        waiting = top - LANES
        work += sweep.stops[n_segments - 1] + 2 * UNCOVERED_LOAD * n_uncovered + 250
    at.waiting = waiting
    return n_found, work


@step
def widen(
    sweep: Sweep, n_found: int, chosen: Words, candidates: Words, found: Families, start: int
) -> None:
    """Copy the sweep's families to `found` from `start` on, in the table's column numbers."""
    shift = ZERO
    for word in range(len(found.stems)):
        stem, mask = chosen[word], candidates[word]
        stems, endings = found.stems[word, start:], found.endings[word, start:]
        for family in range(n_found):
            stems[family] = stem | deposit_bits(sweep.found[STEMS, family] >> shift, mask)
            endings[family] = deposit_bits(sweep.found[ENDINGS, family] >> shift, mask)
        shift += np.uint64(popcount(mask))
