"""Finding neighbours from the distances to every training row.

One matrix product gives the distances over a batch's parent, and each subset then adds or takes
away its few other columns. That is fast but loses digits, so it only gives candidates. If there
are more than k within the error bound, their distances are computed again exactly.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.batch import SubsetBatch
from secim_plugins.models.neighbours.voting import NO_NAN, TIE_TOLERANCE, heap_push, vote

_MIN_DISTANCES, _MAX_DISTANCES = 1 << 17, 1 << 23
_MIN_SUBSETS_TO_SORT = 6
_RELATIVE_ERROR = 2 * TIE_TOLERANCE
"""A bound on the error of an approximate distance, as a share of the rows' squared norms."""
_BUCKETS = 256
_UNSORTED_BITS = 49
"""The rest of a float is its exponent and three bits: eight buckets to each doubling."""


class Changes(NamedTuple):
    """The columns in which each subset of a batch differs from the parent, laid end to end."""

    columns: secim.IntArray
    signs: secim.FloatArray
    """1 for a column added, -1 for one taken away."""
    edges: secim.IntArray

    @classmethod
    def of(cls, batch: SubsetBatch) -> Changes:
        members, parent = batch.members, batch.parent
        subsets = np.repeat(np.arange(len(batch)), np.diff(batch.edges))
        shared = np.isin(members, parent, kind="table")
        lacks = np.ones((len(batch), len(parent)), dtype=bool)
        lacks[subsets[shared], parent.searchsorted(members[shared])] = False
        lacking, removed = lacks.nonzero()
        subsets = np.concatenate([lacking, subsets[~shared]])
        columns = np.concatenate([parent[removed], members[~shared]])
        order = subsets.argsort(kind="stable")
        edges = subsets[order].searchsorted(np.arange(len(batch) + 1))
        return cls(columns[order], np.where(order < len(removed), -1.0, 1.0), edges)

    def suit_nearest_first(self, batch: SubsetBatch) -> bool:
        """Whether the subsets only add columns, and are enough to repay sorting the rows."""
        adding = bool((self.signs > 0).all())
        return adding and len(batch) >= _MIN_SUBSETS_TO_SORT and len(batch.parent) > 0


class _Query(NamedTuple):
    """One row to predict, under one subset."""

    values: secim.FloatArray
    base: secim.FloatArray
    """Its squared distance to each training row, over the batch's parent."""
    changes: secim.IntArray
    """The columns that the subset adds to the parent, or takes from it."""
    signs: secim.FloatArray
    error_bound: float
    """The most by which an approximate distance can be wrong."""


class _Workspace(NamedTuple):
    """Memory for one query. The candidates are at the front of `rows` and `distances`."""

    rows: secim.IntArray
    distances: secim.FloatArray
    nearest: secim.FloatArray
    changed: secim.FloatArray
    order: secim.IntArray
    starts: secim.IntArray

    @classmethod
    def of(cls, n_rows: int, k: int) -> _Workspace:
        (rows, order), (distances, changed) = np.empty((2, n_rows), np.int64), np.empty((2, n_rows))
        return cls(rows, distances, np.empty(k), changed, order, np.empty(_BUCKETS + 1, np.int64))


class _Training(NamedTuple):
    columns: secim.FloatArray
    by_row: secim.FloatArray
    """The columns transposed for `_scan_nearest_first`, which rereads a few rows; else empty."""
    max_squares: secim.FloatArray
    """Each column's largest square."""
    counts: secim.IntArray
    targets: secim.FloatArray


def brute_force_predict(
    columns: secim.FloatArray,
    queries: secim.FloatArray,
    targets: secim.FloatArray,
    k: int,
    batch: SubsetBatch,
) -> secim.FloatArray:
    """Predictions (subsets, queries, outputs). `columns` and `queries` hold one column a row."""
    n_rows, n_queries = columns.shape[1], queries.shape[1]
    changes = Changes.of(batch)
    by_row = columns.T.copy() if changes.suit_nearest_first(batch) else np.empty((0, 0))
    max_squares = np.maximum(columns.max(axis=1), -columns.min(axis=1)) ** 2
    training = _Training(columns, by_row, max_squares, np.ones(n_rows, np.int64), targets)
    # |row - query|² = |row|² + |query|² - 2 row · query
    left, right = columns[batch.parent], queries[batch.parent]
    row_norms, query_norms = (np.einsum("ij,ij->j", each, each) for each in (left, right))
    left = np.vstack([row_norms, np.ones(n_rows), left])
    right = np.vstack([np.ones(n_queries), query_norms, -2 * right])
    norms = row_norms.max() + query_norms
    # Few queries at once keep their distances in the cache; many make the product efficient.
    step = 1 + min(max(4 * left.size, _MIN_DISTANCES), _MAX_DISTANCES) // n_rows
    buffer, work = np.empty((min(step, n_queries), n_rows)), _Workspace.of(n_rows, k)
    predictions = np.empty((len(batch), n_queries, targets.shape[1]))
    job = training, work, batch.members, batch.edges, changes
    for first in range(0, n_queries, step):
        values = np.array(queries[:, first : first + step].T, order="C")
        bases = np.matmul(right[:, first : first + step].T, left, out=buffer[: len(values)])
        _predict_block(*job, values, bases, norms[first:], first, predictions)
    return predictions


@secim.kernel(inner=True, fastmath=NO_NAN)
def _predict_block(
    training: _Training,
    work: _Workspace,
    members: secim.IntArray,
    edges: secim.IntArray,
    changes: Changes,
    values: secim.FloatArray,
    bases: secim.FloatArray,
    norms: secim.FloatArray,
    first: int,
    predictions: secim.FloatArray,
) -> None:
    nearest_first, k = len(training.by_row) > 0, len(work.nearest)
    for place in range(len(values)):
        if nearest_first:
            _bucket_sort(bases[place], 2 * norms[place], work)
        for subset in range(len(predictions)):
            start, stop = changes.edges[subset], changes.edges[subset + 1]
            changed, signs = changes.columns[start:stop], changes.signs[start:stop]
            norm = norms[place]
            for column in changed:
                norm += training.max_squares[column] + values[place, column] ** 2
            query = _Query(values[place], bases[place], changed, signs, norm * _RELATIVE_ERROR)
            if nearest_first:
                n_found = _scan_nearest_first(training.by_row, query, work)
            else:
                n_found = _scan_all(training.columns, query, work)
            # If just k rows are left, they all vote, as if they tied.
            work.distances[:n_found] = work.nearest[0] = 0.0
            if n_found > k:
                chosen = members[edges[subset] : edges[subset + 1]]
                _exact_distances(training.columns, query.values, chosen, work, n_found)
            voters = work.rows[:n_found], work.distances, work.nearest
            vote(voters, training.counts, training.targets, predictions[subset, first + place])


@secim.kernel(inner=True, fastmath=NO_NAN)
def _exact_distances(
    columns: secim.FloatArray,
    values: secim.FloatArray,
    chosen: secim.IntArray,
    work: _Workspace,
    n_found: int,
) -> None:
    for column in chosen:
        for place in range(n_found):
            work.distances[place] += (columns[column, work.rows[place]] - values[column]) ** 2
    work.nearest[:] = np.inf
    for place in range(n_found):
        heap_push(work.nearest, work.distances[place])


@secim.kernel(inner=True, fastmath=NO_NAN)
def _scan_all(columns: secim.FloatArray, query: _Query, work: _Workspace) -> int:
    """Look at every row, and count the candidates."""
    distances = query.base
    for change in range(len(query.changes)):
        column, sign = columns[query.changes[change]], query.signs[change]
        value = query.values[query.changes[change]]
        for row in range(len(distances)):
            work.changed[row] = distances[row] + sign * (column[row] - value) ** 2
        distances = work.changed
    n_found, bound = 0, np.inf
    work.nearest[:] = bound
    for row in range(len(distances)):
        if distances[row] <= bound:
            bound = _add_candidate(work, n_found, row, distances[row]) + query.error_bound
            n_found += 1
    return _prune_candidates(work, n_found, bound)


@secim.kernel(inner=True, fastmath=NO_NAN)
def _scan_nearest_first(by_row: secim.FloatArray, query: _Query, work: _Workspace) -> int:
    """Follow `work.order`, and stop where the parent's distance alone is too far.

    That is sound only if columns are added, as they bring no row nearer.
    """
    n_found, bound = 0, np.inf
    work.nearest[:] = bound
    for place in range(len(work.order)):
        row = np.uint64(work.order[place])  # Unsigned, an index cannot count from the end.
        distance = query.base[row]
        if distance * (8 / 9) > bound:
            break
        for change in range(len(query.changes)):
            column = np.uint64(query.changes[change])
            distance += (by_row[row, column] - query.values[column]) ** 2
        if distance <= bound:
            bound = _add_candidate(work, n_found, work.order[place], distance) + query.error_bound
            n_found += 1
    return _prune_candidates(work, n_found, bound)


@secim.kernel(inner=True, fastmath=NO_NAN)
def _bucket_sort(distances: secim.FloatArray, highest: float, work: _Workspace) -> None:
    """Order the rows so that no distance above the error bound is over 9/8 of a later one."""
    bits, starts = distances.view(np.int64), work.starts
    lowest = (np.float64(highest).view(np.int64) >> _UNSORTED_BITS) - (_BUCKETS - 1)
    starts[:] = 0
    for row in range(len(bits)):
        work.rows[row] = min(max((bits[row] >> _UNSORTED_BITS) - lowest, 0), _BUCKETS - 1)
        starts[np.uint64(work.rows[row] + 1)] += 1
    for bucket in range(_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for row in range(len(bits)):
        slot = np.uint64(work.rows[row])
        work.order[np.uint64(starts[slot])] = row
        starts[slot] += 1


@secim.kernel(inner=True, fastmath=NO_NAN)
def _add_candidate(work: _Workspace, place: int, row: int, distance: float) -> float:
    """Make a row a candidate, and give the k-th distance so far."""
    work.rows[place], work.distances[place] = row, distance
    heap_push(work.nearest, distance)
    return float(work.nearest[0])


@secim.kernel(inner=True, fastmath=NO_NAN)
def _prune_candidates(work: _Workspace, n_found: int, bound: float) -> int:
    n_kept = 0
    for place in range(n_found):
        work.rows[np.uint64(n_kept)] = work.rows[place]
        n_kept += work.distances[place] <= bound
    return n_kept
