"""Growing the trees of many column subsets at once.

Subsets whose trees agree so far visit a node together, and each column is searched there once for
all of them. They diverge where they choose different columns. So a subset costs only the branches
in which its tree differs from the others', whatever the subsets are; a plain fit is a batch of one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import secim
from secim_plugins.models.trees._types import Indices, Record, Records, inline_kernel, int_fields
from secim_plugins.models.trees.criterion import NodeRows, Targets, summarise_node
from secim_plugins.models.trees.presort import SortedColumns
from secim_plugins.models.trees.rng import random_below, splitmix64
from secim_plugins.models.trees.splitter import (
    LEAF,
    SplitBuffers,
    SubsetSplits,
    TreeOptions,
    choose_column,
    group_by_column,
)

_CELLS_PER_CALL = 1 << 24
"""After about this much work the kernel returns, so that Python can act on Ctrl-C."""

_RANGES = int_fields("start", "stop", "predict_start", "predict_stop", "first", "last")
VISIT = np.dtype([*_RANGES, *int_fields("depth", "node", "stamp"), ("seed", np.uint64)])
"""A node that some subsets have yet to visit, with its ranges of `BuildState.rows`,
`PredictRows.rows` and `SubsetSplits.order`. Its stamp is 0 until they have chosen a split."""

PROGRESS = np.dtype(int_fields("trees", "nodes", "cells", "height"))
"""How many trees are begun, nodes numbered and cells searched, and how high the stack is."""

NODE = np.dtype([*int_fields("column", "left"), ("threshold", np.float64)])
"""A node of a stored tree. Values up to `threshold` go to node `left`, others to the next."""


class BuildState(NamedTuple):
    """A depth-first traversal of one tree after another, which can be paused and resumed."""

    seeds: NDArray[np.uint64]
    """One for each tree."""
    train_rows: Indices
    rows: Indices
    """The rows in the present tree, arranged so that the rows of a node are adjacent."""
    stack: Records
    progress: Records


class PredictRows(NamedTuple):
    """Rows to predict while growing. Branches that none of them enters are not grown."""

    values: secim.FloatArray
    """Shape (columns, rows)."""
    rows: Indices
    sums: secim.FloatArray
    """Shape (subsets, rows, outputs). Each tree adds its prediction."""


class TreeArrays(NamedTuple):
    """Where the trees of a batch of one are written, if there are no rows to predict."""

    roots: secim.IntArray
    nodes: Records
    leaves: secim.FloatArray
    """Shape (nodes, outputs): what a node predicts, if it is a leaf."""
    importances: secim.FloatArray
    """For each column, the sum over its splits of gain times weight."""


@secim.kernel(inner=True)
def build_trees(
    state: BuildState,
    subsets: SubsetSplits,
    table: SortedColumns,
    targets: Targets,
    options: TreeOptions,
    buffers: SplitBuffers,
    predict: PredictRows,
    trees: TreeArrays,
) -> bool:
    """Build for a bounded time, or until `trees` is full, and say whether all trees are done."""
    progress = state.progress[0]
    storing, pause = len(predict.rows) == 0, progress.cells + _CELLS_PER_CALL
    while progress.height or progress.trees < len(state.seeds):
        if progress.cells > pause or (storing and progress.nodes + 3 > len(trees.nodes)):
            return False
        if not progress.height:
            trees.roots[progress.trees] = progress.nodes
            n_predict, n_members = len(predict.rows), len(subsets.order)
            _start_tree(state, targets, options.bootstrap, n_predict, n_members)
        progress.height -= 1
        visit = state.stack[progress.height]
        if not storing and visit.predict_start == visit.predict_stop:
            continue
        if not visit.stamp:
            node = summarise_node(state.rows[visit.start : visit.stop], targets, buffers.totals)
            visit.stamp = progress.cells = progress.cells + len(node.rows)
            splittable = visit.depth < options.max_depth and node.weight >= 2 * options.min_leaf
            for place in range(visit.first, visit.last):
                member = subsets.members[subsets.order[place]]
                member.column = LEAF
                if splittable and node.impurity > 0:
                    progress.cells += choose_column(
                        member, subsets, visit, table, node, targets, options, buffers
                    )
                if member.column == LEAF:
                    _make_leaf(node, visit, subsets.order[place], predict, trees.leaves)
                else:
                    gain = subsets.splits[member.column].gain
                    trees.importances[member.column] += gain * node.weight
        _split_node(state, subsets, table, options.cuts, predict, trees.nodes)
    return True


@inline_kernel
def _start_tree(
    state: BuildState, targets: Targets, bootstrap: bool, n_predict: int, n_members: int
) -> None:
    """Draw the next tree's rows, and put its root on the stack."""
    progress, train_rows, root = state.progress[0], state.train_rows, state.stack[0]
    seed, weights, n_rows = state.seeds[progress.trees], targets.weights, 0
    for place in range(len(train_rows)):
        weights[train_rows[place]] = 0
    for place in range(len(train_rows)):
        row = train_rows[random_below(seed, place, len(train_rows)) if bootstrap else place]
        weights[row] += targets.counts[row]
    for place in range(len(train_rows)):
        state.rows[n_rows] = train_rows[place]
        n_rows += weights[train_rows[place]] > 0
    root.start = root.predict_start = root.first = root.depth = root.stamp = 0
    root.stop, root.predict_stop, root.last = n_rows, n_predict, n_members
    root.seed, root.node = splitmix64(seed, -1), progress.nodes
    progress.trees, progress.nodes, progress.height = progress.trees + 1, progress.nodes + 1, 1


@inline_kernel
def _make_leaf(
    node: NodeRows, visit: Record, number: int, predict: PredictRows, leaves: secim.FloatArray
) -> None:
    """Make a leaf of a node, for one member of the batch."""
    for output in range(len(node.totals)):
        prediction = node.totals[output] / node.weight
        if len(leaves):
            leaves[visit.node, output] = prediction
        for place in range(visit.predict_start, visit.predict_stop):
            predict.sums[number, predict.rows[place], output] += prediction


@inline_kernel
def _split_node(
    state: BuildState,
    subsets: SubsetSplits,
    table: SortedColumns,
    cuts: int,
    predict: PredictRows,
    nodes: Records,
) -> None:
    """Split the node just popped, for the members that agree. The others go back on the stack."""
    progress = state.progress[0]
    # The copy lies where the second child will go at the highest, so it lasts while it is needed.
    visit, parent = state.stack[progress.height], state.stack[progress.height + 2]
    state.stack[progress.height + 2] = visit
    agreeing = group_by_column(subsets.order[visit.first : visit.last], subsets.members)
    parent.last = visit.first = visit.first + agreeing
    progress.height += visit.first < visit.last
    member = subsets.members[subsets.order[parent.first]]
    column = member.column
    if len(nodes):
        nodes[visit.node].column = column
    if column == LEAF:
        return
    values = table.values[column]
    threshold = _threshold(values[member.below], values[member.above], cuts)
    if len(nodes):
        nodes[visit.node].threshold, nodes[visit.node].left = threshold, progress.nodes
    rows = state.rows[visit.start : visit.stop]
    queries = predict.rows[visit.predict_start : visit.predict_stop]
    middle = visit.start + _partition(rows, table.ranks[column], member.below)
    predict_middle = visit.predict_start + _partition(queries, predict.values[column], threshold)
    for side in range(2):
        state.stack[progress.height] = parent
        child = state.stack[progress.height]
        if side:
            child.start, child.predict_start = middle, predict_middle
        else:
            child.stop, child.predict_stop = middle, predict_middle
        child.depth, child.stamp = child.depth + 1, 0
        child.seed, child.node = splitmix64(child.seed, -1 - side), progress.nodes
        progress.height, progress.nodes = progress.height + 1, progress.nodes + 1


@inline_kernel
def _threshold(below: float, above: float, cuts: int) -> float:
    """The greatest value that goes left of a cut between two values."""
    if cuts:
        return float(np.nextafter(above, below))
    midpoint = below / 2 + above / 2
    return midpoint if below <= midpoint < above else below


@inline_kernel
def _partition(rows: Indices, keys: Indices | secim.FloatArray, threshold: float) -> int:
    """Bring to the front the rows whose keys are at most `threshold`, and count them."""
    count = 0
    for place in range(len(rows)):
        row, front = rows[place], np.uint64(count)
        rows[place], rows[front] = rows[front], row
        count += keys[row] <= threshold
    return count
