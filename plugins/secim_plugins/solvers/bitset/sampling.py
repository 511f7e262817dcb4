"""Estimating the count from random descents of the search tree."""

from collections.abc import Iterator

import numpy as np

import secim
from secim_plugins.solvers.bitset.search import MMCS, WORK_PER_YIELD

MIN_WORK = 5_000_000
"""A sample takes at least this much work, and `ROOT_COSTS` times that of a single descent."""
ROOT_COSTS = 4


def samples(clauses: secim.Clauses, query: secim.Query, seed: int) -> Iterator[secim.Tally | None]:
    """Double the probes until a sample is worth its setting up, and then repeat it.

    The samples that settle the number of probes are not used, since that choice would bias them.
    """
    rng, probes, enough = np.random.default_rng(seed), 1, 0
    is_settled = False
    while True:
        search = MMCS(clauses, query, probes, int(rng.integers(2**63)))
        tally, work = secim.Tally.zero(clauses.n_columns), 0
        while not search.is_over:
            before, work = work, work + search.advance(WORK_PER_YIELD)
            tally += search.weighted_tally()
            if work // WORK_PER_YIELD > before // WORK_PER_YIELD:
                yield None
        if not search.has_skipped:
            yield tally
            return
        if is_settled:
            yield tally
            continue
        enough = enough or max(MIN_WORK, ROOT_COSTS * work)
        is_settled = work >= enough
        probes *= 1 if is_settled else 2
