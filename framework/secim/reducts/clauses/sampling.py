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
from secim.reducts.clauses.antichain import sorted_sets
from secim.reducts.clauses.candidate_check import CandidateChecker
from secim.reducts.options import LISTING_LIMIT
from secim.reducts.sinks import DistinctSets
from secim.reducts.solving.runner import SolverRunner

CANDIDATE_WORK = 200

_SWEPT_SETS_USED = 8


@dataclass(frozen=True)
class Refinement:
    """Learns clauses until no wanted reduct of the known ones is refuted by a pair of rows.

    Then the known clauses have the same wanted reducts as the table. If all reducts were wanted,
    the two functions are equal, so the known clauses are all the clauses.
    """

    checker: CandidateChecker
    runner: SolverRunner
    query: Query
    proved: DistinctSets
    """Receives the wanted reducts that have passed the check."""
    round_size: int
    """How many candidates are checked before solving again."""

    def run(self) -> Iterator[bool]:
        """Do the work in pieces, and yield after each whether there are many candidates."""
        # A reduct that holds a column may grow out of a smaller set that does not hold it.
        for stage in dict.fromkeys([self.query, replace(self.query, hold=frozenset())]):
            yield from self._rounds(stage)

    def _rounds(self, stage: Query) -> Iterator[bool]:
        clauses, budget = self.checker.clauses, self.runner.budget
        max_sweeps, is_finished = 1, False
        while not is_finished:
            additions = clauses.additions
            clauses.minimise(budget)
            known = Clauses(sorted_sets(clauses.masks, budget), clauses.n_columns)
            candidates, overflowed = yield from self._candidates(known, stage)
            checks = self.checker.check(candidates, budget)
            if overflowed:
                yield from self._collect_proved(known)
                # Most of such a round is soon refuted, so the first ones are kept short.
                checks, max_sweeps = islice(checks, max_sweeps), max_sweeps + 1
            for _ in checks:
                yield self._report(overflowed)
            candidates = candidates[self.checker.swept.absorbs(candidates, budget)]
            self._keep(candidates[~clauses.absorbs(~candidates, budget)])
            is_finished = not overflowed and clauses.additions == additions

    def _candidates(
        self, clauses: Clauses, stage: Query
    ) -> Generator[bool, None, tuple[Masks, bool]]:
        """The first reducts that no sweep has checked, and whether there are more of them."""
        budget = self.runner.budget
        found, n_unchecked, seen = [clauses.masks[:0]], 0, 0
        with closing(self.runner.unsplit(clauses, stage)) as batches:
            for batch in batches:
                checked = self.checker.swept.absorbs(batch, budget)
                # Cutting at a fixed count makes the round independent of the solver's batches.
                cut = int(np.cumsum(~checked).searchsorted(self.round_size - n_unchecked, "right"))
                self._keep(batch[:cut][checked[:cut]])
                found.append(batch[:cut][~checked[:cut]])
                n_unchecked, seen = n_unchecked + len(found[-1]), seen + len(batch)
                self.checker.comparer.spend(CANDIDATE_WORK * len(batch), budget)
                yield self._report(cut < len(batch) or seen > LISTING_LIMIT)
                if cut < len(batch):
                    return np.vstack(found), True
        return np.vstack(found), False

    def _collect_proved(self, clauses: Clauses) -> Iterator[bool]:
        """Gather reducts that hold a swept set, and so need no check.

        With very many candidates, each round sees different ones, and by itself proves few.
        """
        for swept in map(frozenset, sets_of(self.checker.swept.masks[-_SWEPT_SETS_USED:])):
            if self.proved.is_full or swept & self.query.avoid:
                continue
            narrower = replace(self.query, hold=self.query.hold | swept)
            with closing(self.runner.unsplit(clauses, narrower)) as batches:
                for batch in batches:
                    self._keep(batch)
                    yield self._report(many_candidates=True)
                    if self.proved.is_full or not len(batch):
                        break

    def _keep(self, reducts: Masks) -> None:
        self.proved.add(self.query.admitted(reducts))

    def _report(self, many_candidates: bool) -> bool:
        self.runner.budget.status = (
            f"checking candidates against the rows: {len(self.proved):,} reducts and "
            f"{len(self.checker.clauses):,} clauses so far"
        )
        return many_candidates
