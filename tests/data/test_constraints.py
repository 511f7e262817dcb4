import pytest

import secim
from secim import Constraints, matching_columns

COLUMNS = ("age", "a_1", "a_2", "a_*", "x[0]", "x[1]", "bureau")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a_?", "age"], ("a_1", "a_2", "a_*", "age")),
        (["a_*"], ("a_*",)),
        (["x[*]"], ("x[0]", "x[1]")),
        (["x[0]", "x*"], ("x[0]", "x[1]")),
    ],
)
def test_patterns_and_exact_names(names, expected):
    assert matching_columns(names, COLUMNS, "keep") == expected


def test_a_familys_cost_is_its_own_or_else_that_of_its_columns():
    families = {"a": ["a_?"], "x": ["x*"], "person": ["age"]}
    constraints = Constraints.named(COLUMNS, ["x[1]"], families, {"a": 7, "x*": 2, "x[0]": 0.5})
    assert constraints.costs.tolist() == [1, 7, 7, 7, 2.5, 2.5, 1]
    assert constraints.first(()) == (4, 5)
    assert constraints.cost_of([1, 2, 6]) == 2.5 + 7 + 1


def test_an_exact_name_takes_a_column_out_of_a_patterns_family():
    constraints = Constraints.named(COLUMNS, ["b"], {"a": ["a_?"], "b": ["a_2", "bureau"]}, {})
    assert constraints.families.tolist() == [0, 1, 2, 1, 4, 5, 2]
    assert constraints.first(()) == (2, 6)


def test_what_is_too_dear_is_passed_over():
    constraints = Constraints.named(COLUMNS, [], {}, {"bureau": 5, "age": 0.1, "a_1": 0.2})
    assert constraints.first([6, 0, 2, 1], max_cost=0.3) == (0, 1)


@pytest.mark.parametrize(
    ("keep", "families", "costs", "message"),
    [
        (["aeg"], {}, {}, "keep: unknown column 'aeg'. Did you mean 'age'"),
        (["z*"], {}, {}, r"keep: the pattern 'z\*' matches no column"),
        ([], {"f": ["a_1"], "g": ["a_1"]}, {}, "'a_1' has both 'f' and 'g'"),
        ([], {"f": []}, {}, "'f' has no column"),
        ([], {"age": ["a_1"]}, {}, "'age' also names a column"),
        ([], {}, {"a_?": 1, "*1": 2}, "costs: column 'a_1' has both 1 and 2"),
    ],
)
def test_refusals(keep, families, costs, message):
    with pytest.raises(secim.InputError, match=message):
        Constraints.named(COLUMNS, keep, families, costs)
