"""What the random searches share: subsets as rows of flags, one for each free column."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

import secim
from secim_plugins.selectors.wrappers.search import Search
from secim_plugins.selectors.wrappers.wrapper import BoundedWrapper


@dataclass(frozen=True, eq=False)
class Population:
    """Makes and scores arrays of shape (subsets, free columns), always of an allowed size."""

    search: Search
    rng: np.random.Generator

    @property
    def width(self) -> int:
        return len(self.search.free)

    @property
    def best(self) -> secim.BoolArray:
        """The best subset scored so far."""
        return np.isin(self.search.free, self.search.path[-1])

    def top(self, priorities: secim.FloatArray, counts: secim.IntArray) -> secim.BoolArray:
        """Flag each row's highest priorities: as near to its count as the allowed sizes permit."""
        fewest, most = self._counts
        flags = np.zeros(priorities.shape, dtype=bool)
        for row, count in enumerate(counts.clip(fewest, most)):
            flags[row, np.argpartition(-priorities[row], count - 1)[:count]] = True
        return flags

    def initial(self, n_subsets: int) -> secim.BoolArray:
        """Random subsets of random sizes, each with the start, which is itself the first."""
        start = np.isin(self.search.free, self.search.start)
        fewest, most = self._counts
        counts = self.rng.integers(max(fewest, start.sum()), most + 1, n_subsets)
        if start.any():
            counts[0] = start.sum()
        return self.top(start + self.rng.random((n_subsets, self.width)), counts)

    def nudged(self, flags: secim.BoolArray) -> secim.BoolArray:
        """Each subset with a random column added, dropped, or swapped for another."""
        noise, rows = self.rng.random(flags.shape), np.arange(len(flags))
        change = self.rng.integers(-1, 2, len(flags))
        priorities = flags + noise
        priorities[rows, (noise - flags).argmax(axis=1)] += 2 * (change >= 0)
        priorities[rows, (noise + flags).argmax(axis=1)] -= 2 * (change <= 0)
        return self.top(priorities, flags.sum(axis=1) + change)

    def score(self, flags: secim.BoolArray) -> secim.FloatArray:
        """Score the subsets, and step to any that is the best so far."""
        keep, free = self.search.keep, np.array(self.search.free)
        return self.search.score_and_advance([(*keep, *free[row].tolist()) for row in flags])

    @property
    def _counts(self) -> tuple[int, int]:
        sizes, n_kept = self.search.sizes, len(self.search.keep)
        return sizes[0] - n_kept, sizes[-1] - n_kept


def best_first(flags: secim.BoolArray, scores: secim.FloatArray) -> secim.IntArray:
    """The order of scored subsets: by score, then the smaller, then the one that came first."""
    return np.lexsort((flags.sum(axis=1), -scores))


class Stochastic(BoundedWrapper):
    """A wrapper that explores at random, and returns the best subset that it met."""

    @abstractmethod
    def explore(self, flags: Population) -> None:
        """Propose subsets to `flags.score`."""

    def search(self, search: Search) -> secim.Subset:
        self.explore(Population(search, search.scorer.data.rng()))
        return search.path[-1]
