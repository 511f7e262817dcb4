"""The bookkeeping of one search: where it may go, where it has been and what was best."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import secim


@dataclass(frozen=True, eq=False)
class Search:
    """One run of a wrapper. Columns are positions in the data."""

    scorer: secim.SubsetScorer
    keep: secim.Subset
    start: secim.Subset
    """The columns to keep, then those to start from."""
    free: secim.Subset
    """The columns that may come and go, in table order. Constant ones only if in `start`."""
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


def without(columns: Iterable[int], dropped: Sequence[int]) -> secim.Subset:
    """The columns that are not dropped, in their order."""
    unwanted = set(dropped)
    return tuple(column for column in columns if column not in unwanted)
