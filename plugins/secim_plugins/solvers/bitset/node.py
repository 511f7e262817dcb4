"""What the search reads from the rows of one node."""

from typing import Any

import numpy as np

import secim
from secim.kernels.bits import lowest_bit, popcount
from secim_plugins.solvers.bitset.columns import bit_of
from secim_plugins.solvers.bitset.lanes import any_set, filled, load, repeat, store
from secim_plugins.solvers.bitset.pool import block_of, word_of
from secim_plugins.solvers.bitset.state import BLOCK, ONE, ZERO, Pool, Record, Words, step

ROWS_GLANCED_AT = 32
"""To drop a segment only saves time, so a long one is not searched to its end for a reason to."""
ROWS_SAMPLED = 2048
"""Branches are rated on this many uncovered clauses."""


@step
def shared_by(pool: Pool, segment: int, block: int, among: Any, column: int, holding: bool) -> Any:
    """Of one block of columns, those in every row of a segment that holds, or lacks, `column`.

    If `column` is -1, every row counts as lacking it.
    """
    word, bit = max(column, 0) >> 6, filled(bit_of(column) if column >= 0 else ZERO)
    wanted = bit if holding else filled(ZERO)
    for run in range(pool.starts[segment], pool.stops[segment], BLOCK):
        if not any_set(among):
            break
        for offset in range(BLOCK):
            row = run + offset
            ignored = repeat(pool.words, row * pool.width + word) & bit != wanted
            among &= block_of(pool, row, block) | ignored
    return among


@step
def strike(pool: Pool, node: Record, source: Record, candidates: Words) -> None:
    """Strike the candidates that meet no uncovered clause, or would make a chosen one redundant.

    While a column is pending, `source` is the node's parent, whose rows are read in place.
    """
    for block in range(pool.n_blocks):
        left = filled(ZERO)
        for row in range(pool.starts[node.uncovered], pool.stops[node.uncovered]):
            left |= block_of(pool, row, block)
        left &= load(candidates, BLOCK * block)
        for segment in range(source.uncovered + (node.pending < 0), source.end):
            left ^= shared_by(pool, segment, block, left, node.pending, segment == source.uncovered)
        store(candidates, BLOCK * block, left)


@step
def take_endings(pool: Pool, node: Record, candidates: Words, endings: Words) -> bool:
    """Move the candidates that are in every uncovered clause to `endings`; say if there are any."""
    found = False
    for block in range(pool.n_blocks):
        before = load(candidates, BLOCK * block)
        shared = shared_by(pool, node.uncovered, block, before, -1, False)
        store(endings, BLOCK * block, shared)
        store(candidates, BLOCK * block, before ^ shared)
        found |= any_set(shared)
    return found


@step
def meets(pool: Pool, row: int, columns: Words) -> bool:
    """Whether a row has any of the columns."""
    shared = filled(ZERO)
    for block in range(pool.n_blocks):
        shared |= block_of(pool, row, block) & load(columns, BLOCK * block)
    return bool(any_set(shared))


@step
def add_row(pool: Pool, row: int, candidates: Words, columns: Words) -> None:
    """Add a row's candidates to the columns."""
    for block in range(pool.n_blocks):
        at = BLOCK * block
        store(columns, at, load(columns, at) | block_of(pool, row, block) & load(candidates, at))


@step
def clear(pool: Pool, columns: Words) -> None:
    """Empty a column set."""
    for block in range(pool.n_blocks):
        store(columns, BLOCK * block, filled(ZERO))


@step
def find_branches(pool: Pool, node: Record, candidates: Words, branches: Words) -> int:
    """Make the branches the candidates of the uncovered clause with the fewest; return how many.

    If that is one, they are the candidates of all such clauses.
    """
    clear(pool, branches)
    fewest, tightest = 1 << 62, 0
    for row in range(pool.starts[node.uncovered], pool.stops[node.uncovered]):
        size = 0
        for word in range(pool.width):
            size += popcount(word_of(pool, row, word) & candidates[np.uint64(word)])
        if size == 0:
            return 0
        if size == 1:
            add_row(pool, row, candidates, branches)
        if size < fewest:
            fewest, tightest = size, row
    add_row(pool, tightest, candidates, branches)
    return fewest


@step
def drop_safe_segments(pool: Pool, node: Record, candidates: Words) -> int:
    """Forget the chosen columns that have a critical clause which no candidate is in.

    They can never become redundant. Return the number of critical clauses that are left.
    """
    end, n_critical = node.uncovered + 1, 0
    for segment in range(end, node.end):
        start, stop = pool.starts[segment], pool.stops[segment]
        for row in range(start, min(stop, start + ROWS_GLANCED_AT)):
            if not meets(pool, row, candidates):
                break
        else:
            pool.starts[end], pool.stops[end] = start, stop
            n_critical += stop - start
            end += 1
    node.end = end
    return n_critical


@step
def rate_branches(
    pool: Pool, node: Record, branches: Words, costs: secim.FloatArray, gains: secim.FloatArray
) -> None:
    """Count the uncovered clauses that each branch meets, for its cost."""
    start = pool.starts[node.uncovered]
    stop = min(pool.stops[node.uncovered], start + ROWS_SAMPLED)
    for word in range(pool.width):
        rest = branches[word]
        while rest:
            place, n_met = lowest_bit(rest), ONE
            rest &= rest - ONE
            for row in range(start, stop):
                n_met += word_of(pool, row, word) >> np.uint64(place) & ONE
            gains[64 * word + place] = n_met / costs[64 * word + place]
