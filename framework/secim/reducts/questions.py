"""Each question about a table's reducts, from its options to its answer."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from secim.api.clauses import masks_of, sets_of
from secim.api.solver import COST_TOLERANCE, Query
from secim.errors import InputError
from secim.parallel.budget import Budget, StoppedError
from secim.reducts.clauses.routes import TableClauses
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.enumeration import Enquiry, limited
from secim.reducts.listing import DistinctSets
from secim.reducts.options import LISTING_LIMIT, Greed, Question, Subsampling, positions_in
from secim.reducts.results import Answer, ColumnSets, Names, Reducts, Verdict
from secim.reducts.sinks import Findings
from secim.reducts.solving.dynamic import Stability, spare_columns
from secim.reducts.solving.greedy import ClauseCoverage, Coverage, RowCoverage, greedy_reduct
from secim.reducts.solving.runner import Search

_STEPS_AFTER_A_STOP = 1
_CLAUSES_PER_BATCH = 4096


@dataclass(frozen=True)
class Asking:
    """A source of clauses and a search, for one question."""

    source: ClauseSource
    search: Search

    @property
    def watch(self) -> Budget:
        """The watch on this question."""
        return self.search.watch

    def reducts(self, question: Question, out: Path | None, *, count: bool = False) -> Reducts:
        """List, write or count the wanted reducts."""
        limit = question.limit or (None if count or out else LISTING_LIMIT)
        enquiry = Enquiry(self.source, self.search, question, limit)
        found = Findings(self.source.columns, self.watch, "reducts")
        with self.watch.keeping_findings():
            if count:
                found.count(enquiry.tallies())
            else:
                found.keep(enquiry.reducts(), out)
        sizes = np.flatnonzero(found.tally.by_size)
        cost, lower = enquiry.best_cost, enquiry.lower_bound
        is_proved = cost <= lower * (1 + COST_TOLERANCE)
        knows_size = is_proved if question.shortest else not (question.costs or self.watch.stopped)
        return Reducts(
            **self._facts(found),
            shortest_size=int(sizes[0]) if knows_size and len(sizes) else None,
            cost=cost if cost < math.inf else None,
            lower_bound=min(lower, cost) if question.is_optimal and lower < math.inf else None,
            cross_check="passed" if enquiry.is_checked else "skipped",
        )

    def overview(self) -> Answer:
        """The core and the conflicts, with no search."""
        return Answer(**self._facts())

    def clauses(self, limit: int | None, out: Path | None) -> ColumnSets:
        """List or write the clauses. If stopped, those known so far, which need not be minimal."""
        found = Findings(self.source.columns, self.watch, "clauses")
        masks = None
        with self.watch.keeping_findings():
            self.source.settle(self.search, Query())
            masks = self.source.clauses(self.watch).masks
        if masks is None:
            masks = self.source.known.masks
        batches = iter(np.array_split(masks, 1 + len(masks) // _CLAUSES_PER_BATCH))
        with self.watch.keeping_findings():
            found.keep(limited(batches, limit or (None if out else LISTING_LIMIT)), out)
        return ColumnSets(**self._facts(found))

    def check(self, names: Iterable[str]) -> Verdict:
        """Judge one set of columns."""
        source, watch = self.source, self.watch
        positions = sorted(set(positions_in(source.columns, names, "check")))
        mask, verdict = masks_of([positions], len(source.columns)), dict[str, Any]()
        with watch.keeping_findings():
            if source.discerns(mask, watch)[0]:
                spare = np.compress(spare_columns(source, mask, watch), positions)
                verdict.update(discerns=True, redundant=self._names(spare))
            else:
                place = source.missed_by(mask)
                missed = self._names(sets_of(source.known.masks[[place]])[0])
                verdict.update(discerns=False, missed=missed, witness=source.rows_of(place, watch))
        return Verdict(**self._facts(), **verdict)

    def greedy(self, greed: Greed, out: Path | None) -> Reducts:
        """Find one reduct with no search."""
        found, chosen = Findings(self.source.columns, self.watch, "reducts"), None
        with self.watch.keeping_findings():
            coverage = self._coverage(greed)
            chosen = greedy_reduct(coverage, greed.heuristic, self.watch, greed.approximate)
        found.keep([masks_of([] if chosen is None else [chosen], len(self.source.columns))], out)
        order = None if chosen is None else self._names(chosen)
        return Reducts(**self._facts(found, with_core=self.source.exact), order=order)

    def dynamic(self, question: Question, plan: Subsampling, out: Path | None) -> Reducts:
        """Rank the wanted reducts by the share of subsamples in which they are reducts too."""
        if not isinstance(self.source, TableClauses):
            raise InputError("dynamic reducts need rows to sample, and a file of clauses has none")
        limit = question.limit or LISTING_LIMIT
        enquiry = Enquiry(self.source, self.search, question, limit)
        candidates = DistinctSets(len(self.source.columns), limit)
        stability = Stability(candidates)
        with self.watch.keeping_findings():
            for batch in enquiry.reducts():
                candidates.add(batch)
        if self.watch.stopped in (None, "limit"):
            with self.watch.keeping_findings():
                stability.measure(self.source, plan, self.watch)
        batches, shares = stability.ranked(plan.min_stability)
        found = Findings(self.source.columns, self.watch, "reducts")
        found.keep(batches, out)
        checked = "passed" if enquiry.is_checked else "skipped"
        return Reducts(**self._facts(found), stability=shares, cross_check=checked)

    def _coverage(self, greed: Greed) -> Coverage:
        table = self.source.table
        if table is not None and not table.has_missing.any():
            return RowCoverage(table)
        if greed.heuristic == "quickreduct" or (greed.approximate and table is not None):
            raise InputError(
                "QuickReduct and approximate reducts count rows, so they need a table in which a "
                "missing value is a value of its own. Johnson's exact reducer works here"
            )
        self.source.settle(self.search, Query())
        return ClauseCoverage(self.source.clauses(self.watch).masks, len(self.source.columns))

    def _facts(self, found: Findings | None = None, *, with_core: bool = True) -> dict[str, Any]:
        source, watch, core = self.source, self.watch, None
        if with_core and watch.stopped in (None, "limit"):
            with watch.keeping_findings():
                core = self._names(source.core(watch))
        elif with_core and (source.route or source.exact):
            with suppress(StoppedError):
                core = self._names(source.core(Budget(effort=_STEPS_AFTER_A_STOP)))
        building = watch.seconds["clauses"]
        return {
            "columns": source.columns,
            "target": None if source.table is None else source.table.target,
            "clauses": source.count,
            "core": core,
            "conflicts": source.conflicts,
            "route": source.route,
            "stopped": watch.stopped,
            "seconds": {"clauses": building, "search": watch.elapsed - building},
            **({} if found is None else {"tally": found.tally, "listing": found.listing}),
        }

    def _names(self, positions: Iterable[int]) -> Names:
        return tuple(self.source.columns[position] for position in positions)
