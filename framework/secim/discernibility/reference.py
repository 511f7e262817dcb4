"""The slow, plain way to reducts, which shares no code with the fast one."""

from __future__ import annotations

from collections.abc import Iterable


def reference_reducts(clauses: Iterable[Iterable[int]], n_columns: int) -> list[tuple[int, ...]]:
    """Every reduct, in ascending order, from SymPy's minimal disjunctive normal form.

    Its time grows about sixfold with each column, and passes a second near ten.

    >>> reference_reducts([{0}, {2, 3}], 4)
    [(0, 2), (0, 3)]
    """
    from sympy import And, Or, symbols, to_dnf, true

    # Symbols are named by position, since a column may be called `E` or `lambda`.
    columns = symbols(f"c:{n_columns}", seq=True)
    function = And(*(Or(*(columns[column] for column in clause)) for clause in clauses))
    if function is true:
        return [()]
    terms = Or.make_args(to_dnf(function, simplify=True, force=True))
    return sorted(tuple(sorted(map(columns.index, And.make_args(term)))) for term in terms)
