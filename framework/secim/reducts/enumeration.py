"""Answering one question about reducts, whoever asks it and whatever becomes of the answer."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

import numpy as np

from secim.api.clauses import Clauses, masks_of, sets_of
from secim.api.solver import Query, Tally
from secim.arrays import Masks
from secim.parallel.budget import StoppedError
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.options import Question, positions_in
from secim.reducts.solving import cross_check
from secim.reducts.solving.greedy import RowCoverage, greedy_reduct
from secim.reducts.solving.runner import Search

Item = TypeVar("Item")


class Enquiry:
    """One question on its way to an answer.

    When the watch or Ctrl-C stops it, it first yields what it has found, and then raises.
    """

    def __init__(
        self, source: ClauseSource, search: Search, question: Question, limit: int | None
    ) -> None:
        self.source, self.search, self.limit = source, search, limit
        self.query = _query(question, source.columns)
        self.is_optimal = question.is_optimal
        self.best: Masks | None = None
        """The cheapest wanted reduct so far, where only the cheapest are wanted."""
        self.lower_bound = 0.0
        self.is_checked = False
        """Whether the answer has passed the cross-check."""

    @property
    def best_cost(self) -> float:
        """The size or the cost of `best`."""
        return math.inf if self.best is None else float(self.query.cost_of(self.best)[0])

    def reducts(self) -> Iterator[Masks]:
        """The wanted reducts in batches, up to the limit."""
        batches = self._answer(self._best_first, lambda masks: masks)
        with closing(batches):
            yield from limited(self._checked(batches) if self._is_small else batches, self.limit)

    def tallies(self) -> Iterator[Tally]:
        """Tallies that add up to the count of the wanted reducts, or to the limit."""
        if self.limit is not None:
            yield from map(self._tally, self.reducts())
            return
        total = self._tally(self.source.known.masks[:0])
        with closing(self._answer(self.search.tallies, self._tally)) as tallies:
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
            self.is_checked = True

    def _answer(
        self, ask: Callable[[Clauses, Query], Iterator[Item]], convert: Callable[[Masks], Item]
    ) -> Generator[Item, None, None]:
        source, watch = self.source, self.search.watch
        try:
            query = self._narrowed() if self.is_optimal else self._settled(self.query)
            clauses = None if query is None else source.clauses(watch)
        except (StoppedError, KeyboardInterrupt):
            yield from map(convert, self._findings())
            raise
        if query is None or clauses is None:
            yield from map(convert, self._findings())
        else:
            yield from ask(clauses, query)

    def _settled(self, query: Query) -> Query | None:
        """The query once the known clauses can answer it; None if the limit is passed already."""
        enough = self.limit and self.limit + 1
        return query if self.source.settle(self.search, query, enough) else None

    def _findings(self) -> list[Masks]:
        """What is known without the solver's final pass."""
        proved = list(self.source.proved())
        if self.is_optimal:
            self._consider(*proved)
            proved = [self._within(self.best_cost).admitted(batch) for batch in proved]
        return proved if self.best is None or any(map(len, proved)) else [self.best]

    def _narrowed(self) -> Query | None:
        """The query narrowed to the least cost, or None if `_findings` are the whole answer.

        The known clauses are some of the table's, so their least cost is a lower bound. It is the
        table's as soon as a reduct of that cost passes the check.
        """
        source, watch = self.source, self.search.watch
        if source.table is not None and not source.table.has_missing.any():
            found = greedy_reduct(
                RowCoverage(source.table), "johnson", watch, avoid=self.query.avoid
            )
            self._consider(masks_of([] if found is None else [found], len(source.columns)))
        source.start(watch)
        settled = -1.0
        if self.query.hold:
            source.settle(self.search, self.query)
            settled = math.inf
        while True:
            best = self._cheapest_known(math.inf if source.exact else settled)
            if best is None:
                return None
            cost = float(self.query.cost_of(best)[0])
            if source.exact or len(self._within(settled).admitted(best)):
                self.best = best
                return self._within(cost)
            if self._settled(self._within(cost)) is None:
                return None
            settled = cost

    def _cheapest_known(self, settled: float) -> Masks | None:
        """A cheapest reduct of the known clauses. Those that cost up to `settled` are true ones."""
        watch, best = self.search.watch, None
        for bound in self.search.bounds(self.source.clauses(watch), self.query):
            best, self.lower_bound = bound.best, max(self.lower_bound, bound.lower)
            if best is not None and bound.cost <= settled:
                self._consider(best)
            watch.news = (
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
            yield from self.search.reducts(clauses, query)
            return
        yield self.best
        for batch in self.search.reducts(clauses, query):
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
            self.is_checked = True
        yield found
        if stop:
            raise stop

    def _expected(self, *, optimal: bool = True) -> cross_check.Expected:
        name, optimal = self.search.solver.name, optimal and self.is_optimal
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


def _query(question: Question, columns: tuple[str, ...]) -> Query:
    costs = None
    if question.costs is not None:
        places = positions_in(columns, question.costs, "costs")
        given = dict(zip(places, question.costs.values(), strict=True))
        costs = tuple(given.get(place, 1.0) for place in range(len(columns)))
    return Query(
        hold=frozenset(positions_in(columns, question.hold, "hold")),
        avoid=frozenset(positions_in(columns, question.avoid, "avoid")),
        max_size=question.max_size,
        costs=costs,
    )
