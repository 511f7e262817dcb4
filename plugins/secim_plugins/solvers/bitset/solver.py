"""The default solver."""

import math
from collections.abc import Iterator

import numpy as np

import secim


def _limits(query: secim.Query) -> secim.FloatArray:
    size = math.inf if query.max_size is None else query.max_size
    return np.array([size, math.inf if query.max_cost is None else query.max_cost * (1 + 1e-9)])


class Bitset(secim.ReductSolver):
    """Search depth first on bit masks: the fastest solver, in bounded memory."""

    name = "bitset"

    def solve(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Masks]:
        from .search import search

        return search(clauses, query, _limits(query))

    def cheapest(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Bound]:
        from .search import search

        best, cost, limits = None, math.inf, _limits(query)
        for batch in search(clauses, query, limits):
            costs = query.cost_of(batch)
            if len(batch) and costs.min() < cost:
                best, cost = batch[[costs.argmin()]], float(costs.min())
                limits[1] = cost * (1 - 1e-9)
            yield secim.Bound(best, cost, 0.0)
        yield secim.Bound(best, cost, cost)
