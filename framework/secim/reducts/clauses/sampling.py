"""The sampled route: solve the clauses known so far, check the reducts, and solve again."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from secim.api.clauses import Clauses, sets_of
from secim.api.solver import Query
from secim.arrays import Masks
from secim.reducts.clauses.antichain import canonical
from secim.reducts.clauses.candidate_check import Sweeps
from secim.reducts.listing import DistinctSets
from secim.reducts.options import LISTING_LIMIT
from secim.reducts.solving.runner import Search

CANDIDATE_WORK = 200

_SETS_HARVESTED = 8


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
        # A reduct that holds a column may grow out of a smaller set that does not hold it.
        for stage in dict.fromkeys([self.query, replace(self.query, hold=frozenset())]):
            yield from self._rounds(stage)

    def _rounds(self, stage: Query) -> Iterator[bool]:
        clauses, watch = self.sweeps.clauses, self.search.watch
        most_sweeps, is_settled = 1, False
        while not is_settled:
            additions = clauses.additions
            clauses.minimise(watch)
            known = Clauses(canonical(clauses.masks, watch), clauses.n_columns)
            candidates, overflowed = yield from self._candidates(known, stage)
            checks = self.sweeps.check(candidates, watch)
            if overflowed:
                yield from self._harvest(known)
                # Most of such a round is soon refuted, so the first ones are kept short.
                checks, most_sweeps = islice(checks, most_sweeps), most_sweeps + 1
            for _ in checks:
                yield self._tell(overflowed)
            candidates = candidates[self.sweeps.swept.within(candidates, watch)]
            self._keep(candidates[~clauses.within(~candidates, watch)])
            is_settled = not overflowed and clauses.additions == additions

    def _candidates(
        self, clauses: Clauses, stage: Query
    ) -> Generator[bool, None, tuple[Masks, bool]]:
        """The first reducts that no sweep vouches for, and whether there are more of them."""
        watch = self.search.watch
        found, doubted, seen = [clauses.masks[:0]], 0, 0
        with closing(self.search.unsplit(clauses, stage)) as batches:
            for batch in batches:
                vouched = self.sweeps.swept.within(batch, watch)
                # Cutting at a fixed count makes the round independent of the solver's batches.
                cut = int(np.cumsum(~vouched).searchsorted(self.round_size - doubted, "right"))
                self._keep(batch[:cut][vouched[:cut]])
                found.append(batch[:cut][~vouched[:cut]])
                doubted, seen = doubted + len(found[-1]), seen + len(batch)
                self.sweeps.sweeper.spend(CANDIDATE_WORK * len(batch), watch)
                yield self._tell(cut < len(batch) or seen > LISTING_LIMIT)
                if cut < len(batch):
                    return np.vstack(found), True
        return np.vstack(found), False

    def _harvest(self, clauses: Clauses) -> Iterator[bool]:
        """Gather reducts that hold a swept set, and so need no check. Where the candidates are
        endless, each round starts in a new corner and would otherwise prove next to nothing."""
        for swept in map(frozenset, sets_of(self.sweeps.swept.masks[-_SETS_HARVESTED:])):
            if self.proved.is_full or swept & self.query.avoid:
                continue
            narrower = replace(self.query, hold=self.query.hold | swept)
            with closing(self.search.unsplit(clauses, narrower)) as batches:
                for batch in batches:
                    self._keep(batch)
                    yield self._tell(plentiful=True)
                    if self.proved.is_full or not len(batch):
                        break

    def _keep(self, reducts: Masks) -> None:
        self.proved.add(self.query.admitted(reducts))

    def _tell(self, plentiful: bool) -> bool:
        self.search.watch.news = (
            f"checking candidates against the rows: {len(self.proved):,} reducts and "
            f"{len(self.sweeps.clauses):,} clauses so far"
        )
        return plentiful
