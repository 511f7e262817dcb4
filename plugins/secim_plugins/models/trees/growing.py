"""Growing the trees of many column subsets at once.

Subsets whose trees agree so far visit a node together, and each column is searched there once for
all of them. They part where they prefer different columns. So a subset pays only for the branches
in which its tree differs from the others', whatever the subsets are; a plain fit is a batch of one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.models.trees.chance import draw, seed_at
from secim_plugins.models.trees.choosing import LEAF, Batch, choose, gather
from secim_plugins.models.trees.compiling import Indices, Record, Records, entry, helper, integers
from secim_plugins.models.trees.cutting import EncodingOptions, Scratch
from secim_plugins.models.trees.sorting import SortedColumns
from secim_plugins.models.trees.targets import Node, Sample, node_of

_CELLS_A_CALL = 1 << 24
"""After about this much work the kernel returns, so that Python can act on Ctrl-C."""

_STRETCHES = integers("start", "stop", "asked_start", "asked_stop", "first", "last")
VISIT = np.dtype([*_STRETCHES, *integers("depth", "node", "stamp"), ("seed", np.uint64)])
"""A node that some subsets have yet to visit, with its stretches of `Walk.rows`, `Asked.rows` and
`Batch.order`. Its stamp is 0 until they have made their choices there."""

PROGRESS = np.dtype(integers("trees", "nodes", "cells", "height"))
"""How many trees are begun, nodes numbered and cells searched, and how high the stack is."""

BRANCH = np.dtype([*integers("column", "left"), ("limit", np.float64)])
"""A node of a kept tree. Values up to `limit` go to node `left`, and others to the next one."""


class Walk(NamedTuple):
    """A depth-first walk through one tree after another, which can be left and taken up again."""

    seeds: NDArray[np.uint64]
    """One for each tree."""
    pool: Indices
    """The training rows."""
    rows: Indices
    """Those in the present tree, arranged so that the rows of a node are adjacent."""
    stack: Records
    progress: Records


class Asked(NamedTuple):
    """Rows to predict while growing. Branches that none of them enters are not grown."""

    values: secim.FloatArray
    """Shape (columns, rows)."""
    rows: Indices
    sums: secim.FloatArray
    """Shape (subsets, rows, outputs). Each tree adds its prediction."""


class Kept(NamedTuple):
    """Where the trees of a batch of one are written, if no rows are asked for."""

    roots: secim.IntArray
    branches: Records
    leaves: secim.FloatArray
    """Shape (nodes, outputs): what a node predicts, if it is a leaf."""
    credits: secim.FloatArray
    """For each column, the sum over its splits of gain times weight."""


@entry
def grow(
    walk: Walk,
    batch: Batch,
    table: SortedColumns,
    sample: Sample,
    rules: EncodingOptions,
    scratch: Scratch,
    asked: Asked,
    kept: Kept,
) -> bool:
    """Walk on for a while, or until `kept` is full, and say whether all trees are done."""
    progress = walk.progress[0]
    keeping, pause = len(asked.rows) == 0, progress.cells + _CELLS_A_CALL
    while progress.height or progress.trees < len(walk.seeds):
        if progress.cells > pause or (keeping and progress.nodes + 3 > len(kept.branches)):
            return False
        if not progress.height:
            kept.roots[progress.trees] = progress.nodes
            _plant(walk, sample.weights, rules.bootstrap, len(asked.rows), len(batch.order))
        progress.height -= 1
        visit = walk.stack[progress.height]
        if not keeping and visit.asked_start == visit.asked_stop:
            continue
        if not visit.stamp:
            node = node_of(walk.rows[visit.start : visit.stop], sample, scratch.totals)
            visit.stamp = progress.cells = progress.cells + node.weight
            roomy = visit.depth < rules.max_depth and node.weight >= 2 * rules.min_leaf
            for place in range(visit.first, visit.last):
                member = batch.members[batch.order[place]]
                member.column = LEAF
                if roomy and node.impurity > 0:
                    cells = choose(member, batch, visit, table, node, sample, rules, scratch)
                    progress.cells += cells
                if member.column == LEAF:
                    _predict(node, visit, batch.order[place], asked, kept.leaves)
                else:
                    kept.credits[member.column] += batch.cuts[member.column].gain * node.weight
        _descend(walk, batch, table, rules.cuts, asked, kept.branches)
    return True


@helper
def _plant(
    walk: Walk, weights: secim.IntArray, bootstrap: bool, n_asked: int, n_members: int
) -> None:
    """Draw the next tree's rows, and put its root on the stack."""
    progress, pool, root = walk.progress[0], walk.pool, walk.stack[0]
    seed, n_rows = walk.seeds[progress.trees], 0
    for place in range(len(pool)):
        weights[pool[place]] = 0
    for place in range(len(pool)):
        weights[pool[draw(seed, place, len(pool)) if bootstrap else place]] += 1
    for place in range(len(pool)):
        walk.rows[n_rows] = pool[place]
        n_rows += weights[pool[place]] > 0
    root.start = root.asked_start = root.first = root.depth = root.stamp = 0
    root.stop, root.asked_stop, root.last = n_rows, n_asked, n_members
    root.seed, root.node = seed_at(seed, -1), progress.nodes
    progress.trees, progress.nodes, progress.height = progress.trees + 1, progress.nodes + 1, 1


@helper
def _predict(
    node: Node, visit: Record, number: int, asked: Asked, leaves: secim.FloatArray
) -> None:
    """Make a leaf of a node, for one member of the batch."""
    for output in range(len(node.totals)):
        prediction = node.totals[output] / node.weight
        if len(leaves):
            leaves[visit.node, output] = prediction
        for place in range(visit.asked_start, visit.asked_stop):
            asked.sums[number, asked.rows[place], output] += prediction


@helper
def _descend(
    walk: Walk, batch: Batch, table: SortedColumns, cuts: int, asked: Asked, branches: Records
) -> None:
    """Go on from the visit just popped with the members that agree; the others wait their turn."""
    progress = walk.progress[0]
    # The copy lies where the second child will go at the highest, so it lasts while it is needed.
    visit, parent = walk.stack[progress.height], walk.stack[progress.height + 2]
    walk.stack[progress.height + 2] = visit
    agreeing = gather(batch.order[visit.first : visit.last], batch.members)
    parent.last = visit.first = visit.first + agreeing
    progress.height += visit.first < visit.last
    leader = batch.members[batch.order[parent.first]]
    if len(branches):
        branches[visit.node].column = leader.column
    if leader.column == LEAF:
        return
    values = table.values[leader.column]
    limit = _limit(values[leader.below], values[leader.above], cuts)
    if len(branches):
        branches[visit.node].limit, branches[visit.node].left = limit, progress.nodes
    rows = walk.rows[visit.start : visit.stop]
    asked_rows = asked.rows[visit.asked_start : visit.asked_stop]
    middle = visit.start + _partition(rows, table.ranks[leader.column], leader.below)
    asked_middle = visit.asked_start + _partition(asked_rows, asked.values[leader.column], limit)
    for side in range(2):
        walk.stack[progress.height] = parent
        child = walk.stack[progress.height]
        if side:
            child.start, child.asked_start = middle, asked_middle
        else:
            child.stop, child.asked_stop = middle, asked_middle
        child.depth, child.stamp = child.depth + 1, 0
        child.seed, child.node = seed_at(child.seed, -1 - side), progress.nodes
        progress.height, progress.nodes = progress.height + 1, progress.nodes + 1


@helper
def _limit(below: float, above: float, cuts: int) -> float:
    """The greatest value that goes left of a cut between two values."""
    if cuts:
        return float(np.nextafter(above, below))
    midpoint = below / 2 + above / 2
    return midpoint if below <= midpoint < above else below


@helper
def _partition(rows: Indices, keys: Indices | secim.FloatArray, limit: float) -> int:
    """Bring to the front the rows whose keys are at most `limit`, and count them."""
    count = 0
    for place in range(len(rows)):
        row, front = rows[place], np.uint64(count)
        rows[place], rows[front] = rows[front], row
        count += keys[row] <= limit
    return count
