"""The SymPy reference, offered as a solver."""

from collections.abc import Iterator

import secim

MAX_COLUMNS = 10
"""SymPy takes seconds at this many columns, and several times longer for each one more."""


class Sympy(secim.ReductSolver):
    """Have SymPy multiply the clauses out: the slow reference, for up to 10 columns.

    Only columns that occur in a clause count towards that limit.
    """

    name = "sympy"

    def solve(self, clauses: secim.Clauses, query: secim.Query) -> Iterator[secim.Masks]:
        sets = clauses.sets()
        n_used = len(set().union(*sets))
        if n_used > MAX_COLUMNS:
            raise secim.InputError(
                f"solver 'sympy' handles clauses over at most {MAX_COLUMNS} columns, and these "
                f"have {n_used:,}. Use the solver 'bitset'"
            )
        yield clauses.pack(secim.reference_reducts(sets, clauses.n_columns))
