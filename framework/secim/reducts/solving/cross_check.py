"""Comparing a solver's answers to small problems with the reference."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from secim.api.clauses import masks_of
from secim.api.solver import COST_TOLERANCE, Query, Tally
from secim.errors import SecimError, join_names
from secim.parallel.budget import Budget
from secim.reducts.clauses.local import LocalClauses
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.decision_table.relations import Relation
from secim.reducts.decision_table.table import MISSING, DecisionTable
from secim.reducts.solving.reference import reference_clauses, reference_reducts

MAX_COLUMNS = 8
MAX_ROWS = 500

Set = tuple[int, ...]


class MismatchError(SecimError):
    """A solver's answer differs from the reference's."""


@dataclass(frozen=True)
class Expected:
    """What the reference answers to one question."""

    reducts: list[Set]
    columns: Sequence[str]
    solver: str

    @classmethod
    def of(cls, source: ClauseSource, query: Query, solver: str, *, optimal: bool) -> Expected:
        """Put the question to the reference. On a small table it builds clauses of its own."""
        every_reduct = _all_reducts(_clauses(source), len(source.columns))
        reducts = [reduct for reduct in every_reduct if _is_wanted(set(reduct), query)]
        if optimal:
            costs = [_cost(reduct, query) for reduct in reducts]
            most = min(costs, default=0) * (1 + COST_TOLERANCE)
            reducts = [reduct for reduct, cost in zip(reducts, costs, strict=True) if cost <= most]
        return cls(reducts, source.columns, solver)

    def require_sets(self, found: Iterable[Set], *, complete: bool) -> None:
        """Fail unless these are the reducts, each once; or some of them, if not `complete`."""
        ours, theirs = Counter(self.reducts), Counter(found)
        differences = {
            "missing": ours - theirs if complete else Counter(),
            "wrong or repeated": theirs - ours,
        }
        if lines := [f"{what}: {self._show(sets)}" for what, sets in differences.items() if sets]:
            raise self._mismatch(lines)

    def require_tally(self, found: Tally) -> None:
        """Fail unless this counts the reducts rightly, by size and by column."""
        tally = Tally.of(masks_of(self.reducts, len(self.columns)), len(self.columns))
        if lines := [
            f"{what}: it counts {np.asarray(counts).tolist()}, not {vars(tally)[what].tolist()}"
            for what, counts in vars(found).items()
            if not np.array_equal(counts, vars(tally)[what])
        ]:
            raise self._mismatch([*lines, f"the reducts: {self._show(self.reducts)}"])

    def _show(self, sets: Iterable[Set]) -> str:
        names = dict(enumerate(self.columns))
        return join_names(
            "{" + ", ".join(names.get(c, f"#{c}") for c in each) + "}" for each in sets
        )

    def _mismatch(self, lines: list[str]) -> MismatchError:
        heading = f"cross-check failed: solver {self.solver!r} disagrees with the SymPy reference"
        return MismatchError("\n  ".join([heading, *lines]))


def _clauses(source: ClauseSource) -> frozenset[frozenset[int]]:
    table, local, budget = source.table, None, Budget()
    if isinstance(source, LocalClauses):
        table, local = source.whole_table, source.place
    if table is None or len(table.distinct) > MAX_ROWS:
        # Trying every column set finds every clause, with no help from the solver.
        source.discerns(np.arange(2 ** len(source.columns), dtype=np.uint64)[:, None], budget)
        clauses = set(map(frozenset, source.clauses(budget).sets()))
    else:
        clauses = _reference_clauses(table.take(table.distinct), local)
    return frozenset(clause for clause in clauses if not any(map(clause.__gt__, clauses)))


def _reference_clauses(table: DecisionTable, local: int | None) -> set[frozenset[int]]:
    rows = [[None if code == MISSING else code for code in row] for row in table.codes.T.tolist()]
    numbers, lowest, highest = (each.tolist() for each in table.relation or Relation.none())

    def differ(lower: int, higher: int, column: int) -> bool:
        return not numbers or not (
            lowest[column] <= numbers[higher][column] - numbers[lower][column] <= highest[column]
        )

    return reference_clauses(rows, table.classes.tolist(), table.preserve, differ, local)


@lru_cache(maxsize=4096)
def _all_reducts(clauses: frozenset[frozenset[int]], n_columns: int) -> list[Set]:
    return reference_reducts(clauses, n_columns)


def _is_wanted(reduct: set[int], query: Query) -> bool:
    most = math.inf if query.max_size is None else query.max_size
    return query.hold <= reduct and not query.avoid & reduct and len(reduct) <= most


def _cost(reduct: Set, query: Query) -> float:
    return len(reduct) if query.costs is None else sum(query.costs[column] for column in reduct)
