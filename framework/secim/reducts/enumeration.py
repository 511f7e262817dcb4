"""Enumerating or counting the wanted reducts, up to a limit, and cross-checking the answer."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

import numpy as np

from secim.api.clauses import Clauses, masks_of, sets_of
from secim.api.solver import COST_TOLERANCE, Query, Tally
from secim.arrays import Masks
from secim.errors import require_columns
from secim.parallel.budget import StoppedError
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.options import ReductOptions, Sampling
from secim.reducts.results import Reducts
from secim.reducts.sinks import Sink
from secim.reducts.solving import cross_check
from secim.reducts.solving.estimate import Samples
from secim.reducts.solving.greedy import RowCoverage, greedy_reduct
from secim.reducts.solving.runner import SolverRunner

Item = TypeVar("Item")


class Enumeration:
    """The search for the reducts that some options ask for.

    It first has the source learn the clauses that the query needs, and then runs the solver on
    them. When the budget or Ctrl-C stops it, it yields what it has found, and then raises.
    """

    def __init__(
        self, source: ClauseSource, runner: SolverRunner, options: ReductOptions, limit: int | None
    ) -> None:
        self.source, self.runner, self.budget = source, runner, runner.budget
        self.options, self.limit = options, limit
        self.query = _query(options, source)
        self.best: Masks | None = None
        """The cheapest wanted reduct so far, where only the cheapest are wanted."""
        self.lower_bound = 0.0
        self.cross_check = "skipped"

    @property
    def best_cost(self) -> float:
        """The size or the cost of `best`."""
        return math.inf if self.best is None else float(self.query.cost_of(self.best)[0])

    def reducts(self) -> Iterator[Masks]:
        """The wanted reducts in batches, up to the limit."""
        batches = self._solve(self._best_first, lambda masks: masks)
        with closing(batches):
            yield from limited(self._checked(batches) if self._is_small else batches, self.limit)

    def tallies(self) -> Iterator[Tally]:
        """Tallies that add up to the count of the wanted reducts, or to the limit."""
        if self.limit is not None:
            yield from map(self._tally, self.reducts())
            return
        total = Tally.zero(len(self.source.columns))
        with closing(self._solve(self.runner.tallies, self._tally)) as tallies:
            for tally in tallies:
                total += tally
                yield tally
        if self._is_small:
            try:
                self._expected().require_tally(total)
            except cross_check.MismatchError:
                # If the solver's listing is wrong too, its sets say more than the counts do.
                list(self.reducts())
                raise
            self.cross_check = "passed"

    def sample(self, samples: Samples, options: Sampling) -> None:
        """Add samples of the count until they are precise enough."""
        clauses, last = self.source.all_clauses(self.runner), None
        with closing(self.runner.samples(clauses, self.query, options.seed)) as tallies:
            for last in filter(None, tallies):
                samples.add(last)
                self.budget.status = (
                    f"about {samples.count:.3g} reducts, from {len(samples):,} samples"
                )
                if samples.is_within(options.precision):
                    return
        assert last is not None
        samples.settle(last)

    def answer(self, sink: Sink) -> Reducts:
        """The answer, once `reducts` or `tallies` has gone into the sink."""
        options, cost, lower = self.options, self.best_cost, self.lower_bound
        sizes = np.flatnonzero(sink.tally.by_size)
        is_proved = cost <= lower * (1 + COST_TOLERANCE)
        knows_size = is_proved if options.shortest else not (options.costs or self.budget.stopped)
        return Reducts.of(
            self.source,
            self.budget,
            sink,
            shortest_size=int(sizes[0]) if knows_size and len(sizes) else None,
            cost=cost if cost < math.inf else None,
            lower_bound=min(lower, cost) if options.is_optimal and lower < math.inf else None,
            cross_check=self.cross_check,
        )

    def _solve(
        self, solve: Callable[[Clauses, Query], Iterator[Item]], convert: Callable[[Masks], Item]
    ) -> Generator[Item, None, None]:
        try:
            query = self._narrowed() if self.options.is_optimal else self._learned(self.query)
            clauses = None if query is None else self.source.clauses(self.budget)
        except (StoppedError, KeyboardInterrupt):
            yield from map(convert, self._proved_so_far())
            raise
        if query is None or clauses is None:
            yield from map(convert, self._proved_so_far())
        else:
            yield from solve(clauses, query)

    def _learned(self, query: Query) -> Query | None:
        """The query once the known clauses can answer it; None if the limit is passed already."""
        enough = self.limit and self.limit + 1
        return query if self.source.learn(self.runner, query, enough) else None

    def _proved_so_far(self) -> list[Masks]:
        """What is known without the solver's final pass."""
        proved = list(self.source.proved())
        if self.options.is_optimal:
            self._consider(*proved)
            proved = [self._within(self.best_cost).admitted(batch) for batch in proved]
        return proved if self.best is None or any(map(len, proved)) else [self.best]

    def _narrowed(self) -> Query | None:
        """The query narrowed to the least cost, or None if `_proved_so_far` is the answer.

        The known clauses are some of the table's, so their least cost is a lower bound. It is the
        table's as soon as a reduct of that cost passes the check.
        """
        source, budget = self.source, self.budget
        if source.table is not None and not source.table.is_inexact.any():
            found = greedy_reduct(
                RowCoverage(source.table), "johnson", budget, avoid=self.query.avoid
            )
            self._consider(masks_of([] if found is None else [found], len(source.columns)))
        source.start(budget)
        verified_cost = -1.0
        if self.query.hold:
            source.learn(self.runner, self.query)
            verified_cost = math.inf
        while True:
            best = self._cheapest_known(math.inf if source.exact else verified_cost)
            if best is None:
                return None
            cost = float(self.query.cost_of(best)[0])
            if source.exact or len(self._within(verified_cost).admitted(best)):
                self.best = best
                return self._within(cost)
            if self._learned(self._within(cost)) is None:
                return None
            verified_cost = cost

    def _cheapest_known(self, verified_cost: float) -> Masks | None:
        """A cheapest reduct of the known clauses. Up to `verified_cost`, it is the table's too."""
        best = None
        for bound in self.runner.bounds(self.source.clauses(self.budget), self.query):
            best, self.lower_bound = bound.best, max(self.lower_bound, bound.lower)
            if best is not None and bound.cost <= verified_cost:
                self._consider(best)
            self.budget.status = (
                f"the best so far is {self.best_cost:g}; none is below {self.lower_bound:g}"
            )
        return best

    def _consider(self, *batches: Masks) -> None:
        for reducts in map(self.query.admitted, batches):
            costs = self.query.cost_of(reducts)
            if len(costs) and costs.min() < self.best_cost:
                self.best = reducts[[costs.argmin()]]

    def _within(self, cost: float) -> Query:
        if cost == math.inf:
            return self.query
        if self.query.costs is None:
            return replace(self.query, max_size=int(cost))
        return replace(self.query, max_cost=cost)

    def _best_first(self, clauses: Clauses, query: Query) -> Iterator[Masks]:
        if self.best is None:
            yield from self.runner.reducts(clauses, query)
            return
        yield self.best
        for batch in self.runner.reducts(clauses, query):
            others = batch[(batch != self.best).any(axis=1)]
            if len(others) or not len(batch):
                yield others

    def _tally(self, masks: Masks) -> Tally:
        return Tally.of(masks, len(self.source.columns))

    @property
    def _is_small(self) -> bool:
        return len(self.source.columns) <= cross_check.MAX_COLUMNS

    def _checked(self, batches: Iterator[Masks]) -> Iterator[Masks]:
        """Gather a small problem's whole answer, and hand on none of it unless it is right."""
        found, stop = self.source.known.masks[:0], None
        try:
            for batch in batches:
                found = np.vstack([found, batch])
                if len(found) > 2**cross_check.MAX_COLUMNS:
                    break
        except (StoppedError, KeyboardInterrupt) as error:
            stop = error
        if stop is None or len(found):
            expected = self._expected(optimal=stop is None)
            expected.require_sets(sets_of(found), complete=stop is None)
            self.cross_check = "passed"
        yield found
        if stop:
            raise stop

    def _expected(self, *, optimal: bool = True) -> cross_check.Expected:
        name, optimal = self.runner.solver.name, optimal and self.options.is_optimal
        return cross_check.Expected.of(self.source, self.query, name, optimal=optimal)


def limited(batches: Iterator[Masks], limit: int | None) -> Iterator[Masks]:
    """The first `limit` sets, and then `StoppedError` unless it is soon clear that they are all."""
    room = math.inf if limit is None else limit
    for batch in batches:
        if not room:
            raise StoppedError("limit")
        if len(batch) > room:
            yield batch[: int(room)]
            raise StoppedError("limit")
        yield batch
        room -= len(batch)


def _query(options: ReductOptions, source: ClauseSource) -> Query:
    costs = None
    if options.costs is not None:
        require_columns("costs", options.costs, source.columns)
        costs = tuple(options.costs.get(name, 1.0) for name in source.columns)
    hold, avoid = source.positions("hold", options.hold), source.positions("avoid", options.avoid)
    return Query(frozenset(hold), frozenset(avoid), options.max_size, costs)
