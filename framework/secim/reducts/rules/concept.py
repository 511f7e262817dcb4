"""A concept: a set of classes, which rules must tell from all the others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from secim.arrays import BoolArray, Codes, IntArray
from secim.parallel.budget import Budget
from secim.reducts.decision_table.conflicts import GeneralisedDecisions
from secim.reducts.rules.rule import Items

NO_ITEM = -1


class RuleBatch(NamedTuple):
    """Some rules of one concept."""

    items: Codes
    """A row for each rule, padded with `NO_ITEM`."""
    supports: IntArray
    """Shape (rules, classes of the concept): how many rows of each class match."""

    @property
    def lengths(self) -> IntArray:
        """How many items each rule has."""
        return np.asarray((self.items != NO_ITEM).sum(axis=1))

    def take(self, rules: BoolArray) -> RuleBatch:
        """Some of the rules."""
        return RuleBatch(self.items[rules], self.supports[rules])


@dataclass(frozen=True, eq=False)
class Concept:
    """The generalised decision of some rows, its seeds. A rule is a part of a seed's values."""

    items: Items
    classes: tuple[int, ...]
    seeds: IntArray

    @property
    def is_seed(self) -> BoolArray:
        """The same rows, as a flag for each row."""
        flags = np.zeros(len(self.items.table), np.bool_)
        flags[self.seeds] = True
        return flags

    @property
    def class_places(self) -> Codes:
        """For each row, the place of its class among the concept's, or -1."""
        classes = self.items.table.classes
        places = np.full(classes[-1] + 1, -1, np.int32)
        places[list(self.classes)] = np.arange(len(self.classes))
        return places[classes]

    @property
    def outside(self) -> Codes:
        """The distinct rows of the other classes."""
        distinct = self.items.table.distinct
        return distinct[self.class_places[distinct] < 0]


def concepts_of(items: Items, budget: Budget) -> Iterator[Concept]:
    """One for each generalised decision that a row has."""
    decisions = GeneralisedDecisions.of(items.table, budget)
    for number, classes in enumerate(decisions.sets):
        if len(seeds := np.flatnonzero(decisions.of_row == number)):
            yield Concept(items, classes, seeds)
