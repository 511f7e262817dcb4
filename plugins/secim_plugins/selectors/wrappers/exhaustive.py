"""Exhaustive search."""

from __future__ import annotations

import math
from itertools import accumulate, combinations, islice

import secim

MAX_SUBSETS = 200_000
_BATCH = 4096


class Exhaustive(secim.Wrapper):
    """Score every subset, the small ones first, and take the best.

    Past 200,000 subsets (17 columns, or 3 of 100) it refuses, unless it is given a `budget`.
    Columns in `start` are combined first, which matters only when the budget runs out.
    """

    name = "exhaustive"

    def check_width(self, n_columns: int, n_kept: int) -> None:
        n_kept = min(n_kept + len(set(self.keep)), n_columns)
        sizes = self.sizes(n_columns, n_kept, len(set(self.required_columns())))
        totals = accumulate(math.comb(n_columns - n_kept, size - n_kept) for size in sizes)
        if self.budget is None and any(total > MAX_SUBSETS for total in totals):
            raise secim.InputError(
                f"{n_columns:,} columns have more than {MAX_SUBSETS:,} subsets of "
                f"{'' if self.k else 'up to '}{sizes[-1]}, which is the limit of exhaustive. Lower "
                f"{'k' if self.k else 'max_columns'}, put a filter before it in a chain, or give "
                "it a budget"
            )

    def search(self, search: secim.Search) -> secim.Subset:
        pool = search.start[len(search.keep) :] + search.absent_from(search.start)
        for size in search.sizes:
            picks = combinations(pool, size - len(search.keep))
            while batch := [search.keep + pick for pick in islice(picks, _BATCH)]:
                search.score_and_advance(batch)
        return search.path[-1]
