"""Dynamic reducts: those of a table that are also reducts of many of its subsamples.

The idea is that of Bazan, Skowron and Synak, 1994.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from secim.api.clauses import flat_positions, masks_at, sizes_of
from secim.arrays import BoolArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.source import ClauseSource, TableClauses
from secim.reducts.options import Subsampling
from secim.reducts.sinks import DistinctSets


def subsample_votes(
    source: TableClauses, candidates: DistinctSets, options: Subsampling, budget: Budget
) -> Iterator[BoolArray]:
    """For each subsample, which candidates are its reducts.

    Rows are drawn without replacement, and keep the whole table's intervals.
    """
    table, rng = source.table, np.random.default_rng(options.seed)
    as_given, size = np.argsort(table.rows), max(1, round(options.fraction * len(table)))
    for number in range(options.samples if len(candidates) else 0):
        budget.stage = f"subsample {number + 1} of {options.samples}"
        rows = np.sort(as_given[rng.choice(len(table), size, replace=False)])
        subtable = TableClauses(table.take(rows), source.requested_route)
        yield np.concatenate([are_reducts(subtable, each, budget) for each in candidates.batches()])


def by_stability(
    candidates: DistinctSets, votes: list[BoolArray], min_stability: float
) -> tuple[Iterator[Masks], tuple[float, ...]]:
    """The candidates that are stable enough, and their stabilities.

    The most stable is first; on a tie the smaller, and then the one with the earlier columns.
    """
    scored = zip(np.mean(votes, axis=0).tolist() if votes else [], candidates.sets(), strict=False)
    kept = sorted((-share, len(each), each) for share, each in scored if share >= min_stability)
    return candidates.packed(each for _, _, each in kept), tuple(-share for share, _, _ in kept)


def are_reducts(source: ClauseSource, masks: Masks, budget: Budget) -> BoolArray:
    """Which of these sets discern the table, and stop doing so without any one of their columns."""
    owners = np.repeat(np.arange(len(masks)), sizes_of(masks))
    spare = np.bincount(owners[redundant_columns(source, masks, budget)], minlength=len(masks))
    return np.asarray((spare == 0) & source.discerns(masks, budget))


def redundant_columns(source: ClauseSource, masks: Masks, budget: Budget) -> BoolArray:
    """For each column of each set, as in `flat_positions`, whether the rest still discerns."""
    positions = flat_positions(masks)
    singles = masks_at(positions, np.ones(len(positions), np.int64), len(source.columns))
    return source.discerns(np.repeat(masks, sizes_of(masks), axis=0) ^ singles, budget)
