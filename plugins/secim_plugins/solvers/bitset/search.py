"""Listing, counting or finding a cheapest reduct, by short calls of the kernel from Python."""

import math
from collections.abc import Iterator

import numpy as np

import secim
from secim_plugins.solvers.bitset.mmcs import advance
from secim_plugins.solvers.bitset.output import add_to_tally, add_weighted, list_reducts
from secim_plugins.solvers.bitset.state import (
    BLOCK,
    CURSOR,
    N_GAINS,
    NODE,
    Families,
    Pool,
    SearchStack,
    State,
)
from secim_plugins.solvers.bitset.subtree import LANES, new_subtree

WORK_PER_YIELD = 100_000_000
"""In the kernel's rough processor cycles: some hundredths of a second."""
POOL_WORDS = 1 << 22
FAMILY_WORDS, MIN_FAMILIES = 16_000, 2_000
BATCH_WORDS = 1 << 17
NO_SIZE_LIMIT = 1 << 40
WORK_PER_TURN = 3_000_000
GROWTH = 1 / 8
"""The share by which each round raises the lower bound, unless the cheapest column costs more."""


class MMCS:
    """The search for exactly the reducts that a query admits.

    With a finite number of `probes` it follows only about that many random paths from the root, and
    its `work` is an estimate for the whole search.
    """

    def __init__(
        self, clauses: secim.Clauses, query: secim.Query, probes: float = math.inf, seed: int = 0
    ):
        self.n_columns, self.width = clauses.n_columns, clauses.masks.shape[1]
        self.counts_columns = query.costs is None
        costs = np.ones(self.n_columns) if query.costs is None else np.array(query.costs, float)
        n_levels = min(len(clauses), self.n_columns) + 2
        self.enough = max(FAMILY_WORDS // self.width, MIN_FAMILIES)
        self.state = State(
            np.zeros(1, CURSOR),
            _new_path(clauses, query, n_levels),
            _new_pool(len(clauses) + BLOCK * (n_levels + len(query.hold) + BLOCK), self.width),
            new_subtree(),
            _new_families(self.enough + LANES, self.width),
            np.require(clauses.masks, np.uint64, ["C", "W", "A"]),
            costs,
        )
        root = self.state.path.nodes[0]
        root["size"], root["cost"] = len(query.hold), sum(costs[each] for each in query.hold)
        root["pending"], root["share"], root["weight"] = -1, probes, 1
        self.at = at = self.state.cursor[0]
        at["depth"], at["fresh"], at["resident"] = -bool(query.hold & query.avoid), True, 1
        at["is_sampling"], at["random"] = probes < math.inf, seed
        at["max_size"], at["max_cost"] = NO_SIZE_LIMIT, math.inf
        if query.max_size is not None:
            at["max_size"] = min(query.max_size, NO_SIZE_LIMIT)
        if query.max_cost is not None:
            self.limit_cost(query.max_cost * (1 + secim.COST_TOLERANCE))

    @property
    def is_over(self) -> bool:
        """Whether the whole tree has been searched."""
        return bool(self.at["depth"] < 0)

    @property
    def work(self) -> float:
        """Roughly the processor cycles that the tree has taken so far."""
        return float(self.at["work"])

    @property
    def has_skipped(self) -> bool:
        """Whether the probes have left out any branch."""
        return bool(self.at["has_skipped"])

    def limit_cost(self, most: float) -> None:
        """Prune, from now on, what costs more than `most`."""
        if self.counts_columns:
            self.at["max_size"] = math.floor(min(most, self.at["max_size"]))
        else:
            self.at["max_cost"] = min(most, self.at["max_cost"])

    def advance(self, budget: int, enough: int | None = None) -> int:
        """Search until `enough` families are found or `budget` work is done; return the work."""
        return advance(self.state, budget, enough or self.enough)

    def found(self) -> Iterator[secim.Masks]:
        """The reducts of the last `advance`, in batches of bounded size. Ask only once."""
        family, n_found = 0, int(self.at["n_found"])
        while family < n_found:
            n_rows = min(BATCH_WORDS // self.width, 64 * self.width * (n_found - family))
            batch = np.empty((max(n_rows, 1), self.width), np.uint64)
            family, n_reducts = list_reducts(self.state.found, family, n_found, batch)
            yield batch[:n_reducts]

    def reducts(self) -> Iterator[secim.Masks]:
        """Search to the end, yielding batches of reducts; empty ones while none are found."""
        while not self.is_over:
            self.advance(WORK_PER_YIELD)
            yield from self.found()
            if not self.at["n_found"]:
                yield np.empty((0, self.width), np.uint64)

    def tallies(self) -> Iterator[secim.Tally]:
        """Search to the end, yielding the counts of each stretch."""
        while not self.is_over:
            by_size = np.zeros(self.n_columns + 1, np.int64)
            by_column = np.zeros(64 * self.width, np.int64)
            budget = WORK_PER_YIELD
            while budget > 0 and not self.is_over:
                budget -= self.advance(budget)
                add_to_tally(self.state.found, self.at["n_found"], by_size, by_column)
            yield secim.Tally(by_size, by_column[: self.n_columns])

    def weighted_tally(self) -> secim.Tally:
        """The reducts of the last `advance`, each counted as the many that it stands for."""
        by_size, by_column = np.zeros(self.n_columns + 1), np.zeros(64 * self.width)
        add_weighted(self.state.found, self.at["n_found"], by_size, by_column)
        return secim.Tally(by_size, by_column[: self.n_columns])  # type: ignore[arg-type]

    def first_branches(self) -> tuple[tuple[int, ...], bool]:
        """Visit the root alone. Return its branches, best first, and whether all are forced.

        There are none if the search ends there, or is small enough for `subtree.py`.
        """
        self.advance(budget=1)
        if self.is_over or self.at["waiting"]:
            return (), False
        path = self.state.path
        [columns] = secim.Clauses.unpack(path.branches[:1])
        branches = sorted(columns, key=lambda each: -path.gains[0, each])
        return tuple(branches), bool(path.nodes[0]["forced"] and not self.at["n_found"])


def cheapest(clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Bound]:
    """Alternate branch and bound with iterative deepening, in turns that are counted in work.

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


def _new_path(clauses: secim.Clauses, query: secim.Query, n_levels: int) -> SearchStack:
    width = clauses.masks.shape[1]
    chosen, candidates, branches = np.zeros((3, n_levels, -(-width // BLOCK) * BLOCK), np.uint64)
    chosen[0, :width], excluded = clauses.pack([query.hold, query.hold | query.avoid])
    candidates[0, :width] = ~excluded  # Columns that are in no clause are removed at the root.
    gains = np.empty((N_GAINS, clauses.n_columns))
    move, scratch = np.zeros_like(chosen[:2])
    return SearchStack(np.zeros(n_levels, NODE), chosen, candidates, branches, gains, move, scratch)


def _new_families(room: int, width: int) -> Families:
    prefixes, leaves = np.empty((2, width, room), np.uint64)
    return Families(prefixes, leaves, np.empty(room))


def _new_pool(rows_per_node: int, width: int) -> Pool:
    """Room for at least four nodes. Pages that a search never reaches take up no memory."""
    n_rows = max(4 * rows_per_node, min(POOL_WORDS // width, 64 * rows_per_node))
    starts, stops = np.empty((2, n_rows // BLOCK), np.int64)
    return Pool(np.empty(n_rows * width, np.uint64), starts, stops, width, -(-width // BLOCK))
