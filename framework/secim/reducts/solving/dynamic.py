"""Dynamic reducts: those of a table that are also reducts of many of its subsamples.

The idea is that of Bazan, Skowron and Synak, 1994.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from secim.api.clauses import masks_at, positions_of, sizes_of
from secim.arrays import BoolArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.routes import TableClauses
from secim.reducts.clauses.source import ClauseSource
from secim.reducts.listing import DistinctSets
from secim.reducts.options import Subsampling


class Stability:
    """Counts the subsamples in which each candidate is a reduct."""

    def __init__(self, candidates: DistinctSets) -> None:
        self._candidates = candidates
        self._votes: list[BoolArray] = []

    def measure(self, source: TableClauses, plan: Subsampling, watch: Budget) -> None:
        """Draw subtables without replacement. They keep the whole table's intervals."""
        table, rng = source.table, np.random.default_rng(plan.seed)
        as_given, size = np.argsort(table.rows), max(1, round(plan.fraction * len(table)))
        for number in range(plan.samples if len(self._candidates) else 0):
            watch.stage = f"subsample {number + 1} of {plan.samples}"
            rows = np.sort(as_given[rng.choice(len(table), size, replace=False)])
            subtable = TableClauses(table.take(rows), source.choice)
            votes = [are_reducts(subtable, batch, watch) for batch in self._candidates.batches()]
            self._votes.append(np.concatenate(votes))

    def ranked(self, least: float) -> tuple[Iterator[Masks], tuple[float, ...]]:
        """The candidates with at least this stability, and their stabilities. The most stable is
        first; on a tie the smaller, and then the one with the earlier columns."""
        shares = np.mean(self._votes, axis=0).tolist() if self._votes else []
        scored = zip(shares, self._candidates.sets(), strict=False)
        kept = sorted((-share, len(each), each) for share, each in scored if share >= least)
        batches = self._candidates.packed(each for _, _, each in kept)
        return batches, tuple(-share for share, _, _ in kept)


def are_reducts(source: ClauseSource, masks: Masks, watch: Budget) -> BoolArray:
    """Which of these sets discern the table, and stop doing so without any one of their columns."""
    owners = np.repeat(np.arange(len(masks)), sizes_of(masks))
    spare = np.bincount(owners[spare_columns(source, masks, watch)], minlength=len(masks))
    return np.asarray((spare == 0) & source.discerns(masks, watch))


def spare_columns(source: ClauseSource, masks: Masks, watch: Budget) -> BoolArray:
    """For each column of each set, in the order of `positions_of`: does the rest still discern?"""
    positions = positions_of(masks)
    singles = masks_at(positions, np.ones(len(positions), np.int64), len(source.columns))
    return source.discerns(np.repeat(masks, sizes_of(masks), axis=0) ^ singles, watch)
