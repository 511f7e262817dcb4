"""Sequential backward selection."""

from __future__ import annotations

from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.wrappers.sequential import Sequential, additions, removals

MAX_COLUMNS = 500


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
        given = len({*self.keep, *self.start})
        if self.start and self.k is not None and given < min(self.k, len(columns)):
            raise secim.InputError(
                f"start: backward cannot reach k = {self.k} from {given} columns"
            )

    def check_width(self, n_columns: int) -> None:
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
