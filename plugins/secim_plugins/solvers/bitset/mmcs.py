"""The depth-first search, after Murakami and Uno's MMCS (Discrete Applied Mathematics, 2014).

A node has chosen some columns. A clause is *uncovered* if it has none of them, and *critical* for
a chosen column if it has that one alone; the other clauses no longer matter. Each chosen column
must keep a critical clause, so a candidate that is in all of them *violates* minimality, and is
removed. A candidate that is in every uncovered clause completes a reduct: it is a *leaf*. For the
rest, the node branches on the candidates of one uncovered clause, and each branch excludes those
tried before it.
"""

from typing import Any

import numpy as np

import secim
from secim import lowest_bit, popcount
from secim_plugins.solvers.bitset.pool import (
    block_of,
    copy_critical,
    copy_rows,
    has_room_for_child,
    refill,
    rows_in,
    span,
    word_of,
)
from secim_plugins.solvers.bitset.simd import any_set, filled, load, repeat, store
from secim_plugins.solvers.bitset.state import (
    BLOCK,
    N_GAINS,
    ONE,
    ZERO,
    Families,
    Pool,
    State,
    Struct,
    Words,
    inlined,
)
from secim_plugins.solvers.bitset.subtree import (
    is_small_subtree,
    search_subtree,
    start_subtree,
    widen,
)

NODE_WORK = 500
"""What a node costs beyond its rows, in the rough processor cycles in which work is counted."""
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
"""Those of Knuth's linear congruential generator."""
MAX_ROWS_EXAMINED = 32
"""Dropping a segment only saves time, so only this many of its rows are examined."""
ROWS_SAMPLED = 2048
"""Branches are rated on this many uncovered clauses."""
MAX_COLUMNS_COMPARED = 16

_pasted = secim.kernel(inline="always")
"""Pastes a function into `advance`: to compile it apart, with all the state, takes seconds more."""


@secim.kernel(inner=True)
def advance(state: State, budget: int, enough: int) -> int:
    """Go on until `enough` families are found or `budget` work is done; return the work done."""
    at, pool = state.cursor[0], state.pool
    at.n_found = spent = 0
    while at.depth >= 0 and spent < budget and at.n_found < enough:
        node = state.path.nodes[at.depth]
        if at.depth < at.resident or not (at.fresh or at.waiting or has_room_for_child(pool, node)):
            # A full pool starts again from this node. Its ancestors do so when their turn comes.
            refill(pool, node, state.path.chosen[at.depth], state.clauses)
            at.resident = at.depth
            spent += 10 * state.clauses.size
        n_found = at.n_found
        if at.waiting:
            work = _finish_subtree(state, at, node, budget - spent)
        elif at.fresh:
            work = _visit(state, at, node)
        else:
            work = _branch(state, at, node)
        for family in range(n_found, at.n_found if at.is_sampling else 0):
            state.found.weights[family] = node.weight
        at.work += node.weight * work
        spent += work
    return spent


@inlined
def _record(at: Struct, found: Families, prefix: Words, leaves: Words) -> None:
    for word in range(len(found.prefixes)):
        found.prefixes[word, at.n_found], found.leaves[word, at.n_found] = (
            prefix[word],
            leaves[word],
        )
    at.n_found += 1


@_pasted
def _visit(state: State, at: Struct, node: Struct) -> int:
    """Record the reducts that end at a new node; then leave it, or prepare to search below it."""
    path, pool, depth = state.path, state.pool, at.depth
    chosen, candidates, leaves = path.chosen[depth], path.candidates[depth], path.scratch
    source = path.nodes[depth - (node.pending >= 0)]
    n_uncovered, work = rows_in(pool, node.uncovered), NODE_WORK + pool.width * span(pool, source)
    at.fresh, at.depth = False, depth - 1
    if node.size + (n_uncovered > 0) > at.max_size or node.cost > at.max_cost:
        return work
    if not n_uncovered:  # Held or forced columns have met every clause.
        for segment in range(node.uncovered + 1, node.end):
            if not rows_in(pool, segment):
                return work
        clear(pool, leaves)
        _record(at, state.found, chosen, leaves)
        return work

    prune_candidates(pool, node, source, candidates)
    if take_leaves(pool, node, candidates, leaves) and (
        at.max_cost == np.inf or keep_affordable(leaves, state.costs, node.cost, at.max_cost)
    ):
        _record(at, state.found, chosen, leaves)
    n_branches = find_branches(pool, node, candidates, path.branches[depth])
    if not n_branches or node.size + 2 > at.max_size:
        return work

    at.depth = depth
    n_critical, n_candidates = drop_safe_segments(pool, node, candidates), size_of(candidates)
    if at.max_cost == np.inf and is_small_subtree(n_candidates, n_uncovered, n_critical):
        start_subtree(state.subtree, pool, node, candidates, n_candidates)
        at.waiting = 1
    else:
        rate_branches(pool, node, path.branches[depth], state.costs, path.gains[depth % N_GAINS])
        node.forced = n_branches == 1
        if at.is_sampling:
            _share_probes(at, node, n_branches, n_candidates, n_uncovered)
    return 2 * work


@_pasted
def _branch(state: State, at: Struct, node: Struct) -> int:
    """Enter a node's most promising branch, unless it is pruned. With none left, leave the node."""
    path, pool, depth = state.path, state.pool, at.depth
    candidates, branches, move = path.candidates[depth], path.branches[depth], path.move
    column = best_column(branches, path.gains[depth % N_GAINS])
    if column < 0:
        at.depth -= 1
        return 0
    for word in range(pool.width):
        single = bit_of(column) if word == column >> 6 else ZERO
        move[word] = branches[word] if node.forced else single
        branches[word] ^= move[word]
        candidates[word] ^= move[word]
        path.chosen[depth + 1, word] = path.chosen[depth, word] | move[word]
        path.candidates[depth + 1, word] = candidates[word]
    child = path.nodes[depth + 1]
    child.size, child.cost = node.size + size_of(move), node.cost + cost_of(move, state.costs)
    if at.is_sampling and not _is_sampled(node, child):
        at.has_skipped = True
        return 0
    is_last_but_one = child.size + 1 == at.max_size and not node.forced
    if is_last_but_one and not has_leaf_after(pool, node, candidates, column):
        return NODE_WORK // 2

    child.uncovered, child.end, child.pending = node.end, node.end + 1, column
    copy_rows(pool, node.uncovered, child.uncovered, move, False)
    if not exceeds_limits(at, pool, child, candidates, state.costs, path.scratch):
        # With one uncovered clause left, every candidate is a leaf, and no copy is needed.
        if node.forced or rows_in(pool, child.uncovered) > 1:
            copy_critical(pool, node, child, move)
        at.fresh, at.depth = True, depth + 1
    return NODE_WORK // 2 + 2 * pool.width * rows_in(pool, node.uncovered)


@inlined
def _share_probes(
    at: Struct, node: Struct, n_branches: int, n_candidates: int, n_uncovered: int
) -> None:
    """Share a node's probes among its branches, in rough proportion to their reducts.

    A branch excludes the columns of those before it, and so lacks the reducts that hold them. That
    is about the share of the candidates that a reduct still needs.
    """
    needed = np.log2(n_uncovered + 1.0) / 2
    node.decay = max(1 - needed / n_candidates, 0.5)
    node.share *= (1 - node.decay) / (1 - node.decay**n_branches)
    at.random = at.random * MULTIPLIER + INCREMENT
    node.credit = (at.random >> np.uint64(11)) / 2.0**53


@inlined
def _is_sampled(node: Struct, child: Struct) -> bool:
    """Whether a probe goes down this branch, as in Knuth's estimate of a search tree's size.

    With fewer probes than branches, a branch that is taken stands for those that are skipped.
    """
    share, node.share = node.share, node.share * node.decay
    node.credit += min(share, 1.0)
    if node.credit < 1:
        return False
    node.credit -= 1
    child.share, child.weight = max(share, 1.0), node.weight / min(share, 1.0)
    return True


@_pasted
def _finish_subtree(state: State, at: Struct, node: Struct, budget: int) -> int:
    """Go on with the search of a small subtree, and leave the node when that is over."""
    subtree, found, path = state.subtree, state.found, state.path
    space = min(found.prefixes.shape[1] - at.n_found, subtree.found.shape[1])
    n_found, work = search_subtree(
        at, subtree, node, rows_in(state.pool, node.uncovered), space, budget
    )
    widen(subtree, n_found, path.chosen[at.depth], path.candidates[at.depth], found, at.n_found)
    at.n_found += n_found
    at.depth -= not at.waiting
    return int(work + 30 * n_found)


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
