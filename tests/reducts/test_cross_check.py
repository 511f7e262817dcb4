import polars as pl
import pytest
from hypothesis import given, settings

import secim
from secim.reducts.solving import cross_check
from tests.reducts import solvers
from tests.reducts.definitions import tables

QUESTIONS = [{}, {"count": True}, {"shortest": True}, {"shortest": True, "count": True}]


@pytest.fixture
def cars(root):
    return pl.read_csv(root / "specs/data/cars.csv")


@pytest.mark.parametrize("question", [*QUESTIONS, {"limit": 1}, {"costs": {"Door": 3}}])
@pytest.mark.parametrize(
    ("solver", "shown"),
    [
        (solvers.Forgetful, "missing: {Weight, Size}"),
        (solvers.Padded, "wrong or repeated: {Weight, Door, Size}"),
    ],
)
def test_a_wrong_solver_fails_with_the_differing_sets(cars, solver, shown, question):
    with pytest.raises(cross_check.MismatchError, match=solver.name) as failure:
        secim.find_reducts(cars, "Mileage", solver=solver(), **question)
    assert shown in str(failure.value)


def test_endless_repeats_and_wrong_counts_fail(cars):
    with pytest.raises(cross_check.MismatchError, match="wrong or repeated"):
        secim.find_reducts(cars, "Mileage", solver=solvers.Stuttering())
    with pytest.raises(cross_check.MismatchError, match=r"it counts \[0, 0, 4, 0, 0\]"):
        secim.find_reducts(cars, "Mileage", solver=solvers.Miscounting(), count=True)


def test_a_batch_that_is_not_masks_is_named(cars):
    with pytest.raises(secim.SecimError, match=r"'unpacked' yielded .* clauses\.pack"):
        secim.find_reducts(cars, "Mileage", solver=solvers.Unpacked())


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_solver_with_only_solve_passes(cars, question):
    found = secim.find_reducts(cars, "Mileage", solver=solvers.Plain(), hold="Size", **question)
    assert (found.count, found.cross_check) == (1, "passed")


@settings(max_examples=25)
@given(tables())
def test_the_reference_agrees_under_every_rule(table):
    assert table.asked().reducts().cross_check == "passed"


def test_a_tall_table_is_checked_on_the_fast_clauses():
    X = {"a": range(900), "b": [n % 30 for n in range(900)], "c": [n // 30 for n in range(900)]}
    found = secim.find_reducts(X, route="sampled", max_size=1)
    assert (list(found), found.cross_check) == ([("a",)], "passed")


def test_a_partial_answer_must_be_a_subset(cars):
    class Both(solvers.Interrupted, solvers.Padded):
        pass

    found = secim.find_reducts(cars, "Mileage", solver=solvers.Interrupted())
    assert (len(found), found.stopped, found.cross_check) == (1, "interrupt", "passed")
    with pytest.raises(cross_check.MismatchError):
        secim.find_reducts(cars, "Mileage", solver=Both())


def test_one_clause_set_is_solved_once(cars):
    cross_check._all_reducts.cache_clear()
    for question in QUESTIONS:
        secim.find_reducts(cars.reverse(), "Mileage", **question)
    assert cross_check._all_reducts.cache_info().misses == 1


def test_nine_columns_are_not_checked():
    assert secim.find_reducts([[0] * 9, [1] * 9]).cross_check == "skipped"
