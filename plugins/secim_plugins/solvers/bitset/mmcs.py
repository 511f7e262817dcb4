"""The depth-first search, after Murakami and Uno's MMCS (Discrete Applied Mathematics, 2014).

A node has chosen some columns. A clause is *uncovered* if it has none of them, and *critical* for
a chosen column if it has that one alone; the other clauses no longer matter. Each chosen column
must keep a critical clause, so a candidate that is in all of them *violates* minimality, and
is removed. A candidate that is in every uncovered clause completes a reduct: it is a *leaf*. For
the rest, the node branches on the candidates of one uncovered clause, and each branch excludes
those tried before it.
"""

import numpy as np

import secim
from secim_plugins.solvers.bitset.node import (
    best_column,
    bit_of,
    clear,
    cost_of,
    drop_safe_segments,
    exceeds_limits,
    find_branches,
    has_leaf_after,
    keep_affordable,
    prune_candidates,
    rate_branches,
    size_of,
    take_leaves,
)
from secim_plugins.solvers.bitset.pool import (
    copy_critical,
    copy_rows,
    has_room_for_child,
    refill,
    rows_in,
    span,
)
from secim_plugins.solvers.bitset.state import (
    N_GAINS,
    ZERO,
    Families,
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
GOLDEN_RATIO = 0.6180339887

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
        if at.waiting:
            work = _finish_subtree(state, at, node, budget - spent)
        elif at.fresh:
            work = _visit(state, at, node)
        else:
            work = _branch(state, at, node)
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
    """Struct the reducts that end at a new node; then leave it, or prepare to search below it."""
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
        at.phase += GOLDEN_RATIO - (at.phase + GOLDEN_RATIO >= 1)
        node.share, node.credit = node.share / n_branches, at.phase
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
    if not _is_sampled(node, child):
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
def _is_sampled(node: Struct, child: Struct) -> bool:
    """Whether a probe goes down this branch, as in Knuth's estimate of a search tree's size.

    With fewer probes than branches, a branch that is taken stands for those that are skipped.
    """
    node.credit += node.share
    if node.credit < 1:
        return False
    node.credit -= 1
    child.share, child.weight = max(node.share, 1.0), node.weight / min(node.share, 1.0)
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
