"""The sampled route: solve the clauses known so far, check the reducts, and solve again."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from secim.arrays import Masks
from secim.discernibility.antichain import canonical
from secim.discernibility.clauses import Clauses
from secim.discernibility.listing import DistinctSets
from secim.discernibility.options import LISTING_LIMIT
from secim.discernibility.search import Search
from secim.discernibility.solver import Query
from secim.discernibility.sweeps import Sweeps

CANDIDATE_WORK = 200


@dataclass(frozen=True)
class Refinement:
    """Learns clauses until no wanted reduct of the known ones is refuted by a pair of rows.

    Then the known clauses have the same wanted reducts as the table. If all reducts were wanted,
    the two functions are equal, so the known clauses are all the clauses.
    """

    sweeps: Sweeps
    search: Search
    query: Query
    proved: DistinctSets
    """Receives the wanted reducts that have passed the check."""
    round_size: int
    """How many candidates are checked before solving again."""

    def run(self) -> Iterator[bool]:
        """Do the work in pieces, and yield after each whether the candidates are plentiful."""
        clauses, watch = self.sweeps.clauses, self.search.watch
        # A reduct that holds a column may grow out of a smaller set that does not hold it.
        for stage in dict.fromkeys([self.query, replace(self.query, hold=frozenset())]):
            is_settled = False
            while not is_settled:
                additions = clauses.additions
                candidates, overflowed = yield from self._candidates(stage)
                for _ in self.sweeps.check(candidates, watch):
                    yield self._tell(overflowed)
                self._keep(candidates[~clauses.within(~candidates, watch)])
                is_settled = not overflowed and clauses.additions == additions

    def _candidates(self, stage: Query) -> Generator[bool, None, tuple[Masks, bool]]:
        """The first reducts that no sweep vouches for, and whether there are more of them."""
        known, watch = self.sweeps.clauses, self.search.watch
        known.minimise(watch)
        clauses = Clauses(canonical(known.masks, watch), known.n_columns)
        found, doubted, seen = [clauses.masks[:0]], 0, 0
        with closing(self.search.unsplit(clauses, stage)) as batches:
            for batch in batches:
                vouched = self.sweeps.swept.within(batch, watch)
                # Cutting at a fixed count makes the round independent of the solver's batches.
                cut = np.searchsorted(np.cumsum(~vouched), self.round_size - doubted, "right")
                self._keep(batch[:cut][vouched[:cut]])
                found.append(batch[:cut][~vouched[:cut]])
                doubted, seen = doubted + len(found[-1]), seen + len(batch)
                self.sweeps.sweeper.work += CANDIDATE_WORK * len(batch)
                yield self._tell(cut < len(batch) or seen > LISTING_LIMIT)
                if cut < len(batch):
                    return np.vstack(found), True
        return np.vstack(found), False

    def _keep(self, reducts: Masks) -> None:
        self.proved.add(self.query.admitted(reducts))

    def _tell(self, plentiful: bool) -> bool:
        self.search.watch.news = (
            f"checking candidates against the rows: {len(self.proved):,} reducts and "
            f"{len(self.sweeps.clauses):,} clauses so far"
        )
        self.search.watch.check()
        return bool(plentiful)
