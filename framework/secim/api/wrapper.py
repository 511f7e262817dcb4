"""The base of the selectors that search among subsets, and the state of one search."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from secim.api.cheapest import cheapest
from secim.api.component import Model, Selector
from secim.api.model import Subset
from secim.api.scorer import BudgetSpentError, SubsetScorer
from secim.api.selection import Selection
from secim.arrays import BoolArray, FloatArray, IntArray, ranking
from secim.data.kinds import Task
from secim.data.positions import matching_columns
from secim.errors import InputError, SecimError

if TYPE_CHECKING:
    from secim.api.training import TrainingData


class Wrapper(Selector):
    """A selector that needs only `search`, which proposes subsets for a model to score."""

    takes_weights = True
    grows: ClassVar[bool] = True
    """Whether it starts from few columns, so that `start` must fit within the answer's size."""

    k: PositiveInt | None = Field(None, description="Choose exactly this many columns.")
    max_columns: PositiveInt | None = Field(
        None,
        description="Without k, choose at most this many columns; by default 20 more than keep.",
    )
    model: Model | None = Field(
        None, description="The model that scores subsets; by default the study's."
    )
    budget: PositiveInt | None = Field(
        None, description="Score at most this many subsets, then return the best so far."
    )
    start: tuple[str, ...] = Field((), description="Columns to start the search from.")
    keep: tuple[str, ...] = Field((), description="Columns that every subset must hold.")
    tolerance: NonNegativeFloat | None = Field(
        None,
        description="Go on to the cheapest subset that loses no more than this to the best. "
        "Without `costs`, that is the smallest.",
    )

    @abstractmethod
    def search(self, search: Search) -> Subset:
        """Score subsets, record the steps taken, and return the choice."""

    def sizes(self, n_columns: int, n_kept: int, n_started: int = 0) -> range:
        """How many columns the answer may have."""
        if self.k is not None:
            size = min(max(self.k, n_kept), n_columns)
            return range(size, size + 1)
        most = self.max_columns or (max(n_started, n_kept + 20) if self.grows else n_columns)
        return range(max(n_kept, 1), min(max(most, n_kept), n_columns) + 1)

    def ordered(self, search: Search, subset: Subset) -> Subset:
        """The chosen columns, best first."""
        return search.by_importance(subset)

    def required_columns(self) -> tuple[str, ...]:
        return self.keep + self.start

    def check(self, task: Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        start = matching_columns(self.start, columns, "start")
        keep = matching_columns(self.keep, columns, "keep")
        if self.k is not None and self.max_columns is not None:
            raise InputError("give k (exactly) or max_columns (at most), not both")
        if self.k is not None and self._seeks_low_cost:
            raise InputError("max_cost and tolerance decide the size, so give max_columns, not k")
        option, most = ("k", self.k) if self.k else ("max_columns", self.max_columns or math.inf)
        if len(keep) > most:
            raise InputError(f"keep: {len(keep)} columns do not fit {option} = {most}")
        if self.grows and (given := len({*keep, *start})) > most:
            raise InputError(
                f"start and keep name {given} columns, which is more than {option} = {most}"
            )

    def select(self, data: TrainingData) -> Selection:
        self.check(data.task, data.columns)
        constraints = data.constraints
        keep, start = (
            constraints.heads_of(data.positions(matching_columns(names, data.columns)))
            for names in (self.keep, self.required_columns())
        )
        if len(keep) > (self.size_limit or len(keep)):
            raise InputError(
                f"keep: with those of data.keep there are {len(keep):,} columns or families, but "
                f"{self.name} may choose {self.size_limit:,}"
            )
        if not constraints.affords(keep, self.max_cost):
            raise InputError(f"keep: these columns cost more than max_cost = {self.max_cost:g}")
        # A constant column would beat any that does harm, so it only makes up the number to k.
        families, varying = constraints.heads.tolist(), constraints.families[~data.constant]
        constant = _without(families, [*varying.tolist(), *start])
        free = _without(families, keep + constant)
        n_searched = len(keep) + len(free)
        n_wanted = Selection.size(self.k, len(families)) if self.k else 0
        padding = constant[: max(n_wanted - n_searched, 0)]
        sizes = self.sizes(n_searched, len(keep), len(start))
        scorer = data.scorer(self.model, self.budget, self.max_cost)
        search = Search(scorer, keep, start, free, sizes)
        try:
            chosen = self._searched(search) if free and len(keep) < sizes[-1] else keep
        except BudgetSpentError:
            chosen = search.best_so_far()
            search.move_to(chosen)
        return scorer.selection(self.ordered(search, chosen) + padding, search.path)

    def _searched(self, search: Search) -> Subset:
        chosen = tuple(self.search(search))
        if len(chosen) not in search.sizes or not set(chosen).issuperset(search.keep):
            raise SecimError(
                f"{self.name} chose {len(chosen)} columns that do not include search.keep, "
                "or whose number is not in search.sizes"
            )
        return cheapest(search, self.tolerance or 0) if self._seeks_low_cost else chosen

    @property
    def _seeks_low_cost(self) -> bool:
        return self.max_cost is not None or self.tolerance is not None


@dataclass(frozen=True, eq=False)
class Search:
    """One run of a wrapper. Columns are positions in the data; a family is its first column."""

    scorer: SubsetScorer
    keep: Subset
    start: Subset
    """The columns to keep, then those to start from."""
    free: Subset
    """The columns that may come and go, in table order. Constant ones only if in `start`."""
    sizes: range
    """How many columns the answer may have."""
    path: list[Subset] = field(default_factory=list)

    def absent_from(self, subset: Subset) -> Subset:
        """The free columns that a subset lacks."""
        return _without(self.free, subset)

    def move_to(self, subset: Subset) -> None:
        """Record a step, unless the search is there already."""
        if self.path[-1:] != [subset]:
            self.path.append(subset)

    def score(self, subset: Subset) -> float:
        """The score of one subset. Higher is better."""
        return float(self.scorer.score([subset])[0])

    def score_and_advance(self, subsets: list[Subset]) -> FloatArray:
        """Score a batch, and step to its best if that is better than the last step."""
        scores = self.scorer.score(subsets)
        self.move_to(self.scorer.best([*self.path[-1:], *subsets]))
        return scores

    def beats(self, subset: Subset, other: Subset) -> bool:
        """Whether a subset scores higher than another by more than an iterative fit's error."""
        score, rival = self.score(subset), self.score(other)
        return score > rival and not math.isclose(score, rival, rel_tol=1e-8)

    def best_so_far(self) -> Subset:
        """The best subset seen of an allowed size, or else of the size nearest to one."""
        seen = [subset for subset in self.scorer.archive if subset] or [self.start]
        sizes = set(map(len, seen))
        nearest = min(sorted(sizes), key=lambda size: abs(size - self.sizes[0]))
        allowed = sizes.intersection(self.sizes) or {nearest}
        fitting = [subset for subset in seen if len(subset) in allowed]
        return self.scorer.best(fitting) if len(fitting) > 1 else fitting[0]

    def by_importance(self, subset: Subset) -> Subset:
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


@dataclass(frozen=True, eq=False)
class Population:
    """Subsets as boolean masks, of shape (subsets, free columns), always of an allowed size."""

    search: Search

    @cached_property
    def rng(self) -> np.random.Generator:
        """The source of all random choices."""
        return self.search.scorer.data.rng()

    @property
    def width(self) -> int:
        """How many free columns there are."""
        return len(self.search.free)

    @property
    def best(self) -> BoolArray:
        """The best subset scored so far."""
        return np.isin(self.search.free, self.search.path[-1])

    def top(self, priorities: FloatArray, counts: IntArray) -> BoolArray:
        """Each row's highest priorities: as near to its count as the allowed sizes permit."""
        fewest, most = self._counts
        masks = np.zeros(priorities.shape, dtype=bool)
        for row, count in enumerate(counts.clip(fewest, most)):
            masks[row, np.argpartition(-priorities[row], count - 1)[:count]] = True
        return masks

    def initial(self, n_subsets: int) -> BoolArray:
        """Random subsets of random sizes, each with the start, which is itself the first."""
        start = np.isin(self.search.free, self.search.start)
        fewest, most = self._counts
        counts = self.rng.integers(max(fewest, start.sum()), most + 1, n_subsets)
        if start.any():
            counts[0] = start.sum()
        return self.top(start + self.rng.random((n_subsets, self.width)), counts)

    def mutated(self, masks: BoolArray) -> BoolArray:
        """Each subset with a random column added, dropped, or swapped for another."""
        noise, rows = self.rng.random(masks.shape), np.arange(len(masks))
        change = self.rng.integers(-1, 2, len(masks))
        priorities = masks + noise
        priorities[rows, (noise - masks).argmax(axis=1)] += 2 * (change >= 0)
        priorities[rows, (noise + masks).argmax(axis=1)] -= 2 * (change <= 0)
        return self.top(priorities, masks.sum(axis=1) + change)

    def score(self, masks: BoolArray) -> FloatArray:
        """Score the subsets, and step to any that is the best so far."""
        keep, free = self.search.keep, np.array(self.search.free)
        return self.search.score_and_advance([(*keep, *free[row].tolist()) for row in masks])

    @staticmethod
    def best_first(masks: BoolArray, scores: FloatArray) -> IntArray:
        """The order of scored subsets: by score, then the smaller, then the one that came first."""
        by_size = np.argsort(masks.sum(axis=1), kind="stable")
        return by_size[ranking(scores[by_size])]

    @property
    def _counts(self) -> tuple[int, int]:
        sizes, n_kept = self.search.sizes, len(self.search.keep)
        return sizes[0] - n_kept, sizes[-1] - n_kept


def _without(columns: Iterable[int], dropped: Sequence[int]) -> Subset:
    """The columns that are not dropped, in their order."""
    unwanted = set(dropped)
    return tuple(column for column in columns if column not in unwanted)
