"""Checking many column sets against a tall table with few passes over its rows.

A sweep of a column set compares just the pairs of rows that agree on it. From then on, any set
that contains the swept one discerns the table if it meets the known clauses. So one sweep checks
thousands of candidates, and the art is to pick sets that many candidates contain and few pairs
agree on. Birnick and others ("Hitting set enumeration with partial information for unique column
combination discovery", 2020) check candidates one at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from secim.api.clauses import masks_of
from secim.api.solver import Tally
from secim.arrays import FloatArray, IntArray, Masks
from secim.parallel.budget import Budget
from secim.reducts.clauses.antichain import Antichain
from secim.reducts.clauses.packing import PackedRows
from secim.reducts.clauses.row_pairs import PAIR_WORK, ROW_WORK, Duties, Sweeper
from secim.reducts.decision_table.missing_values import duties_with_gaps
from secim.reducts.decision_table.partition import Codes, blocks_of, loss_of
from secim.reducts.decision_table.table import DecisionTable

_MAX_WORK_A_ROW = 250
_MANY_SETS = 50_000
_MANY_BYTES = 2**26
_PLANNING_WORK = 200_000
_SETS_WEIGHED = 4096


class Sweeps:
    """The clauses that sweeps of a table have found, and the sets that were swept."""

    def __init__(self, table: DecisionTable, watch: Budget) -> None:
        self.table = table
        has_gaps = table.has_missing.any()
        self.rows = table.distinct if has_gaps else table.representatives()
        watch.check()
        self._packed = PackedRows.of(table, self.rows)
        if has_gaps:
            self.duties, self.conflicts = duties_with_gaps(table, self._packed, watch)
        else:
            self.duties = Duties.of(table.labels[self.rows])
            self.conflicts = int(table.conflicting.sum())
        self.n_pairs = self.duties.n_pairs
        self.many = min(_MANY_SETS, _MANY_BYTES // self._packed.everything.nbytes)
        """How many clauses are a crowd, and how many candidates a round takes."""
        self.is_crowded = False
        """Whether the clauses are so many that minimising them costs more than the pairs do."""
        self._forget()

    def leave_crowd(self) -> None:
        """Drop a crowd of clauses, to start again from a small sample."""
        self.is_crowded = True
        self._forget()

    def _forget(self) -> None:
        self.clauses, self.swept = (Antichain(len(self.table.columns)) for _ in range(2))
        self.sweeper = Sweeper(self._packed, self.duties, self.clauses)

    def all_pairs(self, watch: Budget) -> Iterator[float]:
        """Compare every pair of rows, yielding the share done."""
        return self._sweep(np.zeros(0, np.int64), watch)

    def sample(self, watch: Budget) -> None:
        """Learn the clauses of some pairs of similar rows, which tend to be small ones."""
        unused = self.clauses.everything
        for _ in range(2):
            if len(self.clauses) > self.many:
                return
            columns = self._selective_part(unused)
            self._try(columns, np.zeros_like(unused), watch)
            unused = unused & ~masks_of([columns[::2].tolist()], len(self.table.columns))

    def check(self, masks: Masks, watch: Budget) -> Iterator[None]:
        """Sweep until the known clauses are right about each of these sets. Yields every sweep."""
        masks, sifting_due = masks[~self.swept.within(masks, watch)], 0
        while True:
            if self.sweeper.work >= sifting_due:
                masks = masks[~self.clauses.within(~masks, watch)]
                sifting_due = self.sweeper.work + len(masks) * len(self.clauses) // 20
            if not len(masks):
                return
            columns = self._selective_part(masks[:: 1 + len(masks) // _SETS_WEIGHED])
            part = masks_of([columns.tolist()], len(self.table.columns))
            holding = ((masks & part) == part).all(axis=1)
            self._try(columns, masks[holding], watch)
            masks = masks[~holding]
            yield

    def _try(self, columns: IntArray, masks: Masks, watch: Budget) -> None:
        """Sweep, but give up a long sweep once it has refuted all the sets that it is for."""
        self.sweeper.spend(_PLANNING_WORK, watch)
        patience = self.sweeper.work + 2 * _MAX_WORK_A_ROW * len(self.rows)
        crowd = len(self.clauses) + self.many
        for done in self._sweep(columns, watch):
            is_long = done < 1 and (self.sweeper.work > patience or len(self.clauses) > crowd)
            if is_long and self.clauses.within(~masks, watch).all():
                return

    def _sweep(self, columns: IntArray, watch: Budget) -> Iterator[float]:
        yield from self.sweeper.sweep(columns, watch)
        self.swept.add(masks_of([columns.tolist()], len(self.table.columns))[0], watch)

    def _selective_part(self, masks: Masks) -> IntArray:
        """Columns that many of the sets hold and few pairs agree on.

        Each further column makes the sweep cheaper and vouch for fewer sets. Once the sweep is
        affordable, a column is added only if it lowers the cost for each set.
        """
        codes, labels = self._sample
        # In a crowd nearly every pair adds a clause, so a sweep should meet only some thousands.
        pair_work = max(PAIR_WORK, len(self.rows) // 2000 if self.is_crowded else 0)
        chosen: list[int] = []
        blocks, gains = np.zeros(len(labels), np.int32), self._information.copy()
        work = ROW_WORK + pair_work * self._pairs_a_row(blocks)
        while True:
            held = Tally.of(masks, len(gains)).by_column
            merits = gains * (held > 0) / np.log((len(masks) + 0.01) / np.maximum(held, 1))
            if not merits.any():
                break
            column = int(merits.argmax())
            blocks = blocks_of([blocks, codes[column]], len(blocks))
            before, work = work, ROW_WORK + pair_work * self._pairs_a_row(blocks)
            if before <= _MAX_WORK_A_ROW and 1.1 * work / held[column] > before / len(masks):
                break
            chosen.append(column)
            gains[column] = 0
            masks = masks[masks[:, column // 64] >> np.uint64(column % 64) & np.uint64(1) != 0]
        return np.array(chosen, np.int64)

    def _pairs_a_row(self, blocks: Codes) -> float:
        """The pairs that a sweep would compare, if it groups the sample into these blocks."""
        labels, n_rows = self._sample[1], len(self.rows)
        return int(loss_of(blocks, labels).pairs[0]) * n_rows / len(labels) ** 2

    @cached_property
    def _sample(self) -> tuple[Codes, Codes]:
        """Enough rows that some hundreds of their pairs agree on a selective set."""
        size = min(len(self.rows), 5 * math.isqrt(len(self.rows)))
        places = np.sort(np.random.default_rng(0).choice(len(self.rows), size, replace=False))
        return self.table.codes[:, self.rows[places]], self.duties.labels[places]

    @cached_property
    def _information(self) -> FloatArray:
        """For each column, minus the log of the chance that two rows agree on it; 0 with gaps."""
        codes = self._sample[0]
        shifts = range(1, 9)
        agreeing = sum(
            (codes == np.roll(codes, 37 * shift, axis=1)).sum(axis=1) for shift in shifts
        )
        information = np.log((len(shifts) * codes.shape[1] + 2) / (agreeing + 1))
        return np.where(self.table.has_missing, 0.0, information)
