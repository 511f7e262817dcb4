"""Splitting a search into parts of about equal work."""

import heapq
import math
from dataclasses import replace
from typing import NamedTuple

import secim

from .groups import independent
from .search import Search

PROBES = 16
PROBE_BUDGET, SPLIT_BUDGET = 20_000_000, 400_000_000
"""The most work, in the kernel's rough processor cycles, for one estimate and for all of them."""
SETUP_WORK = 500_000
LEAST_PART_WORK = 20_000_000
ESTIMATES_PER_PART = 8
"""How much more it costs to weigh a part than its work says: two estimates, with threads idle."""
MOST_PARTS = 256
MOST_CLAUSES_RECOUNTED = 8
"""Each part counts the smaller independent groups afresh, so only tiny ones allow a split."""


class _Part(NamedTuple):
    priority: float
    """Its estimated work, negated for the heap."""
    place: tuple[int, ...]
    query: secim.Query
    move: tuple[int, ...]
    is_forced: bool


def split(clauses: secim.Clauses, query: secim.Query) -> list[secim.Query]:
    """Halve the heaviest part, again and again, into those that hold and that avoid a column."""
    *smaller, (largest, own_query) = independent(clauses, query)
    if sum(len(group) for group, _ in smaller) > MOST_CLAUSES_RECOUNTED:
        return [query]
    whole, spent = _weigh(largest, own_query, ())
    # Small parts even out the threads' loads, but each is weighed while all of them wait. The sum
    # of the two losses is least near this mean.
    target = max(LEAST_PART_WORK, math.sqrt(ESTIMATES_PER_PART * spent * -whole.priority))
    parts = [whole]
    while -parts[0].priority > target and len(parts) < MOST_PARTS and spent < SPLIT_BUDGET:
        part = heapq.heappop(parts)
        halves = [replace(part.query, hold=part.query.hold.union(part.move))]
        if not part.is_forced:
            halves.append(replace(part.query, avoid=part.query.avoid.union(part.move)))
        for side, half in enumerate(halves):
            weighed, work = _weigh(largest, half, (*part.place, side))
            heapq.heappush(parts, weighed)
            spent += work
    parts.sort(key=lambda part: part.place)
    return [replace(part.query, hold=part.query.hold | query.hold) for part in parts]


def _weigh(clauses: secim.Clauses, query: secim.Query, place: tuple[int, ...]) -> tuple[_Part, int]:
    """A part with its estimated work, which is zero if it cannot be split; and the work spent."""
    search = Search(clauses, query, PROBES)
    move, is_forced = search.first_move()
    spent = SETUP_WORK + 10 * clauses.masks.size
    budget = spent + PROBE_BUDGET
    while move and not search.is_over and spent < budget:
        spent += search.advance(budget - spent)
    # A sample that runs out of budget has seen only the start of a very large search.
    work = search.work if search.is_over else max(search.work, SPLIT_BUDGET)
    return _Part(-work if move else 0.0, place, query, move, is_forced), spent
