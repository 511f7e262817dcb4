"""What every selection must respect: kept columns, families and costs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from secim.arrays import BoolArray, FloatArray, IntArray, ReadOnly
from secim.data.positions import by_column, matching_columns, positions_of
from secim.errors import InputError

_ROUNDING = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Constraints(ReadOnly):
    """Each array has an element for each column. A column in no family is a family of one.

    A family is known by its head: the position of its first column.
    """

    kept: BoolArray
    families: IntArray
    """The head of each column's family."""
    costs: FloatArray
    """The cost of each column's whole family."""

    @classmethod
    def none(cls, n_columns: int) -> Constraints:
        """Nothing is kept, and each column stands alone and costs 1."""
        return cls(np.zeros(n_columns, np.bool_), np.arange(n_columns), np.ones(n_columns))

    @classmethod
    def named(
        cls,
        columns: Sequence[str],
        keep: Sequence[str],
        families: Mapping[str, Sequence[str]],
        costs: Mapping[str, float],
    ) -> Constraints | None:
        """From names of columns and of families, and patterns. None if there are none.

        A family with no cost of its own costs the sum of those given to its columns, or else 1.
        """
        if not (keep or families or costs):
            return None
        pairs = ((name, family) for family, names in families.items() for name in names)
        family_of = by_column(pairs, columns, "families")
        head_of: dict[str, int] = {}
        heads = np.arange(len(columns))
        for position, name in enumerate(columns):
            if name in families and family_of.get(name) != name:
                raise InputError(f"families: {name!r} also names a column outside that family")
            if name in family_of:
                heads[position] = head_of.setdefault(family_of[name], position)
        if empty := families.keys() - head_of:
            raise InputError(f"families: {min(empty)!r} has no column")

        kept = matching_columns((name for name in keep if name not in families), columns, "keep")
        kept_heads = [*heads[list(positions_of(kept, columns))], *map(head_of.get, keep)]
        own = by_column(
            (pair for pair in costs.items() if pair[0] not in families), columns, "costs"
        )
        priced = heads[list(positions_of(list(own), columns))]
        totals = np.ones(len(columns))
        totals[priced] = 0
        np.add.at(totals, priced, list(own.values()))
        for name in costs.keys() & head_of:
            totals[head_of[name]] = costs[name]
        return cls(
            np.isin(heads, [each for each in kept_heads if each is not None]), heads, totals[heads]
        )

    def take(self, positions: Sequence[int]) -> Constraints:
        """Those of the columns at these positions, in this order."""
        places = np.array(positions, dtype=np.int64)
        _, heads, numbers = np.unique(self.families[places], return_index=True, return_inverse=True)
        return Constraints(self.kept[places], heads[numbers], self.costs[places])

    @cached_property
    def heads(self) -> IntArray:
        """The head of every family, in table order."""
        return np.flatnonzero(self.families == np.arange(len(self.families)))

    @cached_property
    def kept_heads(self) -> tuple[int, ...]:
        """The heads of the families that every selection holds."""
        return tuple(self.heads[self.kept[self.heads]].tolist())

    def heads_of(self, subset: Iterable[int]) -> tuple[int, ...]:
        """The heads of the kept families, and then of those with a column in `subset`."""
        return tuple(dict.fromkeys([*self.kept_heads, *self.families[list(subset)].tolist()]))

    def cost_of(self, subset: Iterable[int]) -> float:
        """The cost of these columns with the kept ones. A family is paid for once."""
        return math.fsum(self.costs[list(self.heads_of(subset))])

    def affords(self, subset: Iterable[int], max_cost: float | None) -> bool:
        """Whether these columns, with the kept ones, cost at most `max_cost`."""
        return max_cost is None or self.cost_of(subset) <= max_cost * _ROUNDING

    def spare(self, max_cost: float | None) -> float:
        """What is left of `max_cost` once the kept columns are paid for."""
        return math.inf if max_cost is None else max_cost * _ROUNDING - self.cost_of(())

    def first(
        self, order: Iterable[int], size: int | None = None, max_cost: float | None = None
    ) -> tuple[int, ...]:
        """The kept columns, and then those in `order` with their families, up to `size` families.

        A family that would bring the cost above `max_cost` is passed over. `order` is read only as
        far as needed.

        >>> Constraints.named("abcd", ["d"], {"f": ["a", "c"]}, {}).first([2, 1], size=2)
        (3, 2, 0)
        """
        chosen = {head: head for head in self.kept_heads}
        spare = self.spare(max_cost)
        for column in order if size is None or len(chosen) < size else ():
            head = int(self.families[column])
            if head not in chosen and self.costs[head] <= spare:
                chosen[head], spare = int(column), spare - self.costs[head]
                if len(chosen) == size:
                    break
        if not self._members:
            return tuple(chosen.values())
        whole = ((column, head, *self._members.get(head, ())) for head, column in chosen.items())
        return tuple(dict.fromkeys(each for family in whole for each in family))

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        """For the head of each family of several columns, the others."""
        members = defaultdict(list)
        if len(self.heads) < len(self.families):
            for column in np.flatnonzero(self.families != np.arange(len(self.families))).tolist():
                members[int(self.families[column])].append(column)
        return dict(members)
