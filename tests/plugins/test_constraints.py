"""Kept columns, families and costs, under every selector."""

import numpy as np
import polars as pl
import pytest

import secim
from secim.testing import training_data
from tests.studies import SELECTORS, mixed_frame, quick, spec_of

FAMILY = {"noise", "signal"}


class Unaware(secim.Selector):
    """A third party's selector, which knows nothing of constraints."""

    name = "unaware"
    k: int = 2

    def select(self, data):
        return secim.Selection.top(self.k, data.columns, -np.arange(len(data.columns)))


def twins(seed=0, n_rows=600):
    """`dear` and `cheap` measure one thing, `dear` a little better. `other` adds to either."""
    rng = np.random.default_rng(seed)
    hidden, other, *noise = rng.normal(size=(8, n_rows))
    columns = {"dear": hidden, "cheap": hidden + 0.15 * noise[0], "other": other}
    columns |= {f"noise_{place}": each for place, each in enumerate(noise[2:])}
    return pl.DataFrame(columns), 2 * hidden + other + noise[1]


def chosen(selector, **constraints):
    data = training_data(*twins(), **constraints)
    return data.select(secim.Selector.named(selector)).columns


@pytest.mark.parametrize("name", SELECTORS)
def test_every_split_of_every_selector_respects_them(name):
    data = {"keep": ["g*y"], "families": {"both": list(FAMILY)}, "costs": {"both": 2, "day": 9}}
    row = secim.run(spec_of({"it": quick(name) | {"max_cost": 4}}, data), mixed_frame(), jobs=1)[
        "it"
    ]
    assert row.error is None
    for selection in (row, *row.splits):
        columns = set(selection.columns)
        assert "gappy" in columns
        assert columns >= FAMILY or not columns & FAMILY
        assert selection.cost == len(columns) <= 4


def test_a_third_partys_k_counts_the_kept_columns():
    constraints = {"keep": ["noise_3"], "families": {"f": ["dear", "noise_0"]}}
    assert chosen(Unaware(), **constraints) == ("noise_3", "dear", "noise_0")


@pytest.mark.parametrize(
    "use",
    ["f-test", "mrmr", "forward", "backward", "rfe", "importance", "lasso", "auto", "genetic"],
)
def test_a_family_counts_as_one(use):
    columns = chosen({"use": use, "k": 2}, families={"twins": ["dear", "cheap", "noise_0"]})
    assert set(columns) == {"dear", "cheap", "noise_0", "other"}


@pytest.mark.parametrize(
    "use", ["mrmr", "jmi", "cfs", "fcbf", "lasso", "forward", "backward", "auto", "exhaustive"]
)
def test_a_copy_of_a_kept_column_is_not_worth_adding(use):
    X, y = twins()
    X = X.with_columns(dear=pl.col("cheap") * 100)
    data = training_data(X, y > 0, keep=["cheap"], metric="log_loss")
    columns = data.select(secim.Selector.named({"use": use, "k": 2})).columns
    # By the merit of CFS, `other` is too weak to join `cheap`, kept or not.
    assert columns == (("cheap",) if use == "cfs" else ("cheap", "other"))


@pytest.mark.parametrize("selector", ["johnson", {"use": "reducts", "pick": "shortest"}])
def test_a_reduct_adds_only_what_the_kept_columns_leave_open(selector):
    a, b = np.divmod(np.arange(40) % 4, 2)
    columns = {"both": 2 * a + b, "a": a, "b": b, "half": a * b}
    data = training_data(columns, a ^ b, keep=["a", "b"])
    assert data.select(secim.Selector.named(selector)).columns == ("a", "b")


@pytest.mark.parametrize("use", ["auto", "forward", "backward", "genetic", "annealing"])
def test_the_cheap_twin_is_found(use):
    for option in ({"tolerance": 0.02}, {"max_cost": 50}):
        columns = chosen({"use": use, **option}, costs={"dear": 50})
        assert {"cheap", "other", "dear"}.intersection(columns) == {"cheap", "other"}


def test_auto_minds_costs_by_default():
    assert "dear" in chosen("auto")
    assert set(chosen("auto", costs={"dear": 50})) == {"cheap", "other"}


def test_the_verdict_takes_the_cheapest_and_the_curve_has_costs(tmp_path):
    X, y = twins()
    selectors = {name: {"use": "fixed", "columns": [name, "other"]} for name in ("dear", "cheap")}
    data = {"costs": {"dear": 50}, "keep": ["other"]}
    spec = spec_of(
        selectors | {"auto": {"use": "auto", "k": 5}}, data, tolerance=0.02, model="ridge"
    )
    result = secim.run(spec, X.with_columns(y=y), jobs=1, out=tmp_path)
    assert result.verdict.recommended == "cheap"
    assert "at a cost of 2 out of 56" in result.verdict.text
    assert [point.columns[0] for point in result.curve] == ["other"] * len(result.curve)
    assert result["auto@1"].cost == 1
    assert "Honest score by cost" in (tmp_path / "report.html").read_text("utf-8")


def test_under_a_budget_the_verdict_does_not_keep_everything():
    X, y = twins()
    result = secim.run(spec_of({"few": {"use": "f-test", "max_cost": 1}}), X.with_columns(y=y))
    assert result.verdict.recommended == "few"
    assert "worse than all columns" in result.verdict.text


@pytest.mark.parametrize(
    ("selector", "data", "message"),
    [
        ({"use": "f-test", "k": 1}, {"keep": ["noise", "day"]}, "`keep` alone names 2"),
        (
            {"use": "f-test", "max_cost": 1},
            {"keep": ["noise"], "costs": {"noise": 3}},
            "alone cost 3",
        ),
        ({"use": "forward", "k": 2, "max_cost": 3}, {}, "give max_columns, not k"),
        ("f-test", {"keep": ["noise"], "ignore": ["noise"]}, "since data.ignore names it"),
        ("f-test", {"costs": {"noise": -1}}, "data.costs.noise: should be greater"),
    ],
)
def test_what_cannot_be_met_is_refused_before_any_fit(selector, data, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of({"it": selector}, data), mixed_frame())


def test_an_exact_name_escapes_a_pattern_in_ignore():
    result = secim.run(spec_of(data={"ignore": ["*a*"], "keep": ["day"]}), mixed_frame(), jobs=1)
    assert result["all"].columns == ("noise", "colour", "day")


def test_other_constraints_are_another_experiment(tmp_path):
    for name in ("noise", "day"):
        spec = spec_of(data={"keep": [name]})
        assert secim.run(spec, mixed_frame(), out=tmp_path, report=False)["top"].columns[0] == name
