"""Sequential selection, forward and backward: one column a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

from pydantic import Field, PositiveInt

import secim

Moves: TypeAlias = Callable[[secim.Search, secim.Subset], list[secim.Subset]]
"""The subsets one step from a given one, those that favour the earlier column first."""
MAX_COLUMNS = 500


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


class Forward(Sequential):
    """Append, round after round, the column that scores best with those chosen so far.

    With `k` it takes exactly that many columns. Otherwise it takes at least one, and stops at the
    first round that gains nothing, or at `max_columns`. With neither option, it also presses on
    through rounds in which nothing has yet beaten the baseline. Columns come in the order chosen.
    """

    name = "forward"

    def search(self, search: secim.Search) -> secim.Subset:
        best = search.start
        if best:
            search.score(best)
            search.move_to(best)
        rounds = self.walk(search, best, search.sizes[-1], additions, removals)
        if self.k is not None:
            return [best, *rounds][-1]
        patient = self.max_columns is None
        for subset in rounds:
            if not best or search.beats(subset, best):
                best = subset
            elif len(subset) > len(best) and (not patient or search.beats(best, ())):
                break
        if patient and not search.beats(best, ()):
            secim.note(
                f"forward found no columns that beat the baseline on "
                f"{search.scorer.data.metric.name}, so its choice means little"
            )
        elif patient and len(best) == search.sizes[-1] < len(search.free):
            secim.note(f"forward was still gaining at {len(best)} columns; max_columns allows more")
        return best

    def ordered(self, search: secim.Search, subset: secim.Subset) -> secim.Subset:
        return subset


class Backward(Sequential):
    """Start from all columns and drop, round after round, the one that is missed least.

    With `k` it goes down to exactly that many columns. Otherwise it stops when every drop would
    lower the score. Its work grows with the square of the columns at the least, so it refuses to
    start from more than 500.
    """

    name = "backward"
    grows = False

    max_columns: PositiveInt | None = Field(
        None, description="Without k, go on until at most this many columns are left."
    )

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        given = len(secim.matching_columns(self.required_columns(), columns))
        if self.start and self.k is not None and given < min(self.k, len(columns)):
            raise secim.InputError(
                f"start: backward cannot reach k = {self.k} from {given} columns"
            )

    def check_width(self, n_columns: int, n_kept: int) -> None:
        width = len({*self.keep, *self.start}) if self.start else n_columns
        if width > MAX_COLUMNS:
            raise secim.InputError(
                f"backward would score up to {width**2 // 2:,} large subsets of {width:,} columns; "
                f"its limit is {MAX_COLUMNS} columns. Put a filter before it in a chain, give it "
                "a smaller start, or use forward"
            )

    def search(self, search: secim.Search) -> secim.Subset:
        best = search.start if self.start else search.keep + search.free
        search.score(best)
        search.move_to(best)
        rounds = self.walk(search, best, search.sizes[0], removals, additions)
        if self.k is not None:
            return [best, *rounds][-1]
        for subset in rounds:
            smaller = len(subset) < len(best)
            is_due = smaller and (len(best) > search.sizes[-1] or not search.beats(best, subset))
            if is_due or search.beats(subset, best):
                best = subset
            elif smaller:
                break
        return best
