"""Every registered solver against brute force, SymPy and known counts."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import secim
from secim.api.registry import installed
from secim.testing import check_solver_on
from tests.plugins.solvers.twin import listed, random_sets, reducts_of

SOLVERS = sorted(each.component.name for each in installed().offers("solver"))


@st.composite
def problems(draw):
    n_columns = draw(st.sampled_from([1, 3, 6, 64, 65, 128, 129]))
    positions = st.integers(0, n_columns - 1) | st.just(n_columns - 1)
    used = st.sampled_from(draw(st.lists(positions, min_size=1, max_size=7, unique=True)))
    prices = st.lists(st.sampled_from([0.0, 0.1, 0.2, 0.3, 2.0]), min_size=7, max_size=7)
    query = secim.Query(
        hold=draw(st.frozensets(used | positions, max_size=2) | st.just(frozenset())),
        avoid=draw(st.frozensets(used, max_size=2)),
        max_size=draw(st.none() | st.integers(0, 4)),
        costs=draw(st.none() | prices.map(lambda seven: tuple(seven * 19)[:n_columns])),
        max_cost=draw(st.none() | st.sampled_from([0.0, 0.3, 1.0, 2.5])),
    )
    return draw(st.lists(st.sets(used, min_size=1), max_size=10)), n_columns, query


@pytest.mark.parametrize("name", SOLVERS)
@given(problem=problems())
def test_every_question_agrees_with_brute_force_and_sympy(name, problem):
    check_solver_on(name, *problem)


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("edge", [64, 128, 256])
def test_the_thesis_example_across_the_edge_of_a_word(name, edge):
    a, b, c, d, e, f = range(edge - 3, edge + 3)
    clauses = secim.Clauses.of([[a, b, c, f], [b, d], [d, e]], edge + 3)
    found = listed(secim.ReductSolver.named(name).solve(clauses, secim.Query()))
    assert sorted(found) == [(a, d), (b, d), (b, e), (c, d), (d, f)]


@pytest.mark.parametrize("name", ["expand", "partition"])
@pytest.mark.parametrize("n_columns", [22, 150])
def test_the_thesis_solvers_agree_with_the_twin(name, n_columns):
    sets = random_sets(0, 22, 30, [5, 8, 11], n_columns)
    clauses = secim.Clauses.of(sets, n_columns)
    found = listed(secim.ReductSolver.named(name).solve(clauses, secim.Query()))
    assert sorted(found) == reducts_of(sets)


def test_partition_finishes_where_expand_runs_out_of_room():
    pairs = secim.Clauses.of([[column, column + 1] for column in range(0, 36, 2)], 36)
    expand, partition = (
        secim.ReductSolver.named({"use": name, "megabytes": 1}) for name in ["expand", "partition"]
    )
    with pytest.raises(secim.InputError, match=r"more than 131,072 terms.*'bitset'"):
        list(expand.solve(pairs, secim.Query()))
    assert sum(map(len, partition.solve(pairs, secim.Query()))) == 2**18


def test_sympy_refuses_what_would_take_it_minutes():
    clauses = secim.Clauses.of([range(11)], 11)
    with pytest.raises(secim.InputError, match=r"at most 10 columns, and these have 11"):
        list(secim.ReductSolver.named("sympy").solve(clauses, secim.Query()))


def test_the_clause_files_have_their_published_counts(public_data):
    with (public_data / "expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith(".hg")]
    assert rows
    for row in rows:
        found = secim.find_reducts(public_data / row["file"], count=True, jobs=2)
        assert found.count == int(row["reducts"]), row["file"]
        if row["shortest_size"]:
            shortest = secim.find_reducts(public_data / row["file"], shortest=True)
            assert [len(each) for each in shortest] == [int(row["shortest_size"])] * int(
                row["shortest_count"]
            )


def test_a_second_process_takes_the_kernels_from_the_cache(cli, tmp_path):
    (tmp_path / "small.hg").write_text("1 2 3 6\n2 4\n4 5\n")
    first, second = (cli("reducts", "small.hg", "--json") for _ in range(2))
    assert "Compiling" not in second.stderr
    assert [json.loads(each.stdout)["count"] for each in (first, second)] == [5, 5]
