"""The clauses of a file or of a table, and the choice between the two routes to a table's.

The route "pairs" compares all pairs of rows. The route "sampled" compares some, and then those that
refute the solver's reducts (`sampling.py`). Unless the user names a route:

1. A table with few pairs starts on "pairs", and any other on "sampled": `TableClauses.start`.
2. "sampled" gives way to "pairs" once that is cheaper: `TableClauses._refine`.
3. A route that finds too many clauses drops them, and "sampled" starts again. It then gives way
   only to a question that needs all the clauses: `TableClauses._restart_from_sample`.

The choice depends on counted work and never on a clock, so a question always gets the same answer.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from secim.api.clauses import Clauses, flat_positions, masks_of, sizes_of
from secim.api.solver import Query
from secim.arrays import BoolArray, Masks
from secim.data.positions import positions_of
from secim.errors import require_columns
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import MAX_BYTES, Antichain, sorted_sets
from secim.reducts.clauses.candidate_check import CandidateChecker
from secim.reducts.clauses.row_pairs import PAIR_WORK
from secim.reducts.clauses.sampling import CANDIDATE_WORK, Refinement
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.options import LISTING_LIMIT, Route
from secim.reducts.sinks import DistinctSets
from secim.reducts.solving.runner import SolverRunner

_FEW_PAIRS = 2_000_000
"""Comparing these takes no longer than a few rounds of sampling."""
_AFFORDABLE_PAIRS = 200_000_000
_MAX_PROVED = 1_000_000


class ClauseSource:
    """Clauses that are all given, as in a file. For those of a table, see `TableClauses`."""

    table: DecisionTable | None = None
    target: str | None = None
    route: str | None = None

    def __init__(self, columns: tuple[str, ...], given: Masks | None = None) -> None:
        self.columns = columns
        self.known = Antichain(len(columns))
        self.exact = False
        """Whether the known clauses are all that there are."""
        self._given = given

    @property
    def conflicts(self) -> int | None:
        """How many rows match a row of another class, if that is known."""
        return None

    @property
    def count(self) -> int | None:
        """How many clauses the minimised function has, if they are all known."""
        return len(self.known) if self.exact and len(self.known) == self.known.minimal else None

    def positions(self, option: str, names: Collection[str]) -> tuple[int, ...]:
        """The positions of the columns that an option names."""
        require_columns(option, names, self.columns)
        return positions_of(list(names), self.columns)

    def names(self, columns: Iterable[int]) -> tuple[str, ...]:
        """The names of the columns at these positions."""
        return tuple(self.columns[column] for column in columns)

    def start(self, budget: Budget) -> None:
        """Learn the clauses that are cheap to learn."""
        if self._given is not None and not self.exact:
            with budget.timing("clauses"):
                self.known.minimise(budget, sorted_sets(self._given, budget))
            self.exact = True

    def learn(self, runner: SolverRunner, query: Query, enough: int | None = None) -> bool:
        """Learn clauses until the solver's answer to the query is the table's answer.

        Gives False if it stopped short because `proved` has `enough` of the wanted reducts.
        """
        self.start(runner.budget)
        return True

    def all_clauses(self, runner: SolverRunner) -> Clauses:
        """Every clause, even if the reducts are too many to check. They may not be minimised."""
        self.learn(runner, Query())
        return self.clauses(runner.budget)

    def proved(self) -> Iterator[Masks]:
        """The wanted reducts that the last `learn` came across, however it ended."""
        yield from ()

    def discerns(self, masks: Masks, budget: Budget) -> BoolArray:
        """Which of these column sets meet every clause, known or not."""
        self.start(budget)
        return ~self.known.absorbs(~masks, budget)

    def core(self, budget: Budget) -> list[int]:
        """The columns that every reduct holds."""
        self.start(budget)
        return sorted(flat_positions(self.known.masks[sizes_of(self.known.masks) == 1]).tolist())

    def clauses(self, budget: Budget) -> Clauses:
        """The known clauses, minimised, in an order that does not depend on the rows' order."""
        with budget.timing("clauses"):
            self.known.minimise(budget)
            return Clauses(sorted_sets(self.known.masks, budget), len(self.columns))

    def missed_by(self, mask: Masks) -> tuple[tuple[str, ...], tuple[int, int] | None]:
        """A known clause that a set fails to meet, and the pair of rows that it comes from."""
        place = int(np.flatnonzero(~(self.known.masks & mask).any(axis=1))[0])
        return self.names(flat_positions(self.known.masks[[place]])), self._witness(place)

    def _witness(self, place: int) -> tuple[int, int] | None:
        return None


class TableClauses(ClauseSource):
    """A table's clauses, learned as far as each question needs them."""

    table: DecisionTable

    def __init__(self, table: DecisionTable, route: Route) -> None:
        super().__init__(table.columns)
        self.table, self.target, self.requested_route = table, table.target, route
        self._proved = DistinctSets(len(table.columns), 0)
        self._is_prepared = False
        self._checker: CandidateChecker

    @property
    def conflicts(self) -> int | None:
        if self._is_prepared:
            return self._checker.conflicts
        return None if self.table.is_inexact.any() else int(self.table.conflicting.sum())

    def start(self, budget: Budget) -> None:
        with budget.timing("clauses"):
            if not self._is_prepared:
                self._checker = CandidateChecker(self.table, budget)
                self.known, self._is_prepared = self._checker.clauses, True
            if self.route is not None:
                return
            has_few_pairs = self._may_choose and self._checker.n_pairs <= _FEW_PAIRS
            if has_few_pairs or self.requested_route == "pairs":
                self._compare_all_pairs(budget)
                return
            self.route = "sampled"
            self._checker.sample(budget)
            if self._may_choose and len(self.known) > self._checker.clause_limit:
                self._restart_from_sample(budget)

    def learn(self, runner: SolverRunner, query: Query, enough: int | None = None) -> bool:
        may_stop = enough is not None and enough <= _MAX_PROVED
        limit = enough if enough and may_stop else LISTING_LIMIT
        self._proved = DistinctSets(len(self.columns), limit)
        self.start(runner.budget)
        with runner.budget.timing("clauses"):
            while not self.exact:
                match self._refine(runner, query, may_stop):
                    case "all pairs":
                        self._compare_all_pairs(runner.budget)
                    case "enough":
                        return False
                    case "finished":
                        self.exact = replace(query, hold=frozenset()) == Query()
                        break
        return True

    def all_clauses(self, runner: SolverRunner) -> Clauses:
        budget = runner.budget
        self.start(budget)
        fits = self._checker.n_pairs * self.known.all_columns.nbytes <= MAX_BYTES
        if fits and self.requested_route == "auto":
            with budget.timing("clauses"):
                if self._may_choose and not self.exact:
                    self._compare_all_pairs(budget)
                if not self.exact:
                    return Clauses(self._checker.unminimised(budget), len(self.columns))
        return super().all_clauses(runner)

    def _refine(
        self, runner: SolverRunner, query: Query, may_stop: bool
    ) -> Literal["finished", "enough", "all pairs"]:
        """Follow the sampled route to its end, or until there is a reason to leave it."""
        checker, all_pairs_work = self._checker, PAIR_WORK * self._checker.n_pairs
        round_size = checker.clause_limit
        if self._may_choose:  # A wasted round should cost little beside all pairs.
            round_size = min(round_size, 1 + all_pairs_work // (10 * CANDIDATE_WORK))
        for many_candidates in Refinement(checker, runner, query, self._proved, round_size).run():
            pairs_are_cheaper = checker.comparer.work > all_pairs_work or (
                many_candidates and checker.n_pairs <= _AFFORDABLE_PAIRS
            )
            if pairs_are_cheaper and self._may_choose:
                return "all pairs"
            # First gather reducts, which can be shown if all the pairs take too long.
            if self._proved.is_full:
                if may_stop and (many_candidates or checker.too_many_clauses):
                    return "enough"
                if pairs_are_cheaper and checker.too_many_clauses:
                    return "all pairs"
        return "finished"

    def _compare_all_pairs(self, budget: Budget) -> None:
        for done in self._checker.all_pairs(budget):
            budget.status = f"comparing rows: {done:.0%} done, {len(self.known):,} clauses so far"
            if self._may_choose and self.known.minimal > self._checker.clause_limit:
                self._restart_from_sample(budget)
                return
        self.known.minimise(budget)
        self.route, self.exact = "pairs", True

    def _restart_from_sample(self, budget: Budget) -> None:
        self._checker.too_many_clauses = True
        self._checker.clear()
        self.known, self.route = self._checker.clauses, "sampled"
        self._checker.sample(budget)

    @property
    def _may_choose(self) -> bool:
        """Whether the user has named no route, and there has been no restart."""
        return self.requested_route == "auto" and not self._checker.too_many_clauses

    def proved(self) -> Iterator[Masks]:
        return self._proved.batches()

    def discerns(self, masks: Masks, budget: Budget) -> BoolArray:
        self.start(budget)
        if not self.exact:
            with budget.timing("clauses"):
                deque(self._checker.check(masks, budget), maxlen=0)
        return super().discerns(masks, budget)

    def core(self, budget: Budget) -> list[int]:
        self.start(budget)
        swept = self._checker.swept
        # A column is in the core if two rows differ in it alone. Any sweep that left the column
        # out has met such rows.
        while not self.exact:
            in_all = np.bitwise_and.reduce(np.vstack([swept.masks, swept.all_columns]))
            undecided = set(flat_positions(in_all[None]).tolist()) - set(super().core(budget))
            if not undecided:
                break
            column = masks_of([[min(undecided)]], len(self.columns))
            self.discerns(swept.all_columns & ~column, budget)
        return super().core(budget)

    def _witness(self, place: int) -> tuple[int, int] | None:
        rows = self._checker.rows
        first, second = divmod(int(self.known.index.origins[place]), len(rows))
        return self.table.witness_pair(rows[first], rows[second])
