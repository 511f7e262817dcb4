"""The fast correlation-based filter."""

from __future__ import annotations

from collections.abc import Iterator

import secim
from secim_plugins.selectors.filters.uncertainty import Redundancy, UncertaintyFilter

_TIE = 1e-10


class Fcbf(UncertaintyFilter):
    """Keep each column that goes more with the target than with any better column that is kept.

    It decides how many columns to keep, usually few (Yu and Liu, 2003). Numbers are cut by MDL. The
    scores, and min_score, are each column's symmetric uncertainty with the target: 0 at the level
    of chance and 1 for a copy.
    """

    name = "fcbf"

    def search(
        self, relevance: secim.FloatArray, redundancy: Redundancy, candidates: secim.IntArray
    ) -> Iterator[int]:
        ranked = candidates[secim.ranking(relevance[candidates])]
        while len(ranked):
            best, rest = ranked[0], ranked[1:]
            yield best
            ranked = rest[redundancy(best, rest) < relevance[rest] - _TIE]
