"""The contract between the core and a reduct solver."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from secim.api.clauses import Clauses, masks_of, members_of, sizes_of
from secim.api.component import Component
from secim.arrays import FloatArray, IntArray, Masks
from secim.errors import InputError

COST_TOLERANCE = 1e-9
"""Total costs within this share of each other are equal: a sum depends on its order."""


@dataclass(frozen=True)
class Query:
    """Which reducts are wanted. Columns are positions."""

    hold: frozenset[int] = frozenset()
    """Columns that each must contain."""
    avoid: frozenset[int] = frozenset()
    """Columns that none may contain."""
    max_size: int | None = None
    costs: tuple[float, ...] | None = None
    """Each column's cost, none negative. Left out, every column costs 1."""
    max_cost: float | None = None

    def cost_of(self, masks: Masks) -> FloatArray:
        """The total cost of each column set."""
        if self.costs is None:
            return sizes_of(masks).astype(np.float64)
        members = members_of(masks)[:, : len(self.costs)]
        return np.asarray(members @ np.array(self.costs), dtype=np.float64)

    def admitted(self, masks: Masks) -> Masks:
        """Those of the column sets that are wanted."""
        if (self.hold or self.avoid) and len(masks):
            hold, avoid = masks_of([self.hold, self.avoid], 64 * masks.shape[1])
            faults = (masks & avoid) | (hold & ~masks)
            if faults.any():
                masks = masks[~faults.any(axis=1)]
        if self.max_size is not None:
            masks = masks[sizes_of(masks) <= self.max_size]
        if self.max_cost is not None:
            masks = masks[self.cost_of(masks) <= self.max_cost * (1 + COST_TOLERANCE)]
        return masks


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts of reducts. The arrays may have dtype object, for counts past 64 bits."""

    by_size: IntArray
    """How many reducts have each size, from 0 to the number of columns."""
    by_column: IntArray
    """How many reducts hold each column."""

    @classmethod
    def zero(cls, n_columns: int) -> Tally:
        """The counts of no reducts."""
        return cls(np.zeros(n_columns + 1, np.int64), np.zeros(n_columns, np.int64))

    @classmethod
    def of(cls, masks: Masks, n_columns: int) -> Tally:
        """Count a batch of reducts."""
        from secim.api.counting import count_sets

        tally = cls.zero(n_columns)
        if len(masks):
            count_sets(np.require(masks, requirements=["C", "W"]), tally.by_size, tally.by_column)
        return tally

    @property
    def total(self) -> int:
        """How many reducts there are."""
        return sum(self.by_size[self.by_size != 0].tolist())

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.by_size + other.by_size, self.by_column + other.by_column)

    def __sub__(self, other: Tally) -> Tally:
        return Tally(self.by_size - other.by_size, self.by_column - other.by_column)


@dataclass(frozen=True, eq=False)
class Bound:
    """How far a search for a cheapest reduct has come. It is proved when `lower` reaches `cost`."""

    best: Masks | None
    """The cheapest reduct so far, of shape (1, words)."""
    cost: float
    """Its cost; infinite while there is none."""
    lower: float
    """No wanted reduct costs less. Infinite once it is proved that none exists."""


class ReductSolver(Component):
    """Finds the minimal column sets that meet every clause. It knows nothing of tables.

    Only `solve` is required. Each method is a generator that should yield every tenth of a second
    or so, if need be with nothing new: between yields the core shows progress, and stops the search
    for a limit or for Ctrl-C.
    """

    kind = "solver"

    @abstractmethod
    def solve(self, clauses: Clauses, query: Query) -> Iterator[Masks]:
        """Yield each wanted reduct once, in batches, in an order that never varies.

        A solver may prune by the query, or ignore it, since the core keeps only the
        reducts that it admits. A batch that was yielded is not written to again.
        """

    def count(self, clauses: Clauses, query: Query) -> Iterator[Tally]:
        """Yield tallies whose sum counts exactly the wanted reducts."""
        for batch in self.solve(clauses, query):
            yield Tally.of(query.admitted(batch), clauses.n_columns)

    def cheapest(self, clauses: Clauses, query: Query) -> Iterator[Bound]:
        """Yield ever tighter bounds on the cost of a wanted reduct; the last is proved."""
        best, cost = None, math.inf
        for batch in self.solve(clauses, query):
            wanted = query.admitted(batch)
            costs = query.cost_of(wanted)
            if len(wanted) and costs.min() < cost:
                best, cost = wanted[[costs.argmin()]], float(costs.min())
            yield Bound(best, cost, 0.0)
        yield Bound(best, cost, cost)

    def sample(self, clauses: Clauses, query: Query, seed: int) -> Iterator[Tally | None]:
        """Yield independent, unbiased estimates of the count, in floats; or None for nothing new.

        Ending says that the last one is exact. These `clauses` may contain one another.
        """
        raise InputError(f"solver {self.name!r} cannot estimate. The solver 'bitset' can")

    def parts(self, clauses: Clauses, query: Query) -> list[Query]:
        """Split a search into narrower queries that threads or cluster workers can share.

        Each wanted reduct belongs to exactly one part. The core lists the parts' answers in this
        order however many threads it has, so the split must depend on its arguments alone.
        """
        return [query]
