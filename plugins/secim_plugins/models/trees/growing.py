"""Growing the trees of many column subsets at once.

Subsets whose trees agree so far visit a node together, and each column is searched there once for
all of them. They part where they prefer different columns. So a subset pays only for the branches
in which its tree differs from the others', whatever the subsets are; a plain fit is a batch of one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim

from .cutting import TIED_WITHIN, Node, Rules, Sample, Scratch, best_cut, summarise
from .sorting import Indices, Records, SortedColumns, entry, helper

LEAF = -1
_CELLS_A_CALL = 1 << 24
"""After about this much work the kernel returns, so that Python can act on Ctrl-C."""

VISIT = np.dtype(
    [
        # Its stretches of the training rows, of the rows to predict and of the subsets.
        *[(end, np.int64) for end in ("start", "stop", "asked_start", "asked_stop")],
        *[(end, np.int64) for end in ("first", "last")],
        ("depth", np.int64),
        ("seed", np.uint64),
        ("node", np.int64),
        # Whether its subsets have made their choices here, and wait for their turn to go on.
        ("resumed", np.int64),
    ]
)
"""A node that some subsets have yet to visit."""

CUT = np.dtype([("gain", np.float64), ("below", np.int64), ("above", np.int64), ("at", np.int64)])
"""A column's best cut, between two ranks, and at which visit it was found."""

MEMBER = np.dtype(
    [(name, np.int64) for name in ("start", "size", "tries", "column", "below", "above")]
)
"""A subset: its stretch of `Batch.columns`, how many of them a node tries, and its latest choice."""

BRANCH = np.dtype([("column", np.int64), ("limit", np.float64), ("left", np.int64)])
"""A node of a kept tree. Values up to `limit` go to node `left`, and others to the next one."""


class Batch(NamedTuple):
    """The subsets whose trees are grown."""

    columns: secim.IntArray
    members: Records
    order: Indices
    """The subsets' numbers, kept so that those which visit a node together are adjacent."""
    cuts: Records
    """A `CUT` for each column of the table."""
    draws: secim.IntArray


class Asked(NamedTuple):
    """Rows to predict while growing. Branches that none of them enters are not grown."""

    values: secim.FloatArray
    """Shape (columns, rows)."""
    rows: Indices
    sums: secim.FloatArray
    """Shape (subsets, rows, outputs). Each tree adds its prediction."""


class Kept(NamedTuple):
    """Where a lone subset's tree is written, if no rows are asked for."""

    branches: Records
    leaves: secim.FloatArray
    """Shape (nodes, outputs): what a node predicts, if it is a leaf."""
    credits: secim.FloatArray
    """For each column, the sum over its splits of gain times weight."""


@entry
def grow(
    table: SortedColumns,
    sample: Sample,
    rows: Indices,
    rules: Rules,
    batch: Batch,
    asked: Asked,
    kept: Kept,
    scratch: Scratch,
    stack: Records,
    height: int,
    n_nodes: int,
) -> tuple[int, int]:
    """Work through the `stack` of visits for a while; give its new height and the node count."""
    for column in range(len(batch.cuts)):
        batch.cuts[column].at = -1
    keeping, work = len(asked.rows) == 0, 0
    while height and work < _CELLS_A_CALL:
        height -= 1
        visit = stack[height]
        here, asked_here = (
            rows[visit.start : visit.stop],
            asked.rows[visit.asked_start : visit.asked_stop],
        )
        members = batch.order[visit.first : visit.last]
        if not keeping and not len(asked_here):
            continue
        if not visit.resumed:
            node = summarise(sample, here, scratch.totals)
            grows = visit.depth < rules.max_depth and node.weight >= 2 * rules.min_leaf
            stamp = work
            work += len(here)
            for number in members:
                member = batch.members[number]
                member.column = LEAF
                if grows and node.impurity > 0:
                    work += _choose(
                        member, batch, visit.seed, stamp, table, sample, here, node, rules, scratch
                    )
                if member.column == LEAF:
                    for output in range(len(scratch.totals)):
                        prediction = scratch.totals[output] / node.weight
                        if keeping:
                            kept.leaves[visit.node, output] = prediction
                        for row in asked_here:
                            asked.sums[number, row, output] += prediction
                elif keeping:
                    kept.credits[member.column] += batch.cuts[member.column].gain * node.weight

        leader = batch.members[members[0]]
        first, last = visit.first, visit.first + _gather(members, batch.members, leader.column)
        start, stop, asked_start, asked_stop = (
            visit.start,
            visit.stop,
            visit.asked_start,
            visit.asked_stop,
        )
        depth, seed, place = visit.depth, visit.seed, visit.node
        if last < visit.last:
            visit.first, visit.resumed = last, 1
            height += 1
        if keeping:
            kept.branches[place].column = leader.column
        if leader.column == LEAF:
            continue
        values = table.values[leader.column]
        limit = _limit(values[leader.below], values[leader.above], rules.cuts)
        middle = start + _partition(here, table.ranks[leader.column], leader.below)
        asked_middle = asked_start + _partition(asked_here, asked.values[leader.column], limit)
        if keeping:
            kept.branches[place].limit, kept.branches[place].left = limit, n_nodes
        for side in range(2):
            child = stack[height]
            child.start, child.stop = (middle, stop) if side else (start, middle)
            child.asked_start, child.asked_stop = (
                (asked_middle, asked_stop) if side else (asked_start, asked_middle)
            )
            child.first, child.last, child.depth, child.resumed = first, last, depth + 1, 0
            child.seed, child.node = _mixed(seed, -1 - side), n_nodes
            height, n_nodes = height + 1, n_nodes + 1
    return height, n_nodes


@helper
def _choose(member, batch, seed, stamp, table, sample, rows, node, rules, scratch):
    columns = batch.columns[member.start : member.start + member.size]
    drawing = member.tries < member.size
    best, tried, work = 0.0, 0, 0
    while tried < member.size and (tried < member.tries or member.column == LEAF):
        if drawing:
            batch.draws[tried] = drawn = tried + _below(_mixed(seed, tried), member.size - tried)
            columns[tried], columns[drawn] = columns[drawn], columns[tried]
        column = columns[tried]
        tried += 1
        cut = batch.cuts[column]
        if cut.at != stamp:
            cut.gain, cut.below, cut.above = best_cut(
                table, column, sample, rows, node, rules, scratch
            )
            cut.at = stamp
            work += len(rows)
        if cut.gain > best + TIED_WITHIN * node.unit:
            best, member.column, member.below, member.above = cut.gain, column, cut.below, cut.above
    while drawing and tried:
        tried -= 1
        drawn = batch.draws[tried]
        columns[tried], columns[drawn] = columns[drawn], columns[tried]
    return work


@helper
def _gather(order, members, column):
    count = 0
    for place in range(len(order)):
        if members[order[place]].column == column:
            order[place], order[count] = order[count], order[place]
            count += 1
    return count


@helper
def _partition(rows, keys, limit):
    count = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[count] = rows[count], row
        count += np.uint64(keys[row] <= limit)
    return np.int64(count)


@helper
def _limit(below, above, cuts):
    if cuts:
        return np.nextafter(above, below)
    midpoint = below / 2 + above / 2
    return midpoint if below <= midpoint < above else below


@helper
def _mixed(seed, step):
    """The SplitMix64 generator's number at some step from a seed."""
    bits = seed + np.uint64(step) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def _below(bits, count):
    return np.int64((bits >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))
