"""The two routes from a table to its clauses, all pairs or sampled, and the choice between them.

The choice rests on counted work and never on a clock, so a question always gets the same answer.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from secim.api.clauses import masks_of, positions_of
from secim.api.solver import Query
from secim.arrays import BoolArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.candidate_check import Sweeps
from secim.reducts.clauses.row_pairs import PAIR_WORK
from secim.reducts.clauses.sampling import CANDIDATE_WORK, Refinement
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.listing import DistinctSets
from secim.reducts.options import LISTING_LIMIT, Route
from secim.reducts.solving.runner import Search

_FEW_PAIRS = 2_000_000
"""Comparing these takes no longer than a few rounds of sampling."""
_AFFORDABLE_PAIRS = 200_000_000
_MAX_PROVED = 1_000_000


class TableClauses(ClauseSource):
    """A table's clauses, learned as far as each question needs them."""

    table: DecisionTable

    def __init__(self, table: DecisionTable, route: Route) -> None:
        super().__init__(table.columns)
        self.table, self.choice = table, route
        self._sweeps: Sweeps | None = None
        self._proved = DistinctSets(len(table.columns), 0)

    @property
    def conflicts(self) -> int | None:
        if self._sweeps is not None:
            return self._sweeps.conflicts
        return None if self.table.has_missing.any() else int(self.table.conflicting.sum())

    def start(self, watch: Budget) -> None:
        self._started(watch)

    def settle(self, search: Search, query: Query, enough: int | None = None) -> bool:
        may_stop = enough is not None and enough <= _MAX_PROVED
        kept = enough if enough and may_stop else LISTING_LIMIT
        self._proved = DistinctSets(len(self.columns), kept)
        sweeps = self._started(search.watch)
        with search.watch.timing("clauses"):
            while not self.exact:
                refinement = Refinement(sweeps, search, query, self._proved, self._round(sweeps))
                for plentiful in refinement.run():
                    is_dearer = self._sampling_is_dearer(sweeps, plentiful)
                    if is_dearer and self._is_free(sweeps):
                        break
                    if (plentiful or sweeps.is_crowded) and self._proved.is_full and may_stop:
                        return False
                    # What is proved stays, to be shown if all the pairs take too long.
                    if is_dearer and self._proved.is_full and sweeps.is_crowded:
                        break
                else:
                    self.exact = replace(query, hold=frozenset()) == Query()
                    return True
                self._all_pairs(sweeps, search.watch)
        return True

    def proved(self) -> Iterator[Masks]:
        return self._proved.batches()

    def discerns(self, masks: Masks, watch: Budget) -> BoolArray:
        sweeps = self._started(watch)
        if not self.exact:
            with watch.timing("clauses"):
                deque(sweeps.check(masks, watch), maxlen=0)
        return super().discerns(masks, watch)

    def core(self, watch: Budget) -> list[int]:
        swept = self._started(watch).swept
        # A column is in the core if two rows differ in it alone. Any sweep that left the column
        # out has met such rows.
        while not self.exact:
            in_all = np.bitwise_and.reduce(np.vstack([swept.masks, swept.everything]))
            doubtful = set(positions_of(in_all[None]).tolist()) - set(super().core(watch))
            if not doubtful:
                break
            self.discerns(swept.everything & ~masks_of([[min(doubtful)]], len(self.columns)), watch)
        return super().core(watch)

    def rows_of(self, place: int, watch: Budget) -> tuple[int, int] | None:
        rows = self._started(watch).rows
        first, second = divmod(int(self.known.index.origins[place]), len(rows))
        return self.table.opponents(rows[first], rows[second])

    def _is_free(self, sweeps: Sweeps) -> bool:
        """Whether the route is still open to choice."""
        return self.choice == "auto" and not sweeps.is_crowded

    def _started(self, watch: Budget) -> Sweeps:
        with watch.timing("clauses"):
            if self._sweeps is None:
                self._sweeps = Sweeps(self.table, watch)
                self.known = self._sweeps.clauses
            sweeps = self._sweeps
            if self.route is None:
                if self.choice == "pairs" or (
                    self._is_free(sweeps) and sweeps.n_pairs <= _FEW_PAIRS
                ):
                    self._all_pairs(sweeps, watch)
                else:
                    self._sample(sweeps, watch)
        return sweeps

    def _sample(self, sweeps: Sweeps, watch: Budget) -> None:
        self.known, self.route = sweeps.clauses, "sampled"
        sweeps.sample(watch)
        if self._is_free(sweeps) and len(self.known) > sweeps.many:
            sweeps.leave_crowd()
            self._sample(sweeps, watch)

    def _all_pairs(self, sweeps: Sweeps, watch: Budget) -> None:
        for done in sweeps.all_pairs(watch):
            watch.news = f"comparing rows: {done:.0%} done, {len(self.known):,} clauses so far"
            if self._is_free(sweeps) and self.known.minimal > sweeps.many:
                sweeps.leave_crowd()
                return self._sample(sweeps, watch)
        self.known.minimise(watch)
        self.route, self.exact = "pairs", True
        return None

    def _round(self, sweeps: Sweeps) -> int:
        """The size of a round: small enough that a wasted one costs little beside all pairs."""
        affordable = 1 + PAIR_WORK * sweeps.n_pairs // (10 * CANDIDATE_WORK)
        return min(sweeps.many, affordable) if self._is_free(sweeps) else sweeps.many

    @staticmethod
    def _sampling_is_dearer(sweeps: Sweeps, plentiful: bool) -> bool:
        if plentiful and sweeps.n_pairs <= _AFFORDABLE_PAIRS:
            return True
        return sweeps.sweeper.work > PAIR_WORK * sweeps.n_pairs
