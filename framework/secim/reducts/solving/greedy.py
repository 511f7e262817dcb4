"""One reduct quickly: add the most useful column until enough is discerned, then prune."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from secim.api.clauses import masks_of
from secim.api.solver import Query, Tally
from secim.arrays import Masks
from secim.errors import InputError
from secim.parallel.budget import Budget
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.decision_table.partition import Loss, RowGroups, blocks_of, loss_of, losses
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.options import GreedyOptions, Heuristic
from secim.reducts.solving.runner import SolverRunner

_CELLS_PER_BATCH = 2**23


class RowCoverage:
    """Counts pairs and rows by grouping the rows, in linear time and with no clauses."""

    def __init__(self, table: DecisionTable) -> None:
        self.n_columns = len(table.columns)
        self._codes, self._classes = table.codes, table.classes
        if table.preserve != "pairs":
            order = RowGroups.of(table.labels).rows
            self._codes, self._classes = table.codes.take(order, axis=1), table.labels[order]

    def loss(self, chosen: list[int]) -> Loss:
        """What these columns leave undiscerned, as a loss with one entry."""
        return loss_of(self._blocks(chosen), self._classes)

    def losses(self, chosen: list[int], budget: Budget) -> Loss:
        """What these columns leave undiscerned with each column in turn added."""
        groups, pieces = RowGroups.of(self._blocks(chosen)), []
        step = 1 + _CELLS_PER_BATCH // len(self._classes)
        for start in range(0, self.n_columns, step):
            budget.check()
            pieces.append(losses(groups, self._classes, self._codes[start : start + step]))
        return Loss(*map(np.concatenate, zip(*pieces, strict=True)))

    def _blocks(self, chosen: list[int]) -> np.ndarray:
        return blocks_of((self._codes[column] for column in chosen), len(self._classes))


class ClauseCoverage:
    """Counts the clauses that are not met, each as one pair."""

    def __init__(self, masks: Masks, n_columns: int) -> None:
        self._masks, self.n_columns = masks, n_columns

    def loss(self, chosen: list[int]) -> Loss:
        left = np.array([len(self._unmet(chosen))])
        return Loss(left, left)

    def losses(self, chosen: list[int], budget: Budget) -> Loss:
        budget.check()
        unmet = self._unmet(chosen)
        left = len(unmet) - Tally.of(unmet, self.n_columns).by_column
        return Loss(left, left)

    def _unmet(self, chosen: list[int]) -> Masks:
        return self._masks[~(self._masks & masks_of([chosen], self.n_columns)).any(axis=1)]


Coverage = RowCoverage | ClauseCoverage


def coverage_of(source: ClauseSource, runner: SolverRunner, options: GreedyOptions) -> Coverage:
    """Rows, where they can be grouped by their values; or else all the clauses."""
    table = source.table
    if table is not None and not table.is_inexact.any():
        return RowCoverage(table)
    if options.heuristic == "quickreduct" or (options.approximate and table is not None):
        raise InputError(
            "QuickReduct and approximate reducts count rows, so they need a whole table in which "
            "only equal cells match, and a missing value is a value of its own. Johnson's exact "
            "reducer works here"
        )
    source.learn(runner, Query())
    return ClauseCoverage(source.clauses(runner.budget).masks, len(source.columns))


def share_discerned(coverage: Coverage, chosen: list[int]) -> float:
    """Of the pairs that the whole table tells apart, the share that these columns do."""
    everything = list(range(coverage.n_columns))
    most, left, least = (int(coverage.loss(each).pairs[0]) for each in ([], chosen, everything))
    return (most - left) / (most - least) if most > least else 1.0


def greedy_reduct(
    coverage: Coverage,
    heuristic: Heuristic,
    budget: Budget,
    approximate: float = 0.0,
    avoid: Collection[int] = (),
    start: Sequence[int] = (),
) -> list[int] | None:
    """Columns in the order chosen, none of which can be spared; None if `avoid` leaves no way.

    Johnson's reducer counts pairs of rows. QuickReduct counts rows outside the positive region, and
    then pairs. Either may leave the share `approximate` of what the whole table discerns. The
    columns to `start` from stay, needed or not.
    """
    by_rows = heuristic == "quickreduct" and approximate > 0

    def left(loss: Loss) -> int:
        return int((loss.rows if by_rows else loss.pairs)[0])

    least, loss = left(coverage.loss(list(range(coverage.n_columns)))), coverage.loss([])
    allowed = least + int(approximate * (left(loss) - least) * (1 + 1e-12))
    if chosen := list(start):
        loss = coverage.loss(chosen)
    while left(loss) > allowed:
        budget.status = f"{len(chosen):,} columns leave {loss.pairs[0]:,} pairs undiscerned"
        after = coverage.losses(chosen, budget)
        is_useful = after.pairs < loss.pairs
        is_useful[list(avoid)] = False
        if not len(useful := np.flatnonzero(is_useful)):
            return None
        keys = [after.pairs, after.rows] if heuristic == "quickreduct" else [after.pairs]
        chosen.append(int(useful[np.lexsort([key[useful] for key in keys])[0]]))
        loss = Loss(after.pairs[chosen[-1:]], after.rows[chosen[-1:]])
    for column in reversed(chosen[len(start) : -1]):
        budget.check()
        rest = [other for other in chosen if other != column]
        if left(coverage.loss(rest)) <= allowed:
            chosen = rest
    return chosen
