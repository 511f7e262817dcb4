"""Finding neighbours from the distances to every training row.

One matrix product gives the distances over a batch's parent, and each subset then adds or takes
away its few other columns. That is quick but loses digits, so it only draws up a shortlist, which
is measured again exactly if the order at its end is in doubt.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.classic.batches import Batch, Changes
from secim_plugins.models.classic.shortlist import (
    Query,
    Room,
    scan_all,
    scan_outwards,
    sort_roughly,
)
from secim_plugins.models.classic.voting import TIED, comparing, rank, vote

_MIN_DISTANCES, _MAX_DISTANCES = 1 << 17, 1 << 23
_WORTH_SORTING = 6
_DOUBT = 2 * TIED
"""The share of the rows' squared lengths by which quick distances are distrusted."""


class _Training(NamedTuple):
    columns: secim.FloatArray
    by_row: secim.FloatArray
    """The columns transposed, for a scan outwards, which reads a few rows often; else empty."""
    peaks: secim.FloatArray
    """Each column's largest square."""
    counts: secim.IntArray
    targets: secim.FloatArray


def scans_outwards(batch: Batch) -> bool:
    """Whether the subsets only add columns, and are enough to repay sorting the rows."""
    adding = bool((batch.changes.signs > 0).all())
    return adding and len(batch) >= _WORTH_SORTING and len(batch.parent) > 0


def sweep(
    columns: secim.FloatArray,
    queries: secim.FloatArray,
    targets: secim.FloatArray,
    k: int,
    batch: Batch,
) -> secim.FloatArray:
    """Predictions (subsets, queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows, n_queries = columns.shape[1], queries.shape[1]
    by_row = np.array(columns.T if scans_outwards(batch) else np.empty((0, 0)), order="C")
    peaks = np.maximum(columns.max(axis=1), -columns.min(axis=1)) ** 2
    training = _Training(columns, by_row, peaks, np.ones(n_rows, np.int64), targets)
    # |row - query|² = |row|² + |query|² - 2 row · query
    known, asked = columns[batch.parent], queries[batch.parent]
    known_squares, asked_squares = (np.einsum("ij,ij->j", each, each) for each in (known, asked))
    known = np.vstack([known_squares, np.ones(n_rows), known])
    asked = np.vstack([np.ones(n_queries), asked_squares, -2 * asked])
    reaches = known_squares.max() + asked_squares
    # Few queries at once keep their distances in the cache; many make the product efficient.
    step = 1 + min(max(4 * known.size, _MIN_DISTANCES), _MAX_DISTANCES) // n_rows
    buffer, room = np.empty((min(step, n_queries), n_rows)), Room.make(n_rows, k)
    predictions = np.empty((len(batch), n_queries, targets.shape[1]))
    job = training, room, batch.members, batch.edges, batch.changes
    for first in range(0, n_queries, step):
        values = np.array(queries[:, first : first + step].T, order="C")
        bases = np.matmul(asked[:, first : first + step].T, known, out=buffer[: len(values)])
        _sweep_block(*job, values, bases, reaches[first:], first, predictions)
    return predictions


@comparing
def _sweep_block(
    training: _Training,
    room: Room,
    members: secim.IntArray,
    edges: secim.IntArray,
    changes: Changes,
    values: secim.FloatArray,
    bases: secim.FloatArray,
    reaches: secim.FloatArray,
    first: int,
    predictions: secim.FloatArray,
) -> None:
    outwards, k = len(training.by_row) > 0, len(room.nearest)
    for place in range(len(values)):
        if outwards:
            sort_roughly(bases[place], 2 * reaches[place], room)
        for subset in range(len(predictions)):
            start, stop = changes.edges[subset], changes.edges[subset + 1]
            changed, signs, reach = (
                changes.columns[start:stop],
                changes.signs[start:stop],
                reaches[place],
            )
            for column in changed:
                reach += training.peaks[column] + values[place, column] ** 2
            query = Query(values[place], bases[place], changed, signs, reach * _DOUBT)
            if outwards:
                n_found = scan_outwards(training.by_row, query, room)
            else:
                n_found = scan_all(training.columns, query, room)
            # If just k rows are left, they all vote, as if they tied.
            room.distances[:n_found] = room.nearest[0] = 0.0
            if n_found > k:
                chosen = members[edges[subset] : edges[subset + 1]]
                _measure(training.columns, query.values, chosen, room, n_found)
            voters = room.rows[:n_found], room.distances, room.nearest
            vote(voters, training.counts, training.targets, predictions[subset, first + place])


@comparing
def _measure(
    columns: secim.FloatArray,
    values: secim.FloatArray,
    chosen: secim.IntArray,
    room: Room,
    n_found: int,
) -> None:
    for column in chosen:
        for place in range(n_found):
            room.distances[place] += (columns[column, room.rows[place]] - values[column]) ** 2
    room.nearest[:] = np.inf
    for place in range(n_found):
        rank(room.nearest, room.distances[place])
