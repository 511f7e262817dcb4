"""Comparing selectors over many tables, as in Demšar (2006) and Benavoli and others (2016)."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from secim.arrays import FloatArray, rounded
from secim.errors import join_names
from secim.study.outcome import Record
from secim.text import counted

ALPHA = 0.05
_TABLES_FOR_FRIEDMAN = 5
"""With fewer, the chi-squared approximation of its p-value is too rough to quote."""


class Pair(Record):
    """How one selector did against another."""

    first: str
    second: str
    wins: int
    """On how many tables the first scored better."""
    ties: int
    losses: int
    favours_first: bool
    """Whether the ranks of the first one's leads outweigh those of the second's."""
    p_value: float
    """That of Wilcoxon's signed-rank test, two-sided."""
    adjusted: float
    """The same, corrected for all the pairs by Holm's method."""


class Ranking(Record):
    """The selectors' ranks under one model and one metric."""

    model: str
    metric: str
    tables: tuple[str, ...]
    """Those on which every selector has a score."""
    mean_ranks: dict[str, float]
    """1 is the best. Selectors that tie on a table share their ranks."""
    friedman: float | None
    """The p-value of Friedman's test, which needs three selectors."""
    pairs: tuple[Pair, ...]

    @classmethod
    def of(
        cls,
        model: str,
        metric: str,
        tables: Sequence[str],
        names: Sequence[str],
        merits: FloatArray,
    ) -> Ranking:
        """`merits` has a row for each table and a column for each selector. Greater is better."""
        from scipy import stats

        merits, friedman = rounded(merits), None
        ranks = stats.rankdata(-merits, axis=1)
        if len(names) > 2:
            all_tie = not np.ptp(ranks, axis=1).any()
            friedman = 1.0 if all_tie else float(stats.friedmanchisquare(*ranks.T).pvalue)
        places = list(combinations(range(len(names)), 2))
        leads = [np.round(merits[:, first] - merits[:, second], 12) for first, second in places]
        p_values = [
            float(stats.wilcoxon(each[each != 0]).pvalue) if each.any() else 1.0 for each in leads
        ]
        pairs = [
            Pair(
                first=names[first],
                second=names[second],
                wins=int((lead > 0).sum()),
                ties=int((lead == 0).sum()),
                losses=int((lead < 0).sum()),
                favours_first=bool(
                    np.sign(lead[lead != 0]) @ stats.rankdata(abs(lead[lead != 0])) > 0
                ),
                p_value=p_value,
                adjusted=adjusted,
            )
            for (first, second), lead, p_value, adjusted in zip(
                places, leads, p_values, holm(p_values), strict=True
            )
        ]
        mean_ranks = dict(zip(names, ranks.mean(axis=0).tolist(), strict=True))
        return cls(
            model=model,
            metric=metric,
            tables=tuple(tables),
            mean_ranks=mean_ranks,
            friedman=friedman,
            pairs=tuple(pairs),
        )

    @property
    def order(self) -> list[str]:
        """The selectors, the best first."""
        return sorted(self.mean_ranks, key=self.mean_ranks.__getitem__)

    @property
    def lead(self) -> str:
        """Who has the best mean rank, in words."""
        best = [
            name for name, rank in self.mean_ranks.items() if rank == min(self.mean_ranks.values())
        ]
        return f"{join_names(best, 8)} {'share' if best[1:] else 'has'} the best mean rank"

    @property
    def tables_needed(self) -> int:
        """With fewer, not even a win on every table would pass the corrected test."""
        return math.ceil(math.log2(2 * max(len(self.pairs), 1) / ALPHA))

    @property
    def differing(self) -> list[Pair]:
        """The pairs that are shown to differ. There are none unless Friedman's test allows it."""
        is_allowed = self.friedman is None or self.friedman <= ALPHA
        return [each for each in self.pairs if is_allowed and each.adjusted <= ALPHA]

    @property
    def cliques(self) -> list[list[str]]:
        """The longest stretches of `order` in which no two are shown to differ."""
        order, apart = self.order, [{each.first, each.second} for each in self.differing]
        cliques, end = [], 1
        for start in range(len(order)):
            before, end = end, max(end, start + 1)
            while end < len(order) and all(
                {each, order[end]} not in apart for each in order[start:end]
            ):
                end += 1
            if end > before and end - start > 1:
                cliques.append(order[start:end])
        return cliques

    @property
    def conclusion(self) -> str:
        """What the tests allow one to say."""
        n_tables, test = counted(len(self.tables), "table"), "Friedman's test"
        if self.friedman is None or len(self.tables) < _TABLES_FOR_FRIEDMAN:
            opening = ""
        elif self.friedman > ALPHA:
            opening = f"{test} finds no difference (p = {self.friedman:.2g}). "
        else:
            opening = f"{test} says that they differ (p = {self.friedman:.2g}). "
        if len(self.tables) < self.tables_needed:
            needed = f"that takes {self.tables_needed} tables"
            return f"{opening}With {n_tables}, no pair could be shown to differ: {needed}."
        beaten = defaultdict(list)
        for pair in self.differing:
            better, worse = (pair.first, pair.second)[:: 1 if pair.favours_first else -1]
            beaten[better].append(worse)
        claims = [
            f"{name} beats {join_names(beaten[name], 8)}" for name in self.order if name in beaten
        ]
        return f"{opening}Over {n_tables}, {'; '.join(claims) or 'no pair is shown to differ'}."


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(each, 1.0) for each in stepped[order.argsort()].tolist()]
