"""Checking many column sets against a tall table with few passes over its rows.

A sweep of a column set compares just the pairs of rows that agree on it. From then on, any set
that contains the swept one discerns the table if it meets the known clauses. So one sweep checks
thousands of candidates, if many contain the swept set and few pairs agree on it. Birnick and others
("Hitting set enumeration with partial information for unique column combination discovery", 2020)
check candidates one at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from secim.api.clauses import masks_of, sizes_of
from secim.api.solver import Tally
from secim.arrays import Codes, FloatArray, IntArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import Antichain
from secim.reducts.clauses.row_pairs import (
    PAIR_WORK,
    ROW_WORK,
    PackedRows,
    PairComparer,
    RequiredPairs,
)
from secim.reducts.decision_table.conflicts import required_pairs
from secim.reducts.decision_table.partition import blocks_of, loss_of
from secim.reducts.decision_table.table import DecisionTable

_MAX_WORK_PER_ROW = 250
_CLAUSE_LIMIT = 50_000
_CLAUSE_LIMIT_BYTES = 2**26
_PLANNING_WORK = 200_000
_SETS_SAMPLED = 4096


class CandidateChecker:
    """The clauses that sweeps of a table have found, and the sets that were swept."""

    def __init__(self, table: DecisionTable, budget: Budget) -> None:
        self.table = table
        is_inexact = table.is_inexact.any()
        self.rows = table.distinct if is_inexact else table.representatives()
        budget.check()
        self._packed = PackedRows.of(table, self.rows)
        if is_inexact:
            self.required, self.conflicts = required_pairs(table, self._packed, budget)
        else:
            self.required = RequiredPairs.of(table.labels[self.rows])
            self.conflicts = int(table.conflicting.sum())
        self.n_pairs = self.required.n_pairs
        clause_bytes = self._packed.all_columns.nbytes
        self.clause_limit = min(_CLAUSE_LIMIT, _CLAUSE_LIMIT_BYTES // clause_bytes)
        """More clauses than this are too many. It also limits the candidates of a round."""
        self.too_many_clauses = False
        """Whether the clauses are so many that minimising them costs more than the pairs do."""
        self.clear()

    def clear(self) -> None:
        """Forget all clauses and swept sets."""
        self.clauses, self.swept = (Antichain(len(self.table.columns)) for _ in range(2))
        self.comparer = PairComparer(self._packed, self.required, self.clauses)

    def all_pairs(self, budget: Budget) -> Iterator[float]:
        """Compare every pair of rows, yielding the share done."""
        return self._sweep(np.zeros(0, np.int64), budget)

    def unminimised(self, budget: Budget) -> Masks:
        """The clause of every pair that must be told apart, the smallest first."""
        (labels, next_label, exempt), batches = self.required, []
        for row, start in enumerate(next_label.tolist()):
            budget.check()
            masks = self._packed.clauses_of(row, start)
            is_required = masks.any(axis=1)
            if len(exempt):
                is_required &= ~(exempt[row, labels[start:]] & exempt[start:, labels[row]])
            batches.append(masks[is_required])
        masks = np.concatenate(batches)
        return masks[np.argsort(sizes_of(masks).astype(np.uint16), kind="stable")]

    def sample(self, budget: Budget) -> None:
        """Learn the clauses of some pairs of similar rows, which tend to be small ones."""
        unused = self.clauses.all_columns
        for _ in range(2):
            if len(self.clauses) > self.clause_limit:
                return
            columns = self._selective_part(unused)
            self._sweep_for(columns, np.zeros_like(unused), budget)
            unused = unused & ~masks_of([columns[::2].tolist()], len(self.table.columns))

    def check(self, masks: Masks, budget: Budget) -> Iterator[None]:
        """Sweep until the known clauses are right about each of these sets. Yields every sweep."""
        masks, next_filtering = masks[~self.swept.absorbs(masks, budget)], 0
        while True:
            if self.comparer.work >= next_filtering:
                masks = masks[~self.clauses.absorbs(~masks, budget)]
                next_filtering = self.comparer.work + len(masks) * len(self.clauses) // 20
            if not len(masks):
                return
            columns = self._selective_part(masks[:: 1 + len(masks) // _SETS_SAMPLED])
            part = masks_of([columns.tolist()], len(self.table.columns))
            holding = ((masks & part) == part).all(axis=1)
            self._sweep_for(columns, masks[holding], budget)
            masks = masks[~holding]
            yield

    def _sweep_for(self, columns: IntArray, masks: Masks, budget: Budget) -> None:
        """Sweep, but give up a long sweep once it has refuted all the sets that it is for."""
        self.comparer.spend(_PLANNING_WORK, budget)
        work_limit = self.comparer.work + 2 * _MAX_WORK_PER_ROW * len(self.rows)
        max_clauses = len(self.clauses) + self.clause_limit
        for done in self._sweep(columns, budget):
            is_long = self.comparer.work > work_limit or len(self.clauses) > max_clauses
            if done < 1 and is_long and self.clauses.absorbs(~masks, budget).all():
                return

    def _sweep(self, columns: IntArray, budget: Budget) -> Iterator[float]:
        yield from self.comparer.sweep(columns, budget)
        self.swept.add(masks_of([columns.tolist()], len(self.table.columns))[0], budget)

    def _selective_part(self, masks: Masks) -> IntArray:
        """Columns that many of the sets hold and few pairs agree on.

        Each further column makes the sweep cheaper, but fewer sets contain it. Once the sweep is
        affordable, a column is added only if it lowers the cost for each set.
        """
        codes, labels = self._sample
        # With too many clauses nearly every pair adds one, so a sweep should compare few pairs.
        pair_work = max(PAIR_WORK, len(self.rows) // 2000 if self.too_many_clauses else 0)
        chosen: list[int] = []
        blocks, gains = np.zeros(len(labels), np.int32), self._entropies.copy()
        work = ROW_WORK + pair_work * self._pairs_per_row(blocks)
        while True:
            held = Tally.of(masks, len(gains)).by_column
            priorities = gains * (held > 0) / np.log((len(masks) + 0.01) / np.maximum(held, 1))
            if not priorities.any():
                break
            column = int(priorities.argmax())
            blocks = blocks_of([blocks, codes[column]], len(blocks))
            before, work = work, ROW_WORK + pair_work * self._pairs_per_row(blocks)
            if before <= _MAX_WORK_PER_ROW and 1.1 * work / held[column] > before / len(masks):
                break
            chosen.append(column)
            gains[column] = 0
            masks = masks[masks[:, column // 64] >> np.uint64(column % 64) & np.uint64(1) != 0]
        return np.array(chosen, np.int64)

    def _pairs_per_row(self, blocks: Codes) -> float:
        """The pairs that a sweep would compare, if it groups the sample into these blocks."""
        labels, n_rows = self._sample[1], len(self.rows)
        return int(loss_of(blocks, labels).pairs[0]) * n_rows / len(labels) ** 2

    @cached_property
    def _sample(self) -> tuple[Codes, Codes]:
        """Enough rows that some hundreds of their pairs agree on a selective set."""
        size = min(len(self.rows), 5 * math.isqrt(len(self.rows)))
        places = np.sort(np.random.default_rng(0).choice(len(self.rows), size, replace=False))
        return self.table.codes[:, self.rows[places]], self.required.labels[places]

    @cached_property
    def _entropies(self) -> FloatArray:
        """Each column's collision entropy, from the sample; 0 for an inexact column."""
        codes = self._sample[0]
        shifts = range(1, 9)
        agreeing = sum(
            (codes == np.roll(codes, 37 * shift, axis=1)).sum(axis=1) for shift in shifts
        )
        entropies = np.log((len(shifts) * codes.shape[1] + 2) / (agreeing + 1))
        return np.where(self.table.is_inexact, 0.0, entropies)
