"""Choosing what a page draws when a result holds more than anyone could read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean

from secim.arrays import rounded
from secim.study.result import Result, SelectorResult


@dataclass(frozen=True)
class Shown:
    """The rows that are drawn, of the `total` that could be. It is false if there are none."""

    rows: list[SelectorResult]
    total: int

    @property
    def names(self) -> list[str]:
        return [row.name for row in self.rows]

    def __bool__(self) -> bool:
        return bool(self.rows)


def size_of(row: SelectorResult) -> float:
    """How many columns earned a row's score: the mean over its splits."""
    return fmean(row.sizes or [0])


def mean_cost(row: SelectorResult) -> float:
    """What the columns that earned a row's score cost: the mean over its splits."""
    return fmean([split.cost or 0 for split in row.splits] or [0])


def ranked(result: Result) -> list[SelectorResult]:
    """The rows that have a score, best first; on a tie the smaller, then the earlier."""
    scored = [row for row in result.results if row.test is not None]
    return sorted(scored, key=lambda row: (-_merit(result, row), size_of(row)))


def leading(
    result: Result, most: int, applies: Callable[[SelectorResult], object] = lambda row: True
) -> Shown:
    """Up to `most` of the scored rows to which something `applies`, in the spec's order.

    First come ``all`` and the verdict's rows, then the best of each grid, then the best of the
    rest: one large grid must not crowd out every other selector.
    """
    rows = list(filter(applies, ranked(result)))
    first = {result.results[0].name, result.verdict.recommended, result.verdict.best}
    champions = {row.selector: row.name for row in reversed(rows)}
    rows.sort(key=lambda row: (row.name not in first, row.name != champions[row.selector]))
    kept = {row.name for row in rows[:most]}
    return Shown([row for row in result.results if row.name in kept], len(rows))


def frontier(result: Result, most: int) -> Shown:
    """The rows that score better than every smaller one, smallest first and evenly thinned."""
    rows: list[SelectorResult] = []
    for row in ranked(result):
        if not rows or size_of(row) < size_of(rows[-1]):
            rows.append(row)
    return Shown(rows[:: ceil(len(rows) / most) or 1][::-1], len(rows))


def commonest_columns(rows: Sequence[SelectorResult], most: int) -> tuple[list[str], int]:
    """Up to `most` columns that the rows picked, the commonest first, and how many there are.

    In deciding which are shown each row has one vote to share out, so that a selector that keeps
    a thousand columns does not hide one that keeps three.
    """
    votes: dict[str, float] = defaultdict(float)
    for row in rows:
        total = sum(row.frequency.values())
        for column, share in row.frequency.items():
            votes[column] += share / total
    shown = sorted(votes, key=lambda column: -votes[column])[:most]
    shown.sort(key=lambda column: -sum(row.frequency.get(column, 0) for row in rows))
    return shown, len(votes)


def _merit(result: Result, row: SelectorResult) -> float:
    assert row.test is not None
    return float(rounded(row.test if result.greater_is_better else -row.test))
