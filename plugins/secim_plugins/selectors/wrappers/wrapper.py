"""What every wrapper shares: its options, its bookkeeping and its ending."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pydantic import Field, PositiveInt

import secim


@dataclass(frozen=True, eq=False)
class Search:
    """One run of a wrapper. Columns are positions in the data."""

    scorer: secim.SubsetScorer
    keep: secim.Subset
    start: secim.Subset
    """The columns to keep, then those to start from."""
    free: secim.Subset
    """The columns that may come and go, in table order."""
    sizes: range
    """How many columns the answer may have."""
    path: list[secim.Subset] = field(default_factory=list)

    def move_to(self, subset: secim.Subset) -> None:
        """Record a step, unless the search is there already."""
        if self.path[-1:] != [subset]:
            self.path.append(subset)

    def score(self, subset: secim.Subset) -> float:
        """The score of one subset. Higher is better."""
        return float(self.scorer.score([subset])[0])

    def score_and_advance(self, subsets: list[secim.Subset]) -> secim.FloatArray:
        """Score a batch, and step to its best if that is better than the last step."""
        scores = self.scorer.score(subsets)
        self.move_to(self.scorer.best([*self.path[-1:], *subsets]))
        return scores

    def beats(self, subset: secim.Subset, other: secim.Subset) -> bool:
        """Whether a subset scores higher than another by more than an iterative fit's error."""
        score, rival = self.score(subset), self.score(other)
        return score > rival and not math.isclose(score, rival, rel_tol=1e-8)

    def best_so_far(self) -> secim.Subset:
        """The best subset seen of an allowed size, or else of the size nearest to one."""
        seen = [subset for subset in self.scorer.archive if subset] or [self.start]
        sizes = set(map(len, seen))
        nearest = min(max(min(sizes), self.sizes[0]), max(sizes))
        allowed = sizes.intersection(self.sizes) or {nearest}
        fitting = [subset for subset in seen if len(subset) in allowed]
        return self.scorer.best(fitting) if len(fitting) > 1 else fitting[0]

    def most_missed_first(self, subset: secim.Subset) -> secim.Subset:
        """Order columns by the best score seen without each, lowest first."""
        archive = self.scorer.archive
        always_present = set(subset)
        best_without: dict[int, float] = {}
        for other in sorted(archive, key=archive.__getitem__, reverse=True):
            best_without |= dict.fromkeys(always_present.difference(other), archive[other])
            always_present.intersection_update(other)
            if always_present.issubset(self.keep):
                break
        return tuple(sorted(subset, key=lambda column: best_without.get(column, -math.inf)))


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
        free = without(range(len(data.columns)), keep)
        sizes = self._sizes(len(keep), len(data.columns))
        search = Search(data.scorer(self.model, self.budget), keep, start, free, sizes)
        try:
            chosen = self.search(search) if free and len(keep) < sizes[-1] else keep
        except secim.BudgetSpentError:
            chosen = search.best_so_far()
            search.move_to(chosen)
        return search.scorer.selection(self.ordered(search, chosen), search.path)

    def _sizes(self, n_kept: int, n_columns: int) -> range:
        if self.k is not None:
            size = secim.Selection.size(self.k, n_columns)
            return range(size, size + 1)
        most = min(max(self.most_columns(n_columns), n_kept), n_columns)
        return range(max(n_kept, 1), most + 1)


class Capped(Wrapper):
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


def without(columns: Iterable[int], dropped: Sequence[int]) -> secim.Subset:
    """The columns that are not dropped, in their order."""
    unwanted = set(dropped)
    return tuple(column for column in columns if column not in unwanted)


def _distinct(columns: secim.Subset) -> secim.Subset:
    return tuple(dict.fromkeys(columns))
