"""Where a search gets its clauses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from secim.api.clauses import Clauses, positions_of, sizes_of
from secim.arrays import BoolArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import Antichain, canonical

if TYPE_CHECKING:
    from secim.api.solver import Query
    from secim.reducts.decision_table.table import DecisionTable
    from secim.reducts.solving.runner import Search


class ClauseSource:
    """Clauses that are all given. A table's come to light by degrees: see `TableClauses`."""

    table: DecisionTable | None = None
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

    def start(self, watch: Budget) -> None:
        """Learn the clauses that are cheap to learn."""
        if self._given is not None and not self.exact:
            with watch.timing("clauses"):
                self.known.minimise(watch, canonical(self._given, watch))
            self.exact = True

    def settle(self, search: Search, query: Query, enough: int | None = None) -> bool:
        """Learn clauses until the solver's answer to the query is the table's answer.

        Gives False if it stopped short because `proved` has `enough` of the wanted reducts.
        """
        self.start(search.watch)
        return True

    def proved(self) -> Iterator[Masks]:
        """The wanted reducts that the last `settle` came across, however it ended."""
        yield from ()

    def discerns(self, masks: Masks, watch: Budget) -> BoolArray:
        """Which of these column sets meet every clause, known or not."""
        self.start(watch)
        return ~self.known.within(~masks, watch)

    def core(self, watch: Budget) -> list[int]:
        """The columns that every reduct holds."""
        self.start(watch)
        return sorted(positions_of(self.known.masks[sizes_of(self.known.masks) == 1]).tolist())

    def clauses(self, watch: Budget) -> Clauses:
        """The known clauses, minimised, in an order that does not depend on the rows' order."""
        with watch.timing("clauses"):
            self.known.minimise(watch)
            return Clauses(canonical(self.known.masks, watch), len(self.columns))

    def missed_by(self, mask: Masks) -> int:
        """The place in `known` of a clause that a set fails to meet."""
        return int(np.flatnonzero(~(self.known.masks & mask).any(axis=1))[0])

    def rows_of(self, place: int, watch: Budget) -> tuple[int, int] | None:
        """A pair of rows whose clause is at this place in `known`."""
        return None
