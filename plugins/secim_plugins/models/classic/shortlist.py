"""Drawing up the rows that may be among a query's nearest, from quick, inexact distances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import secim
from secim_plugins.models.classic.voting import comparing, rank

_BUCKETS = 256
_UNSORTED_BITS = 49
"""The rest of a float is its exponent and three bits: eight buckets to each doubling."""


class Query(NamedTuple):
    """One row to predict, under one subset."""

    values: secim.FloatArray
    base: secim.FloatArray
    """Its squared distance to each training row, over the batch's parent."""
    changes: secim.IntArray
    """The columns that the subset adds to the parent, or takes from it."""
    signs: secim.FloatArray
    doubt: float
    """How far a quick distance may be out."""


class Room(NamedTuple):
    """Working space. The shortlist is at the front of `rows` and `distances`."""

    rows: secim.IntArray
    distances: secim.FloatArray
    nearest: secim.FloatArray
    changed: secim.FloatArray
    order: secim.IntArray
    starts: secim.IntArray

    @classmethod
    def make(cls, n_rows: int, k: int) -> Room:
        (rows, order), (distances, changed) = np.empty((2, n_rows), np.int64), np.empty((2, n_rows))
        return cls(rows, distances, np.empty(k), changed, order, np.empty(_BUCKETS + 1, np.int64))


@comparing
def scan_all(columns: secim.FloatArray, query: Query, room: Room) -> int:
    """Look at every row, and count those shortlisted."""
    distances = query.base
    for change in range(len(query.changes)):
        column, sign = columns[query.changes[change]], query.signs[change]
        value = query.values[query.changes[change]]
        for row in range(len(distances)):
            room.changed[row] = distances[row] + sign * (column[row] - value) ** 2
        distances = room.changed
    n_found, bound = 0, np.inf
    room.nearest[:] = bound
    for row in range(len(distances)):
        if distances[row] <= bound:
            bound = _admit(room, n_found, row, distances[row]) + query.doubt
            n_found += 1
    return _trim(room, n_found, bound)


@comparing
def scan_outwards(by_row: secim.FloatArray, query: Query, room: Room) -> int:
    """Follow `room.order`, and stop where the parent's distance alone is too far.

    That is sound only if columns are added, as they bring no row nearer.
    """
    n_found, bound = 0, np.inf
    room.nearest[:] = bound
    for place in range(len(room.order)):
        row = np.uint64(room.order[place])  # Unsigned, an index cannot count from the end.
        distance = query.base[row]
        if distance * (8 / 9) > bound:
            break
        for change in range(len(query.changes)):
            column = np.uint64(query.changes[change])
            distance += (by_row[row, column] - query.values[column]) ** 2
        if distance <= bound:
            bound = _admit(room, n_found, room.order[place], distance) + query.doubt
            n_found += 1
    return _trim(room, n_found, bound)


@comparing
def sort_roughly(distances: secim.FloatArray, highest: float, room: Room) -> None:
    """Fill `room.order` so that no distance is over 9/8 of a later one, unless it is all doubt."""
    bits, starts = distances.view(np.int64), room.starts
    lowest = (np.float64(highest).view(np.int64) >> _UNSORTED_BITS) - (_BUCKETS - 1)
    starts[:] = 0
    for row in range(len(bits)):
        room.rows[row] = min(max((bits[row] >> _UNSORTED_BITS) - lowest, 0), _BUCKETS - 1)
        starts[np.uint64(room.rows[row] + 1)] += 1
    for bucket in range(_BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for row in range(len(bits)):
        slot = np.uint64(room.rows[row])
        room.order[np.uint64(starts[slot])] = row
        starts[slot] += 1


@comparing
def _admit(room: Room, place: int, row: int, distance: float) -> float:
    """Put a row on the shortlist, and give the k-th distance so far."""
    room.rows[place], room.distances[place] = row, distance
    rank(room.nearest, distance)
    return float(room.nearest[0])


@comparing
def _trim(room: Room, n_found: int, bound: float) -> int:
    n_kept = 0
    for place in range(n_found):
        room.rows[np.uint64(n_kept)] = room.rows[place]
        n_kept += room.distances[place] <= bound
    return n_kept
