"""The steps of the search at one node: its candidates, its branches, and pruning by a limit."""

from typing import Any

import numpy as np

import secim
from secim import lowest_bit, popcount
from secim_plugins.solvers.bitset.pool import block_of, word_of
from secim_plugins.solvers.bitset.simd import any_set, filled, load, repeat, store
from secim_plugins.solvers.bitset.state import BLOCK, ONE, ZERO, Pool, Struct, Words, inlined

MAX_ROWS_EXAMINED = 32
"""Dropping a segment only saves time, so only this many of its rows are examined."""
ROWS_SAMPLED = 2048
"""Branches are rated on this many uncovered clauses."""
MAX_COLUMNS_COMPARED = 16


@inlined
def bit_of(column: int) -> np.uint64:
    """A column's bit within its word."""
    return ONE << np.uint64(column & 63)


@inlined
def size_of(columns: Words) -> int:
    """How many columns there are."""
    size = 0
    for word in range(len(columns)):
        size += popcount(columns[word])
    return size


@inlined
def cost_of(columns: Words, costs: secim.FloatArray) -> float:
    """The total cost of the columns."""
    cost = 0.0
    for word in range(len(columns)):
        rest = columns[word]
        while rest:
            cost += costs[64 * word + lowest_bit(rest)]
            rest &= rest - ONE
    return cost


@inlined
def best_column(columns: Words, gains: secim.FloatArray) -> int:
    """The column with the greatest gain, the earliest on a tie; -1 if there are no columns.

    Of very many columns only the first few words are compared, or taking each in turn would cost
    the square of their number.
    """
    best, most, n_compared = -1, -np.inf, 0
    for word in range(len(columns)):
        if n_compared >= MAX_COLUMNS_COMPARED:
            break
        rest = columns[word]
        n_compared += popcount(rest)
        while rest:
            column = 64 * word + lowest_bit(rest)
            rest &= rest - ONE
            if gains[column] > most:
                best, most = column, gains[column]
    return best


@inlined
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


@inlined
def prune_candidates(pool: Pool, node: Struct, source: Struct, candidates: Words) -> None:
    """Remove the candidates that meet no uncovered clause, or would make a chosen one redundant.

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


@inlined
def take_leaves(pool: Pool, node: Struct, candidates: Words, leaves: Words) -> bool:
    """Move the candidates that are in every uncovered clause to `leaves`; say if there are any."""
    found = False
    for block in range(pool.n_blocks):
        before = load(candidates, BLOCK * block)
        shared = shared_by(pool, node.uncovered, block, before, -1, False)
        store(leaves, BLOCK * block, shared)
        store(candidates, BLOCK * block, before ^ shared)
        found |= any_set(shared)
    return found


@inlined
def meets(pool: Pool, row: int, columns: Words) -> bool:
    """Whether a row has any of the columns."""
    shared = filled(ZERO)
    for block in range(pool.n_blocks):
        shared |= block_of(pool, row, block) & load(columns, BLOCK * block)
    return bool(any_set(shared))


@inlined
def add_row(pool: Pool, row: int, candidates: Words, columns: Words) -> None:
    """Add a row's candidates to the columns."""
    for block in range(pool.n_blocks):
        at = BLOCK * block
        store(columns, at, load(columns, at) | block_of(pool, row, block) & load(candidates, at))


@inlined
def clear(pool: Pool, columns: Words) -> None:
    """Empty a column set."""
    for block in range(pool.n_blocks):
        store(columns, BLOCK * block, filled(ZERO))


@inlined
def find_branches(pool: Pool, node: Struct, candidates: Words, branches: Words) -> int:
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


@inlined
def drop_safe_segments(pool: Pool, node: Struct, candidates: Words) -> int:
    """Forget the chosen columns that have a critical clause which no candidate is in.

    They can never become redundant. Return the number of critical clauses that are left.
    """
    end, n_critical = node.uncovered + 1, 0
    for segment in range(end, node.end):
        start, stop = pool.starts[segment], pool.stops[segment]
        for row in range(start, min(stop, start + MAX_ROWS_EXAMINED)):
            if not meets(pool, row, candidates):
                break
        else:
            pool.starts[end], pool.stops[end] = start, stop
            n_critical += stop - start
            end += 1
    node.end = end
    return n_critical


@inlined
def rate_branches(
    pool: Pool, node: Struct, branches: Words, costs: secim.FloatArray, gains: secim.FloatArray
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


@inlined
def has_leaf_after(pool: Pool, node: Struct, candidates: Words, column: int) -> bool:
    """Whether `column` and one other candidate can meet all of a node's uncovered clauses."""
    for block in range(pool.n_blocks):
        among = load(candidates, BLOCK * block)
        if any_set(shared_by(pool, node.uncovered, block, among, column, False)):
            return True
    return False


@inlined
def _least_cost(pool: Pool, row: int, candidates: Words, costs: secim.FloatArray) -> float:
    least = np.inf
    for word in range(pool.width):
        rest = word_of(pool, row, word) & candidates[word]
        while rest:
            least = min(least, costs[64 * word + lowest_bit(rest)])
            rest &= rest - ONE
    return least


@inlined
def exceeds_limits(
    at: Struct, pool: Pool, node: Struct, candidates: Words, costs: secim.FloatArray, taken: Words
) -> bool:
    """Whether uncovered clauses that share no candidate need more size or cost than is left."""
    start, stop = pool.starts[node.uncovered], pool.stops[node.uncovered]
    size, cost, has_budget = node.size, node.cost, at.max_cost < np.inf
    if size + stop - start <= at.max_size and not has_budget:
        return False
    clear(pool, taken)
    for row in range(start, stop):
        if not meets(pool, row, taken):
            add_row(pool, row, candidates, taken)
            size += 1
            cost += _least_cost(pool, row, candidates, costs) if has_budget else 0.0
            if size > at.max_size or cost > at.max_cost:
                return True
    return False


@inlined
def keep_affordable(columns: Words, costs: secim.FloatArray, spent: float, max_cost: float) -> bool:
    """Remove the columns that would take `spent` past `max_cost`; say whether any is left."""
    any_left = False
    for word in range(len(columns)):
        rest = columns[word]
        while rest:
            column = 64 * word + lowest_bit(rest)
            rest &= rest - ONE
            if spent + costs[column] > max_cost:
                columns[word] ^= bit_of(column)
            else:
                any_left = True
    return any_left
