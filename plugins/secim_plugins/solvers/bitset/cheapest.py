"""A cheapest reduct, by branch and bound beside iterative deepening."""

import math
from collections.abc import Iterator

import secim
from secim_plugins.solvers.bitset.search import MMCS

WORK_PER_TURN = 3_000_000
GROWTH = 1 / 8
"""The share by which each round raises the lower bound, unless the cheapest column costs more."""


def cheapest(clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Bound]:
    """Let two searches take turns, counted in work rather than time, so that the answer is fixed.

    One looks for anything cheaper than the best so far. It dives greedily, so it has a good reduct
    at once, and its end is the proof. The other looks under a ceiling that rises each time it finds
    nothing, which gives a lower bound long before that.
    """
    least_cost = min(filter(None, query.costs or ()), default=1.0)
    best, cost, lower = None, math.inf, 0.0
    improver, prover, ceiling = MMCS(clauses, query), None, 0.0
    while lower < cost:
        if prover is None:
            ceiling = lower + max(least_cost, lower * GROWTH)
            ceiling = math.floor(ceiling) - 1 if query.costs is None else ceiling
            prover = MMCS(clauses, query)
            prover.limit_cost(ceiling)
        # Once the ceiling has reached the best so far, the prover would only repeat the improver.
        for search in [improver, prover] if ceiling < _below(cost, query) else [improver]:
            search.advance(WORK_PER_TURN, enough=1)
            for batch in search.found():
                costs = query.cost_of(batch)
                if costs.min() < cost:
                    best, cost = batch[[costs.argmin()]], float(costs.min())
                    improver.limit_cost(_below(cost, query))
                    prover.limit_cost(_below(cost, query))
        if improver.is_over:
            lower = cost
        elif prover.is_over:
            lower, prover = min(cost, ceiling + (query.costs is None)), None
        yield secim.Bound(best, cost, lower)


def _below(cost: float, query: secim.Query) -> float:
    """The most that a reduct can cost and yet count as cheaper."""
    return cost - 1 if query.costs is None else cost * (1 - secim.COST_TOLERANCE)
