"""The two solvers of M. Hacıbeyoğlu's thesis on discernibility functions (Selçuk University)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

import secim

if TYPE_CHECKING:
    from secim_plugins.solvers.expansion import Terms

MAX_PART_COLUMNS = 20
"""Over this many columns no list can pass 184,756 terms, the largest antichain."""
WORDS_PER_BATCH = 1 << 17
WORDS_PER_CHECK = 1 << 25


class Expand(secim.ReductSolver):
    """Multiply the clauses out one at a time, as Hacıbeyoğlu's thesis does.

    It holds every term at once, finds no reduct before the last clause, and takes time that grows
    with the square of their number: it suits tables with up to some 100,000 reducts.
    """

    name = "expand"

    megabytes: int = Field(64, ge=1, le=1 << 16, description="Memory for the list of terms.")

    def solve(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Masks]:
        from secim_plugins.solvers.expansion import Terms

        return self.solve_in(Terms(clauses.masks.shape[1], self.megabytes), clauses)

    def solve_in(self, terms: Terms, clauses: secim.Clauses) -> Iterator[secim.Masks]:
        """Yield all reducts, working in a list whose peak length can be read afterwards."""
        reducts = yield from terms.expand(clauses.masks)
        yield from _slices(reducts, WORDS_PER_BATCH // reducts.shape[1])


class Partition(Expand):
    """Split the clauses into parts over half the columns, and expand each, to save memory.

    This is our reading of the thesis's partition, of which only the abstract was available. Take a
    column. The reducts that hold it come from the clauses that lack it, less the sets that are not
    minimal. Then remove it from every clause, and go on with the rest.
    """

    name = "partition"

    def solve_in(self, terms: Terms, clauses: secim.Clauses) -> Iterator[secim.Masks]:
        from secim_plugins.solvers.expansion import are_needed

        masks = np.array(clauses.masks, order="C")
        small_enough = min(_n_columns_in(masks) // 2, MAX_PART_COLUMNS)
        nothing = clauses.pack([()])[0]
        waiting = [(nothing, nothing)]
        while waiting:
            held, removed = waiting.pop()
            n_held = np.bitwise_count(masks & held).sum(axis=1)
            part, critical = masks[n_held == 0] & ~removed, masks[n_held == 1]
            yield masks[:0]
            if not (part.any(axis=1).all() and are_needed(held[None], held, critical)[0]):
                continue
            if _n_columns_in(part) <= small_enough:
                sets = (yield from terms.expand(part)) | held
                for batch in _slices(sets, WORDS_PER_CHECK // max(critical.size, 1)):
                    yield batch[are_needed(batch, held, critical)]
            else:
                shortest = part[[np.bitwise_count(part).sum(axis=1).argmin()]]
                column = clauses.pack([clauses.unpack(shortest)[0][:1]])[0]
                waiting += [(held, removed | column), (held | column, removed)]


def _n_columns_in(masks: secim.Masks) -> int:
    return int(np.bitwise_count(np.bitwise_or.reduce(masks)).sum())


def _slices(masks: secim.Masks, n_rows: int) -> Iterator[secim.Masks]:
    n_rows = max(n_rows, 1)
    return (masks[start : start + n_rows] for start in range(0, len(masks), n_rows))
