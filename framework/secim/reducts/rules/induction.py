"""The rules of a table that some options ask for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from secim.errors import InputError, unknown_name_message
from secim.parallel.budget import Budget, StoppedError
from secim.reducts.decision_table.table import DecisionTable
from secim.reducts.options import RuleOptions
from secim.reducts.rules.concept import NO_ITEM, Concept, RuleBatch, concepts_of
from secim.reducts.rules.cover import short_cover
from secim.reducts.rules.minimal import MinimalRules
from secim.reducts.rules.rule import Items, Rule
from secim.text import comparable, label_of

_QUICK_STEPS, _QUICK_LENGTH = 8, 32

_Found = tuple[Concept, RuleBatch]


class Induction:
    """Finds rules. Minimal ones come by length, so a limit or a timeout leaves the shortest."""

    def __init__(self, table: DecisionTable, options: RuleOptions, budget: Budget) -> None:
        if table.target is None:
            raise InputError("rules need a target")
        if relation := table.cells.options.relation:
            raise InputError(f"rules are made of values and intervals, so leave {relation} out")
        self.table, self.options, self.budget = table, options, budget
        self._items, self._class_sizes = Items(table), np.bincount(table.classes)
        self._wanted = _positions(options, table)

    def rules(self, limit: int | None) -> Iterator[Rule]:
        """The wanted rules, and then `StoppedError` if there are more than the limit."""
        concepts = concepts_of(self._items, self.budget)
        wanted = [each for each in concepts if self._wanted.intersection(each.classes)]
        batches = self._covers(wanted) if self.options.cover else self._minimal(wanted)
        count = 0
        for concept, batch in batches:
            for rule in self._described(concept, batch):
                if count == limit:
                    raise StoppedError("limit")
                count += 1
                yield rule
            self.budget.status = f"{count:,} rules so far"

    def _covers(self, concepts: list[Concept]) -> Iterator[_Found]:
        return ((concept, short_cover(concept, self.budget)) for concept in concepts)

    def _minimal(self, concepts: list[Concept]) -> Iterator[_Found]:
        # With no other class to exclude, the one minimal rule has no condition.
        yield from self._covers([each for each in concepts if not len(each.outside)])
        concepts, most = [each for each in concepts if len(each.outside)], self.options.max_length
        lengths = range(1, 1 + len(self.table.columns))[:most]
        if (found := self._at_once(concepts, lengths)) is None:
            yield from self._deepening(concepts, lengths)
            return
        for length in sorted({each for _, batch in found for each in np.unique(batch.lengths)}):
            yield from ((concept, batch.take(batch.lengths == length)) for concept, batch in found)

    def _at_once(self, concepts: list[Concept], lengths: range) -> list[_Found] | None:
        """All the rules from one search, if that is soon over."""
        found, quick, budget = [], lengths[:_QUICK_LENGTH], Budget(effort=_QUICK_STEPS)
        with suppress(StoppedError):
            for concept in concepts if quick else ():
                search = MinimalRules(concept, quick, self._least_support(concept))
                found += [(concept, batch) for batch in search.batches(budget)]
                if search.has_longer and quick != lengths:
                    return None
            return found
        return None

    def _deepening(self, concepts: list[Concept], lengths: range) -> Iterator[_Found]:
        """A search for each length."""
        for length in lengths:
            self.budget.stage, unfinished = f"rules of length {length}", []
            for concept in concepts:
                only = range(length, length + 1)
                search = MinimalRules(concept, only, self._least_support(concept))
                yield from ((concept, batch) for batch in search.batches(self.budget))
                unfinished += [concept] * search.has_longer
            if not (concepts := unfinished):
                return

    def _least_support(self, concept: Concept) -> int:
        smallest = self._class_sizes[list(concept.classes)].min()
        return max(self.options.min_support, int(self.options.min_coverage * smallest))

    def _described(self, concept: Concept, batch: RuleBatch) -> Iterator[Rule]:
        """A rule for each class of the concept, if it passes the filters."""
        options, supports, labels = self.options, batch.supports, self.table.class_labels
        confidences = supports / supports.sum(axis=1, keepdims=True)
        coverages = supports / self._class_sizes[list(concept.classes)]
        passes = (
            (supports >= options.min_support)
            & (confidences >= options.min_confidence)
            & (coverages >= options.min_coverage)
            & [each in self._wanted for each in concept.classes]
        )
        if options.max_length is not None:
            passes[batch.lengths > options.max_length] = False
        rules, places = passes.nonzero()
        figures = supports[passes], confidences[passes], coverages[passes]
        columns = (each.tolist() for each in (np.sort(batch.items[rules]), places, *figures))
        for items, place, *own in zip(*columns, strict=True):
            conditions = tuple(map(self._items.condition, items[items.count(NO_ITEM) :]))
            yield Rule(conditions, labels[concept.classes[place]], *own)


def _positions(options: RuleOptions, table: DecisionTable) -> set[int]:
    """The classes whose rules are wanted."""
    labels = list(map(label_of, table.class_labels))
    values, wanted = list(map(comparable, labels)), set()
    for label in map(label_of, options.classes):
        if comparable(label) not in values:
            raise InputError(f"classes: {unknown_name_message('class', label, labels)}")
        wanted.add(labels.index(label) if label in labels else values.index(comparable(label)))
    return wanted or set(range(len(labels)))
