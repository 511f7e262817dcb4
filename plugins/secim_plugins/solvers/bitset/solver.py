"""The component. Its kernels are in the sibling modules, which import Numba."""

from collections.abc import Iterator

import secim


class Bitset(secim.ReductSolver):
    """Search depth first on bit masks: the fastest solver, and the default.

    It takes any number of columns, in memory that does not depend on the number of reducts. It
    counts without listing, prunes for every limit of a query, and can be shared among threads.
    """

    name = "bitset"

    def solve(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Masks]:
        from secim_plugins.solvers.bitset.search import MMCS

        return MMCS(clauses, query).reducts()

    def count(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Tally]:
        from secim_plugins.solvers.bitset.components import count

        return count(clauses, query)

    def cheapest(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Bound]:
        from secim_plugins.solvers.bitset.search import cheapest

        return cheapest(clauses, query)

    def sample(
        self, clauses: secim.Clauses, query: secim.Query, seed: int
    ) -> Iterator[secim.Tally | None]:
        from secim_plugins.solvers.bitset.sampling import samples

        return samples(clauses, query, seed)

    def parts(self, clauses: secim.Clauses, query: secim.Query) -> list[secim.Query]:
        from secim_plugins.solvers.bitset.parts import split

        return split(clauses, query)
