"""A slow reference implementation of reducts, which shares no code with the fast one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any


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


def reference_clauses(
    rows: Sequence[Sequence[Any]],
    classes: Sequence[int],
    preserve: str,
    differ: Callable[[int, int, int], bool] = lambda lower, higher, column: True,
    local: int | None = None,
) -> set[frozenset[int]]:
    """The clause of every pair of rows that must be told apart, or those of the `local` row.

    The rows are sorted by class. None matches any value, and unequal cells match unless they
    `differ`.

    >>> reference_clauses([(0, 0), (0, 1), (None, 1)], [0, 1, 1], "pairs")
    {frozenset({1})}
    """
    clauses = {}
    possible = [{label} for label in classes]
    for first, second in combinations(range(len(rows)), 2):
        if classes[first] != classes[second]:
            cells = enumerate(zip(rows[first], rows[second], strict=True))
            unequal = [column for column, (a, b) in cells if a != b and None not in (a, b)]
            if differing := [column for column in unequal if differ(first, second, column)]:
                clauses[first, second] = frozenset(differing)
            else:
                possible[first].add(classes[second])
                possible[second].add(classes[first])

    def must_discern(row: int, other: int) -> bool:
        if local is not None:
            return row == local and classes[other] not in possible[row]
        if preserve == "positive":
            return len(possible[row]) == 1
        return preserve == "pairs" or classes[other] not in possible[row]

    return {
        clause for (a, b), clause in clauses.items() if must_discern(a, b) or must_discern(b, a)
    }
