"""Filling the pool: each node gets its own compact copy of the clauses that matter to it.

Nothing has to be undone on the way back, and the copies shrink quickly with depth.
"""

from typing import Any

import numpy as np

import secim
from secim import lowest_bit, popcount
from secim_plugins.solvers.bitset.simd import append, filled, load, store
from secim_plugins.solvers.bitset.state import BLOCK, FULL, ONE, ZERO, Pool, Struct, Words, inlined


@inlined
def word_of(pool: Pool, row: int, word: int) -> Any:
    """One word of a row."""
    return pool.words[np.uint64(row * pool.width + word)]


@inlined
def block_of(pool: Pool, row: int, block: int) -> Any:
    """One vector of a row's words."""
    return load(pool.words, row * pool.width + BLOCK * block)


@inlined
def _close(pool: Pool, segment: int, start: int, stop: int) -> None:
    """Record a segment, and put rows of all ones in the gap of `BLOCK` rows that follows it.

    Such rows lack no column, so a loop that runs past the end of the segment never keeps them as
    uncovered, and among critical clauses they change nothing.
    """
    pool.starts[segment], pool.stops[segment] = start, stop
    for word in range(pool.width):
        store(pool.words, stop * pool.width + BLOCK * word, filled(FULL))


@inlined
def _meeting_flags(pool: Pool, start: int, n_rows: int, columns: Words) -> np.uint64:
    """One bit for each of up to 64 rows, set if the row has any of the columns."""
    flags = ZERO
    for word in range(pool.width):
        tested = columns[word]
        if tested:
            found = ZERO
            for row in range(start + n_rows - 1, start - 1, -1):
                found += found + np.uint64(word_of(pool, row, word) & tested != ZERO)
            flags |= found
    return flags


@inlined
def copy_rows(pool: Pool, source: int, target: int, columns: Words, meeting: bool) -> None:
    """Make `target`, the next segment, of the rows of `source` that meet, or miss, the columns."""
    words, width, unwanted = pool.words, pool.width, FULL if meeting else ZERO
    first, last = pool.starts[source], pool.stops[source]
    start = stop = pool.stops[target - 1] + BLOCK
    if width == 1:
        tested = filled(columns[0])
        for row in range(first, last, BLOCK):
            rows = load(words, row)
            stop = append(words, stop, rows, (rows & tested == filled(ZERO)) ^ filled(unwanted))
    else:
        for run in range(first, last, 64):
            n_rows = min(last - run, 64)
            wanted = ~_meeting_flags(pool, run, n_rows, columns) ^ unwanted
            wanted &= FULL >> np.uint64(64 - n_rows)
            while wanted:
                for block in range(pool.n_blocks):
                    row = block_of(pool, run + lowest_bit(wanted), block)
                    store(words, stop * width + BLOCK * block, row)
                wanted &= wanted - ONE
                stop += 1
    _close(pool, target, start, stop)


@inlined
def copy_critical(pool: Pool, parent: Struct, node: Struct, move: Words) -> None:
    """Follow a node's uncovered clauses with what the move leaves of the parent's critical ones.

    The uncovered clauses that the move met are critical for it, and come last. A forced move needs
    no such segment: each of its columns was the only candidate of a clause.
    """
    for segment in range(parent.uncovered + 1, parent.end + 1 - parent.forced):
        is_new = segment == parent.end
        copy_rows(pool, parent.uncovered if is_new else segment, node.end, move, is_new)
        node.end += 1
    node.pending = -1


@inlined
def _segment_of(clause: Words, chosen: Words, n_chosen: int) -> int:
    """0 if no chosen column is in the clause; i if only the i-th is; otherwise `n_chosen` + 1."""
    n_met = segment = n_before = 0
    for word in range(len(clause)):
        met = clause[word] & chosen[word]
        n_met += popcount(met)
        segment += (n_before + popcount(chosen[word] & (met - ONE)) + 1) * (met != ZERO)
        n_before += popcount(chosen[word])
    return segment if n_met <= 1 else n_chosen + 1


@inlined
def refill(pool: Pool, node: Struct, chosen: Words, clauses: secim.Masks) -> None:
    """Start the pool afresh with one node's segments, by a counting sort of all the clauses."""
    node.uncovered, node.end = 0, node.size + 1
    for segment in range(node.end + 1):
        pool.stops[segment] = 0
    for row in range(len(clauses)):
        pool.stops[_segment_of(clauses[row], chosen, node.size)] += 1
    start = 0
    for segment in range(node.end):
        stop = start + pool.stops[segment]
        _close(pool, segment, start, stop)
        pool.stops[segment], start = start, stop + BLOCK
    for row in range(len(clauses)):
        segment = _segment_of(clauses[row], chosen, node.size)
        if segment < node.end:
            for word in range(pool.width):
                pool.words[pool.stops[segment] * pool.width + word] = clauses[row, word]
            pool.stops[segment] += 1


@inlined
def rows_in(pool: Pool, segment: int) -> int:
    """How many rows a segment has."""
    return int(pool.stops[segment] - pool.starts[segment])


@inlined
def span(pool: Pool, node: Struct) -> int:
    """How many rows of the pool a node takes up, gaps included."""
    return int(pool.stops[node.end - 1] + BLOCK - pool.starts[node.uncovered])


@inlined
def has_room_for_child(pool: Pool, node: Struct) -> bool:
    """Whether a copy of the node's rows, with one more segment, fits after them."""
    top = pool.stops[node.end - 1] + span(pool, node) + 4 * BLOCK
    return bool(top * pool.width <= len(pool.words))
