"""Splitting a search into parts of about equal work, counted in the kernel's rough cycles."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import secim
from secim_plugins.solvers.bitset.components import components_of
from secim_plugins.solvers.bitset.search import MMCS

PROBES = 8
PROBE_BUDGET, SPLIT_BUDGET = 20_000_000, 400_000_000
"""The most work for one estimate, and for all of them."""
SETUP_WORK = 500_000
MIN_PART_WORK = 20_000_000
ESTIMATES_PER_PART = 12
"""What one more part costs, in estimates: it needs two, and no thread searches meanwhile."""
MAX_PARTS = 256
MANY_BRANCHES, MIN_BRANCH_WORK = 32, 8 * SETUP_WORK
"""Dense tables have many branches, and even the first is a small share of the work. Below this
mean work, setting each up as a part would cost more than threads gain."""
MAX_CLAUSES_RECOUNTED = 8
"""Each part counts the smaller components afresh, so only tiny ones allow a split."""


class _Part(NamedTuple):
    priority: float
    """Its estimated work, negated for the heap; zero if it is not to be split."""
    place: tuple[int, ...]
    query: secim.Query
    branches: tuple[int, ...] = ()
    is_forced: bool = False


def split(clauses: secim.Clauses, query: secim.Query) -> list[secim.Query]:
    """Take the first branches off the heaviest part, again and again."""
    *smaller, (largest, own_query) = components_of(clauses, query)
    if sum(len(component) for component, _ in smaller) > MAX_CLAUSES_RECOUNTED:
        return [query]
    whole, spent = _estimate(largest, own_query, ())
    # Small parts even out the threads' loads, but there are more to estimate. The sum of the
    # two losses is least near this geometric mean.
    target = max(MIN_PART_WORK, math.sqrt(ESTIMATES_PER_PART * spent * -whole.priority))
    parts = [whole]
    while -parts[0].priority > target and len(parts) < MAX_PARTS and spent < SPLIT_BUDGET:
        part = heapq.heappop(parts)
        for number, (piece, is_light) in enumerate(_pieces(part, target)):
            place = (*part.place, number)
            new, work = (
                (_Part(0, place, piece), 0) if is_light else _estimate(largest, piece, place)
            )
            heapq.heappush(parts, new)
            spent += work
    parts.sort(key=lambda part: part.place)
    return [replace(part.query, hold=part.query.hold | query.hold) for part in parts]


def _pieces(part: _Part, target: float) -> Iterator[tuple[secim.Query, bool]]:
    """A part's first branches and its rest, each with whether it is surely light enough."""
    rest, n_branches = part.query, len(part.branches)
    if part.is_forced:
        yield replace(rest, hold=rest.hold.union(part.branches)), False
        return
    are_light = n_branches >= MANY_BRANCHES and -part.priority < target * n_branches / 8
    for column in part.branches[: min(n_branches // 8, MAX_PARTS) if are_light else 1]:
        yield replace(rest, hold=rest.hold | {column}), are_light
        rest = replace(rest, avoid=rest.avoid | {column})
    yield rest, False


def _estimate(
    clauses: secim.Clauses, query: secim.Query, place: tuple[int, ...]
) -> tuple[_Part, int]:
    """A part with its estimated work, and the work that the estimate took."""
    search = MMCS(clauses, query, PROBES)
    branches, is_forced = search.first_branches()
    spent = SETUP_WORK + 10 * clauses.masks.size + 4 * len(branches) * len(clauses)
    budget = spent + PROBE_BUDGET
    while branches and not search.is_over and spent < budget:
        spent += search.advance(budget - spent)
    # A sample that runs out of budget has seen only the start of a very large search.
    work = search.work if search.is_over else max(search.work, SPLIT_BUDGET)
    are_small = search.is_over and work < MIN_BRANCH_WORK * len(branches)
    if are_small and len(branches) >= MANY_BRANCHES:
        branches = ()
    return _Part(-work if branches else 0, place, query, branches, is_forced), spent
