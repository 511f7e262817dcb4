"""The walk that forward and backward selection share: one column a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

from pydantic import Field

import secim

Moves: TypeAlias = Callable[[secim.Search, secim.Subset], list[secim.Subset]]
"""The subsets one step from a given one, those that favour the earlier column first."""


def additions(search: secim.Search, subset: secim.Subset) -> list[secim.Subset]:
    """Each free column appended in turn."""
    return [(*subset, column) for column in search.absent_from(subset)]


def removals(search: secim.Search, subset: secim.Subset) -> list[secim.Subset]:
    """Each column that may go left out in turn."""
    places = map(subset.index, sorted(set(subset).difference(search.keep), reverse=True))
    return [subset[:place] + subset[place + 1 :] for place in places]


class Sequential(secim.Wrapper):
    """A wrapper that takes the best single step, again and again."""

    floating: bool = Field(
        False,
        description="After each step, step back while that beats the best subset of that size.",
    )
    ties: Literal["first", "last"] = Field(
        "first", description="Which of two equally good columns, in table order, is chosen."
    )

    def walk(
        self, search: secim.Search, origin: secim.Subset, size: int, ahead: Moves, back: Moves
    ) -> Iterator[secim.Subset]:
        """Go from `origin` to a subset of this size, and yield the best of each size reached.

        Floating follows Pudil, Novovičová and Kittler (1994). A step back must set a record for
        its size, so the walk ends.
        """
        records: dict[int, secim.Subset] = {}

        def sets_record(subset: secim.Subset) -> bool:
            record = len(subset) not in records or search.beats(subset, records[len(subset)])
            if record:
                records[len(subset)] = subset
            return record

        current = origin
        while len(current) != size:
            current = self._best(search, ahead(search, current))
            search.move_to(current)
            sets_record(current)
            # One step from the origin, every subset has been tried already.
            while self.floating and abs(len(current) - len(origin)) > 2:
                retreat = self._best(search, back(search, current))
                if not sets_record(retreat):
                    break
                current = retreat
                search.move_to(current)
            yield records[len(current)]

    def _best(self, search: secim.Search, subsets: list[secim.Subset]) -> secim.Subset:
        scores, step = search.scorer.score(subsets), -1 if self.ties == "last" else 1
        return subsets[::step][int(secim.ranking(scores[::step], 1)[0])]
