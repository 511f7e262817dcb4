"""Pruning for a query's greatest size and cost."""

import numpy as np

import secim
from secim.kernels.bits import lowest_bit
from secim_plugins.solvers.bitset.columns import bit_of
from secim_plugins.solvers.bitset.lanes import any_set, load
from secim_plugins.solvers.bitset.node import add_row, clear, meets, shared_by
from secim_plugins.solvers.bitset.pool import word_of
from secim_plugins.solvers.bitset.state import BLOCK, ONE, Pool, Record, Words, step


@step
def can_end_after(pool: Pool, node: Record, candidates: Words, column: int) -> bool:
    """Whether `column` and one other candidate can meet all of a node's uncovered clauses."""
    for block in range(pool.n_blocks):
        among = load(candidates, BLOCK * block)
        if any_set(shared_by(pool, node.uncovered, block, among, column, False)):
            return True
    return False


@step
def _least_cost(pool: Pool, row: int, candidates: Words, costs: secim.FloatArray) -> float:
    least = np.inf
    for word in range(pool.width):
        rest = word_of(pool, row, word) & candidates[word]
        while rest:
            least = min(least, costs[64 * word + lowest_bit(rest)])
            rest &= rest - ONE
    return least


@step
def is_out_of_reach(
    at: Record, pool: Pool, node: Record, candidates: Words, costs: secim.FloatArray, taken: Words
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


@step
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
