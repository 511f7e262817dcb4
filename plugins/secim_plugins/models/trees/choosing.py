"""Which column each subset of a batch splits a node on."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.trees.chance import draw
from secim_plugins.models.trees.compiling import Indices, Record, Records, helper, integers
from secim_plugins.models.trees.cutting import CUT, TIED_WITHIN, EncodingOptions, Scratch, find_cut
from secim_plugins.models.trees.sorting import SortedColumns
from secim_plugins.models.trees.targets import Node, Sample

LEAF = -1

MEMBER = np.dtype(integers("start", "size", "tries", "column", "below", "above"))
"""A subset: its stretch of `Batch.columns`, how many of them a node tries, its latest choice."""


class Batch(NamedTuple):
    """The subsets whose trees are grown together."""

    columns: secim.IntArray
    members: Records
    order: Indices
    """The members' numbers, arranged so that those which visit a node together are adjacent."""
    cuts: Records
    """The latest `CUT` of each column of the table."""
    draws: secim.IntArray

    @classmethod
    def of(cls, subsets: Sequence[Sequence[int]], n_columns: int) -> Batch:
        members = np.zeros(len(subsets), MEMBER)
        members["size"] = sizes = np.fromiter(map(len, subsets), np.int64)
        members["start"] = sizes.cumsum() - sizes
        columns = np.fromiter(chain.from_iterable(subsets), np.int64)
        order = np.arange(len(subsets), dtype=np.uint32)
        return cls(columns, members, order, np.zeros(n_columns, CUT), np.empty_like(columns))


@helper
def choose(
    member: Record,
    batch: Batch,
    visit: Record,
    table: SortedColumns,
    node: Node,
    sample: Sample,
    rules: EncodingOptions,
    scratch: Scratch,
) -> int:
    """Record a subset's best cut, if it has one. Give the number of cells newly searched.

    The first column tried wins a tie. Columns are tried in order, or if not all are to be, in a
    shuffle that depends on the node alone: subsets of one size draw the same positions.
    """
    columns = batch.columns[member.start : member.start + member.size]
    shuffling = member.tries < member.size
    best, tried, searched = 0.0, 0, 0
    while tried < member.size and (tried < member.tries or member.column == LEAF):
        if shuffling:
            batch.draws[tried] = drawn = tried + draw(visit.seed, tried, member.size - tried)
            columns[tried], columns[drawn] = columns[drawn], columns[tried]
        column = columns[tried]
        cut = batch.cuts[column]
        if cut.stamp != visit.stamp:
            find_cut(cut, table, column, node, sample, rules, scratch)
            cut.stamp = visit.stamp
            searched += len(node.rows)
        if cut.gain > best + TIED_WITHIN * node.unit:
            best, member.column, member.below, member.above = cut.gain, column, cut.below, cut.above
        tried += 1
    while shuffling and tried:
        tried -= 1
        drawn = batch.draws[tried]
        columns[tried], columns[drawn] = columns[drawn], columns[tried]
    return searched


@helper
def gather(order: Indices, members: Records) -> int:
    """Bring to the front the members that chose as the first one did, and count them."""
    count = 1
    for place in range(1, len(order)):
        if members[order[place]].column == members[order[0]].column:
            order[place], order[count] = order[count], order[place]
            count += 1
    return count
