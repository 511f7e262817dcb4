"""What every wrapper shares: its options, and how its search begins and ends."""

from __future__ import annotations

from abc import abstractmethod

from pydantic import Field, PositiveInt

import secim
from secim_plugins.selectors.wrappers.search import Search, without


class Wrapper(secim.Selector):
    """A selector that proposes batches of subsets, and has a model score them on inner folds."""

    k: PositiveInt | None = Field(None, description="Choose exactly this many columns.")
    model: secim.Model | None = Field(
        None, description="The model that scores subsets; by default the study's."
    )
    budget: PositiveInt | None = Field(
        None, description="Score at most this many subsets, then return the best so far."
    )
    start: tuple[str, ...] = Field((), description="Columns to start the search from.")
    keep: tuple[str, ...] = Field((), description="Columns that every subset must hold.")

    @abstractmethod
    def search(self, search: Search) -> secim.Subset:
        """Score subsets, record the steps taken, and return the choice."""

    def most_columns(self, n_columns: int) -> int:
        """The size that the answer may reach when `k` is not given."""
        return n_columns

    def ordered(self, search: Search, subset: secim.Subset) -> secim.Subset:
        """The chosen columns, best first."""
        return search.most_missed_first(subset)

    def required_columns(self) -> tuple[str, ...]:
        return self.keep + self.start

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        secim.require_columns("start", self.start, columns)
        secim.require_columns("keep", self.keep, columns)
        if self.k is not None and len(set(self.keep)) > self.k:
            raise secim.InputError(f"keep: {len(set(self.keep))} columns do not fit k = {self.k}")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        # After a filter in a chain, only now is it known which columns are left.
        self.check(data.task, data.columns)
        keep = _distinct(data.positions(self.keep))
        start = _distinct(keep + data.positions(self.start))
        # A constant column would beat any that does harm, so it only makes up the number to k.
        idle = without(data.constant.nonzero()[0].tolist(), start)
        free = without(range(len(data.columns)), keep + idle)
        n_searched = len(keep) + len(free)
        n_wanted = secim.Selection.size(self.k, len(data.columns)) if self.k else 0
        filling = idle[: max(n_wanted - n_searched, 0)]
        sizes = self._sizes(len(keep), n_searched)
        search = Search(data.scorer(self.model, self.budget), keep, start, free, sizes)
        try:
            chosen = self.search(search) if free and len(keep) < sizes[-1] else keep
        except secim.BudgetSpentError:
            chosen = search.best_so_far()
            search.move_to(chosen)
        return search.scorer.selection(self.ordered(search, chosen) + filling, search.path)

    def _sizes(self, n_kept: int, n_columns: int) -> range:
        if self.k is not None:
            size = min(self.k, n_columns)
            return range(size, size + 1)
        most = min(max(self.most_columns(n_columns), n_kept), n_columns)
        return range(max(n_kept, 1), most + 1)


class BoundedWrapper(Wrapper):
    """A wrapper whose subsets grow, up to a limit."""

    max_columns: PositiveInt | None = Field(
        None, description="Without k, choose at most this many columns; by default 20 past keep."
    )

    def most_columns(self, n_columns: int) -> int:
        return self.max_columns or max(len({*self.keep, *self.start}), len(set(self.keep)) + 20)

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        if self.k is not None and self.max_columns is not None:
            raise secim.InputError("give k (exactly) or max_columns (at most), not both")
        given, most = len({*self.keep, *self.start}), self.k or self.max_columns
        if most is not None and given > most:
            option = "k" if self.k else "max_columns"
            raise secim.InputError(
                f"start and keep name {given} columns, which is more than {option} = {most}"
            )


def _distinct(columns: secim.Subset) -> secim.Subset:
    return tuple(dict.fromkeys(columns))
