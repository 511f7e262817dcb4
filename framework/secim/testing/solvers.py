"""The contract of a reduct solver."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import fields
from functools import cache
from itertools import combinations

import numpy as np

from secim.api.clauses import Clauses, sets_of
from secim.api.solver import Query, ReductSolver
from secim.arrays import Masks
from secim.errors import join_names
from secim.reducts.solving.reference import reference_reducts
from secim.testing.contract import Given, case, checked, require

Columns = tuple[int, ...]

_MAX_COLUMNS = 8
_MAX_COLUMNS_FOR_SYMPY = 6


def check_solver(solver: Given[ReductSolver], *, examples: int = 200, seed: int = 0) -> None:
    """Raise `ContractError` unless a solver agrees with brute force and with SymPy.

    The `examples` are random clause sets over up to eight columns, the smallest first, so that a
    failure is easy to follow. Every third is spread over up to 200 positions, to cross the words of
    a mask. Each is put to `check_solver_on` with no query and with a random one.

    >>> check_solver("bitset", examples=20)
    """
    solver, rng = checked(ReductSolver.named, solver), np.random.default_rng(seed)
    for example in range(examples):
        n_used = (example * _MAX_COLUMNS + examples - 1) // examples
        n_columns = n_used if example % 3 < 2 else int(rng.choice([64, 65, 128, 129, 200]))
        # The last position is where a mask's width is most easily got wrong.
        used = [*rng.permutation(n_columns - 1)[: n_used - 1].tolist(), n_columns - 1][:n_used]
        sets = [
            rng.choice(used, 1 + rng.binomial(n_used - 1, 0.3), replace=False).tolist()
            for _ in range(rng.integers(n_used // 2, 2 * n_used + 1))
        ]
        for query in (Query(), _random_query(rng, used, n_columns)):
            check_solver_on(solver, sets, n_columns, query)


def check_solver_on(
    solver: Given[ReductSolver],
    clauses: Iterable[Collection[int]],
    n_columns: int,
    query: Query | None = None,
) -> None:
    """Check `solve`, `count`, `cheapest` and `parts` on one problem, such as a drawn one.

    The `clauses` are sets of column positions, none empty; they are minimised first. Brute force
    doubles its time with each column that occurs in them.

    >>> check_solver_on("bitset", [{0}, {2, 3}], 4, Query(avoid=frozenset({2})))
    """
    solver, query = checked(ReductSolver.named, solver), query or Query()
    distinct = list(dict.fromkeys(map(frozenset, clauses)))
    sets = tuple(each for each in distinct if not any(other < each for other in distinct))
    given = Clauses.of(sets, n_columns)
    wanted = sets_of(query.admitted(given.pack(_reducts(sets))))
    asked = ", ".join(
        f"{field.name}={value}"
        for field in fields(query)
        if (value := getattr(query, field.name)) != field.default
    )
    with case(
        solver, f"on the clauses {given.sets()} over {n_columns} columns, with Query({asked})"
    ):
        found = _solved(solver, given, query)
        _compare("solve", found, wanted)
        require(found == _solved(solver, given, query), "two calls of solve differ in their order")
        _check_count(solver, given, query, wanted)
        _check_cheapest(solver, given, query, wanted)
        if (parts := solver.parts(given, query)) != [query]:
            require(parts == solver.parts(given, query), "two calls of parts differ")
            shared = [reduct for part in parts for reduct in _solved(solver, given, part)]
            _compare("solve, over its parts,", shared, wanted)
        require(given.sets() == Clauses.of(sets, n_columns).sets(), "it changed clauses.masks")


@cache
def _reducts(sets: tuple[frozenset[int], ...]) -> list[Columns]:
    """All reducts from their definition, confirmed by SymPy where that is quick."""
    used = sorted(frozenset().union(*sets))
    reducts: list[Columns] = []
    for size in range(len(used) + 1):
        reducts += [
            columns
            for columns in combinations(used, size)
            if not any(clause.isdisjoint(columns) for clause in sets)
            and not any(set(smaller) <= set(columns) for smaller in reducts)
        ]
    if len(used) <= _MAX_COLUMNS_FOR_SYMPY:
        reference = reference_reducts(sets, max(used, default=0) + 1)
        assert sorted(reducts) == reference, f"brute force and SymPy disagree on {sets}"
    return reducts


def _random_query(rng: np.random.Generator, used: list[int], n_columns: int) -> Query:
    def sometimes() -> bool:
        return bool(rng.random() < 0.4)

    # A column that is in no clause may be held or avoided too.
    columns = list(dict.fromkeys([*used, *range(n_columns)][: len(used) + 1]))
    roles = rng.choice(["hold", "avoid", "free"], len(columns), p=[0.1, 0.15, 0.75])
    return Query(
        hold=frozenset(np.compress(roles == "hold", columns).tolist()),
        avoid=frozenset(np.compress(roles == "avoid", columns).tolist()),
        max_size=int(rng.integers(5)) if sometimes() else None,
        costs=tuple(rng.choice([0, 0.1, 0.2, 0.3, 1, 2.5], n_columns).tolist())
        if sometimes()
        else None,
        max_cost=float(rng.choice([0, 0.3, 1.3, 2, 3])) if sometimes() else None,
    )


def _solved(solver: ReductSolver, clauses: Clauses, query: Query) -> list[Columns]:
    """The wanted reducts among those that the solver yields, in its order."""
    batches = [(batch, _copied(batch, clauses)) for batch in solver.solve(clauses, query)]
    require(
        all(np.array_equal(batch, copy) for batch, copy in batches),
        "solve wrote to a batch after yielding it. Yield a copy of the buffer",
    )
    return [reduct for batch, _ in batches for reduct in sets_of(query.admitted(batch))]


def _copied(batch: object, clauses: Clauses) -> Masks:
    words = clauses.masks.shape[1]
    require(
        isinstance(batch, np.ndarray) and batch.dtype == np.uint64 and batch.shape[1:] == (words,),
        f"it yielded {batch!r}, not uint64 masks of shape (sets, {words}). Use clauses.pack(sets)",
    )
    return np.array(batch)


def _compare(method: str, found: list[Columns], wanted: list[Columns]) -> None:
    faults = {
        "misses the reducts": set(wanted) - set(found),
        "yields what is no wanted reduct:": set(found) - set(wanted),
        "repeats": {reduct for reduct, times in Counter(found).items() if times > 1},
    }
    told = [
        f"{fault} {join_names(map(str, sorted(sets)))}" for fault, sets in faults.items() if sets
    ]
    require(not told, f"{method} {', and '.join(told)}. The answer is {wanted}")


def _check_count(
    solver: ReductSolver, clauses: Clauses, query: Query, wanted: list[Columns]
) -> None:
    tallies, n_columns = list(solver.count(clauses, query)), clauses.n_columns
    due = {
        "by_size": np.bincount([len(each) for each in wanted], minlength=n_columns + 1),
        "by_column": np.bincount(
            [column for each in wanted for column in each], minlength=n_columns
        ),
    }
    for name, counts in due.items():
        total = sum((getattr(tally, name) for tally in tallies), np.zeros_like(counts))
        require(
            np.array_equal(total, counts),
            f"count gives {name} = {total}, but the reducts {wanted} give {counts}. "
            "Unlike solve, count must obey the query",
        )


def _check_cheapest(
    solver: ReductSolver, clauses: Clauses, query: Query, wanted: list[Columns]
) -> None:
    least = min(query.cost_of(clauses.pack(wanted)).tolist(), default=math.inf)
    bounds = list(solver.cheapest(clauses, query))
    for bound in bounds:
        require(
            bound.lower <= least or math.isclose(bound.lower, least),
            f"cheapest claims that no reduct costs less than {bound.lower}, but one costs {least}",
        )
        cost = math.inf
        if bound.best is not None:
            best = sets_of(_copied(bound.best, clauses))
            require(
                best[:1] == best and best[0] in wanted, f"cheapest gives {best}, no wanted reduct"
            )
            cost = query.cost_of(bound.best)[0]
        require(math.isclose(bound.cost, cost), f"cheapest says {bound.cost} for a cost of {cost}")
    require(
        bounds and math.isclose(bounds[-1].cost, least) and math.isclose(bounds[-1].lower, least),
        f"cheapest must end on a bound whose cost and lower are both {least}, not on {bounds[-1:]}",
    )
