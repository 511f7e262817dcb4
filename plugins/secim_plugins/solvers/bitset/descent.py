"""The depth-first search, after Murakami and Uno's MMCS (Discrete Applied Mathematics, 2014).

A node has chosen some columns. A clause is *uncovered* if it has none of them, and *critical* for
a chosen column if it has that one alone; the other clauses no longer matter. Each chosen column
must keep a critical clause, so a candidate that is in all of them is struck. A candidate that is in
every uncovered clause is an *ending*: it completes a reduct. For the rest, the node branches on the
candidates of one uncovered clause, and each branch does without those tried before it.
"""

import numpy as np

import secim
from secim_plugins.solvers.bitset.columns import best_of, bit_of, cost_of, size_of
from secim_plugins.solvers.bitset.limits import can_end_after, is_out_of_reach, keep_affordable
from secim_plugins.solvers.bitset.node import (
    clear,
    drop_safe_segments,
    find_branches,
    rate_branches,
    strike,
    take_endings,
)
from secim_plugins.solvers.bitset.pool import (
    gather,
    has_room_for_child,
    rows_in,
    sift,
    sift_critical,
    span,
)
from secim_plugins.solvers.bitset.state import N_GAINS, ZERO, Families, Record, State, Words, step
from secim_plugins.solvers.bitset.sweep import run_sweep, start_sweep, suits_sweep, widen

NODE_WORK = 500
"""What a node costs beyond its rows, in the rough processor cycles in which work is counted."""
GOLDEN = 0.6180339887

_stage = secim.kernel(inline="always")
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
            gather(pool, node, state.path.chosen[at.depth], state.clauses)
            at.resident = at.depth
            spent += 10 * state.clauses.size
        if at.waiting:
            work = _sweep(state, at, node, budget - spent)
        elif at.fresh:
            work = _visit(state, at, node)
        else:
            work = _branch(state, at, node)
        at.work += node.weight * work
        spent += work
    return spent


@step
def _record(at: Record, found: Families, stem: Words, endings: Words) -> None:
    for word in range(len(found.stems)):
        found.stems[word, at.n_found], found.endings[word, at.n_found] = stem[word], endings[word]
    at.n_found += 1


@_stage
def _visit(state: State, at: Record, node: Record) -> int:
    """Record the reducts that end at a new node; then leave it, or prepare to search below it."""
    path, pool, depth = state.path, state.pool, at.depth
    chosen, candidates, endings = path.chosen[depth], path.candidates[depth], path.scratch
    source = path.nodes[depth - (node.pending >= 0)]
    n_uncovered, work = rows_in(pool, node.uncovered), NODE_WORK + pool.width * span(pool, source)
    at.fresh, at.depth = False, depth - 1
    if node.size + (n_uncovered > 0) > at.max_size or node.cost > at.max_cost:
        return work
    if not n_uncovered:  # Held or forced columns have met every clause.
        for segment in range(node.uncovered + 1, node.end):
            if not rows_in(pool, segment):
                return work
        clear(pool, endings)
        _record(at, state.found, chosen, endings)
        return work

    strike(pool, node, source, candidates)
    if take_endings(pool, node, candidates, endings) and (
        at.max_cost == np.inf or keep_affordable(endings, state.costs, node.cost, at.max_cost)
    ):
        _record(at, state.found, chosen, endings)
    n_branches = find_branches(pool, node, candidates, path.branches[depth])
    if not n_branches or node.size + 2 > at.max_size:
        return work

    at.depth = depth
    n_critical, n_candidates = drop_safe_segments(pool, node, candidates), size_of(candidates)
    if at.max_cost == np.inf and suits_sweep(n_candidates, n_uncovered, n_critical):
        start_sweep(state.sweep, pool, node, candidates, n_candidates)
        at.waiting = 1
    else:
        rate_branches(pool, node, path.branches[depth], state.costs, path.gains[depth % N_GAINS])
        node.forced = n_branches == 1
        at.phase += GOLDEN - (at.phase + GOLDEN >= 1)
        node.share, node.credit = node.share / n_branches, at.phase
    return 2 * work


@_stage
def _branch(state: State, at: Record, node: Record) -> int:
    """Enter a node's most promising branch, unless it is pruned. With none left, leave the node."""
    path, pool, depth = state.path, state.pool, at.depth
    candidates, branches, move = path.candidates[depth], path.branches[depth], path.move
    column = best_of(branches, path.gains[depth % N_GAINS])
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
    if is_last_but_one and not can_end_after(pool, node, candidates, column):
        return NODE_WORK // 2

    child.uncovered, child.end, child.pending = node.end, node.end + 1, column
    sift(pool, node.uncovered, child.uncovered, move, False)
    if not is_out_of_reach(at, pool, child, candidates, state.costs, path.scratch):
        # With one uncovered clause left, every candidate is an ending, and no copy is needed.
        if node.forced or rows_in(pool, child.uncovered) > 1:
            sift_critical(pool, node, child, move)
        at.fresh, at.depth = True, depth + 1
    return NODE_WORK // 2 + 2 * pool.width * rows_in(pool, node.uncovered)


@step
def _is_sampled(node: Record, child: Record) -> bool:
    """Whether a probe goes down this branch, as in Knuth's estimate of a search tree's size.

    With fewer probes than branches, a branch that is taken stands for those that are skipped.
    """
    node.credit += node.share
    if node.credit < 1:
        return False
    node.credit -= 1
    child.share, child.weight = max(node.share, 1.0), node.weight / min(node.share, 1.0)
    return True


@_stage
def _sweep(state: State, at: Record, node: Record, budget: int) -> int:
    """Go on with the sweep of a node's subtree, and leave the node when that is over."""
    sweep, found, path = state.sweep, state.found, state.path
    space = min(found.stems.shape[1] - at.n_found, sweep.found.shape[1])
    n_found, work = run_sweep(at, sweep, node, rows_in(state.pool, node.uncovered), space, budget)
    widen(sweep, n_found, path.chosen[at.depth], path.candidates[at.depth], found, at.n_found)
    at.n_found += n_found
    at.depth -= not at.waiting
    return int(work + 30 * n_found)
