"""A short cover: few minimal rules that together match all of a concept's seeds.

A cover is built as in LEM2 (Grzymała-Busse, 1992): grow a rule for the seeds that are left, prune
it, and in the end drop the needless rules. Neither LEM2's choice of the next item nor that of FOIL
(Quinlan, 1990) is always the better one, so while it is cheap both are tried, with random ties.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from secim.arrays import BoolArray, Codes, FloatArray, IntArray
from secim.parallel.budget import Budget
from secim.reducts.decision_table.table import MISSING
from secim.reducts.rules.concept import NO_ITEM, Concept, RuleBatch

_CELLS_PER_STEP = 20_000_000
_MAX_TRIES = 16

_Merit = Callable[[IntArray, IntArray, float], FloatArray]
"""From each item's seeds and other rows, and the seeds' share before it is added."""


def _foil_gain(seeds: IntArray, others: IntArray, purity: float) -> FloatArray:
    return np.asarray(seeds * np.log(seeds / (seeds + others) / purity))


def _lem2_merit(seeds: IntArray, others: IntArray, purity: float) -> FloatArray:
    """The most seeds, and of equals the fewest other rows."""
    return np.asarray(seeds - others / (others.max() + 1))


def short_cover(concept: Concept, budget: Budget) -> RuleBatch:
    """The cover with the fewest rules, and then conditions, of those that were tried."""
    covers, spent = list[RuleBatch](), 0
    while len(covers) < _MAX_TRIES and spent < _CELLS_PER_STEP:
        merit = _lem2_merit if len(covers) % 2 else _foil_gain
        covers.append(_cover(concept, merit, np.random.default_rng(len(covers)), budget))
        spent += len(covers[-1].items) * concept.items.of_cells.size
    return min(covers, key=lambda each: (len(each.items), each.lengths.sum()))


def _cover(concept: Concept, merit: _Merit, rng: np.random.Generator, budget: Budget) -> RuleBatch:
    places, outside = concept.class_places, concept.outside
    inside, left = np.flatnonzero(places >= 0), concept.seeds
    rules: list[tuple[list[int], IntArray]] = []
    while len(left):
        budget.status = f"{len(rules):,} rules leave {len(left):,} rows of a class"
        budget.check(concept.items.of_cells.size / _CELLS_PER_STEP)
        rule = _pruned(concept, _grown(concept, left, outside, merit, rng), outside)
        rules.append((rule, _matching(concept, rule, inside)))
        left = np.setdiff1d(left, rules[-1][1], assume_unique=True)
    covers = np.bincount(np.concatenate([rows for _, rows in rules]))
    covers += ~concept.is_seed[: len(covers)] * len(rules)  # Only the seeds need a rule.
    kept = []
    for rule, rows in reversed(rules):
        if (covers[rows] > 1).all():
            covers[rows] -= 1
        else:
            kept.append((rule, np.bincount(places[rows], minlength=len(concept.classes))))
    width = max(len(rule) for rule, _ in kept)
    items = np.array([rule + [NO_ITEM] * (width - len(rule)) for rule, _ in kept], np.int32)
    return RuleBatch(items, np.array([support for _, support in kept]))


def _grown(
    concept: Concept, seeds: IntArray, outside: Codes, merit: _Merit, rng: np.random.Generator
) -> list[int]:
    """Add the best item of the seeds that still match, until no other row does."""
    cells, columns, rule = concept.items.of_cells, concept.items.columns, list[int]()
    while len(outside):
        own, others = cells[seeds], cells[outside]
        positives = np.bincount(own[own != MISSING], minlength=len(columns))
        negatives = np.bincount(others[others != MISSING], minlength=len(columns))
        negatives += (others == MISSING).sum(axis=0)[columns]
        useful = np.flatnonzero((positives > 0) & (negatives < len(outside)))
        merits = merit(positives[useful], negatives[useful], len(own) / (len(own) + len(others)))
        rule.append(item := int(rng.choice(useful[merits == merits.max()])))
        seeds = seeds[own[:, columns[item]] == item]
        outside = outside[_meets(concept, item, outside)]
    return rule


def _pruned(concept: Concept, rule: list[int], outside: Codes) -> list[int]:
    """Drop each item that the rest can do without, the first first."""
    excluded = [~_meets(concept, item, outside) for item in rule]
    counts, kept = np.sum(excluded, axis=0), []
    for item, rows in zip(rule, excluded, strict=True):
        if (counts > rows).all():
            counts -= rows
        else:
            kept.append(item)
    return kept


def _matching(concept: Concept, rule: list[int], rows: IntArray) -> IntArray:
    for item in rule:
        rows = rows[_meets(concept, item, rows)]
    return rows


def _meets(concept: Concept, item: int, rows: IntArray | Codes) -> BoolArray:
    cells = concept.items.of_cells[rows, concept.items.columns[item]]
    return np.asarray((cells == item) | (cells == MISSING))
