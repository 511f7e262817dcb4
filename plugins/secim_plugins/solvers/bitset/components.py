"""Connected components of the clauses. A reduct is one reduct of each, so counts multiply."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import secim
from secim import lowest_bit
from secim_plugins.solvers.bitset.search import MMCS
from secim_plugins.solvers.bitset.state import ONE, ZERO, inlined


@inlined
def _find(parents: secim.IntArray, column: int) -> int:
    while parents[column] != column:
        parents[column] = parents[parents[column]]
        column = parents[column]
    return column


@secim.kernel(inner=True)
def _label(
    clauses: secim.Masks, parents: secim.IntArray, joined: secim.Masks, labels: secim.IntArray
) -> None:
    """Give each clause the root of its component's columns, by union-find.

    `joined` holds columns known to be in one component with `anchor`, so that most rows of a
    dense table need no look at their single bits.
    """
    anchor = -1
    for row in range(len(clauses)):
        overlap = ZERO
        for word in range(len(joined)):
            overlap |= clauses[row, word] & joined[word]
        anchor = anchor if overlap else -1
        for word in range(len(joined)):
            known = joined[word] if overlap else ZERO
            rest, joined[word] = clauses[row, word] & ~known, clauses[row, word] | known
            while rest:
                column = 64 * word + lowest_bit(rest)
                rest &= rest - ONE
                anchor = column if anchor < 0 else anchor
                parents[_find(parents, column)] = _find(parents, anchor)
        labels[row] = anchor
    for row in range(len(clauses)):
        labels[row] = _find(parents, labels[row])


def components_of(
    clauses: secim.Clauses, query: secim.Query
) -> list[tuple[secim.Clauses, secim.Query]]:
    """Each component with its share of the held columns, the one with the most clauses last.

    The clauses of one column stay with that last component: its search takes them all in one step.
    """
    masks = np.require(clauses.masks, np.uint64, ["C", "W", "A"])
    labels = np.empty(len(masks), np.int64)
    _label(masks, np.arange(clauses.n_columns), np.zeros(masks.shape[1], np.uint64), labels)
    if (labels == labels[:1]).all():
        return [(clauses, query)]
    labels[np.bitwise_count(masks).sum(axis=1) == 1] = clauses.n_columns
    sizes = np.bincount(labels)[: clauses.n_columns]
    components, hold, left = [], query.hold, np.ones(len(masks), np.bool_)
    for label in np.argsort(sizes, kind="stable")[:-1]:
        if sizes[label]:
            rows = labels == label
            [columns] = clauses.unpack(np.bitwise_or.reduce(masks[rows], keepdims=True))
            held = hold.intersection(columns)
            components.append((replace(clauses, masks=masks[rows]), replace(query, hold=held)))
            hold, left = hold - held, left & ~rows
    return [*components, (replace(clauses, masks=masks[left]), replace(query, hold=hold))]


def count(clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Tally]:
    """Count the smaller components first, then multiply each tally of the largest by theirs."""
    has_limit = query.max_size is not None or query.max_cost is not None
    *smaller, largest = [(clauses, query)] if has_limit else components_of(clauses, query)
    nothing = secim.Tally.zero(clauses.n_columns)
    factor = None
    for component in smaller:
        total = nothing
        for tally in MMCS(*component).tallies():
            total += tally
            yield nothing
        factor = _product(factor, total)
    for tally in MMCS(*largest).tallies():
        yield _product(factor, tally)


def _product(factor: secim.Tally | None, tally: secim.Tally) -> secim.Tally:
    """The counts of the unions of two kinds of set, in Python's unbounded integers."""
    if factor is None:
        return tally
    by_size = np.zeros(len(tally.by_size), object)
    for size in np.flatnonzero(tally.by_size):
        by_size[size:] += factor.by_size[: len(by_size) - size].astype(object) * int(
            tally.by_size[size]
        )
    by_column = (
        factor.by_column.astype(object) * tally.total
        + tally.by_column.astype(object) * factor.total
    )
    return secim.Tally(by_size, by_column)
