"""The study that needs no spec, its curve, and what it says of each column."""

import json

import numpy as np
import polars as pl
import pytest
import tomli
from scipy import stats

import secim
from secim.data.build import features_of
from secim.data.diagnostics.near_copies import near_copies
from tests.studies import mixed_frame, spec_of, timeless


def table(n_rows=240):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 9))
    X[:, 8] = 3 - X[:, 0] + 0.1 * rng.normal(size=n_rows)
    y = np.where(X[:, 0] + X[:, 1] + 0.5 * rng.normal(size=n_rows) > 0, "yes", "no")
    return pl.DataFrame(X, list("abcdefghi")).with_columns(id=np.arange(1, n_rows + 1), y=y)


@pytest.fixture(scope="module")
def result():
    return secim.run(table(), target="y", jobs=1)


def test_a_frame_and_a_target_are_enough(result):
    assert (result.metric, result.model, result.recommended.name) == ("roc_auc", "auto", "auto")
    assert {"b"} < set(result.recommended.columns) <= {"a", "b", "i"}
    assert "id" not in result["all"].columns


def test_the_spec_that_it_used_gives_the_same_result(result):
    again = secim.run(tomli.loads(result.spec), table(), jobs=1)
    assert timeless(json.loads(again.to_json())) == timeless(json.loads(result.to_json()))


def test_a_spec_with_no_selector_gets_auto_with_its_tolerance():
    spec = {"tolerance": 0.3, "data": {"target": "y", "ignore": ["id"]}, "split": "holdout"}
    result = secim.run(spec, table(), jobs=1)
    assert (result.model, result["auto"].options["tolerance"]) == ("auto", 0.3)
    assert len(result["auto"].columns) == 1


def test_a_frame_without_a_target_is_refused():
    with pytest.raises(secim.InputError, match="name the column to predict"):
        secim.run(table())


def test_the_curve_has_the_columns_of_each_size(result):
    assert [point.name for point in result.curve] == [f"auto@{n}" for n in (1, 2, 3, 5, 7)]
    assert result["auto@7"].columns[:2] == result["auto@2"].columns
    assert result["auto@1"].test < result["auto@2"].test - 0.05
    assert result.to_frame(table="curve")["n_columns"].to_list() == [1, 2, 3, 5, 7]


def test_a_point_of_the_curve_scores_as_that_many_columns_chosen_in_each_split():
    class Ranking(secim.Selector):
        name = "ranking"

        def select(self, data):
            order = data.select(secim.Selector.named({"use": "f-test", "k": 6})).columns
            return secim.Selection(order[:1], ranking=order)

    selectors = {"ranking": Ranking(), "three": {"use": "f-test", "k": 3}}
    result = secim.run(spec_of(selectors), mixed_frame(), jobs=1)
    assert result["ranking@3"].splits == result["three"].splits
    assert result["ranking@3"].interval == result["three"].interval


def test_each_column_has_its_score_count_tests_and_near_copies():
    frame, selectors = table(), {"s": {"use": "f-test", "k": 3}}
    result = secim.run(spec_of(selectors, {"ignore": ["id"]}), frame, jobs=1)
    tests = stats.f_oneway(*(part[:, :9].to_numpy() for part in frame.partition_by("y")))
    q_values = stats.false_discovery_control(tests.pvalue)
    rows = {row["column"]: row for row in result.to_frame(table="columns").to_dicts()}
    assert [rows[name]["near_copies"] for name in "abi"] == ["i", None, "a"]
    figures = [rows["b"][key] for key in ("score", "p_value", "q_value", "count")]
    assert figures == pytest.approx(
        [tests.statistic[1], tests.pvalue[1], q_values[1], 3], rel=1e-9, abs=0
    )


def test_near_copies_go_by_levels_and_ignore_one_shared_outlier():
    rng = np.random.default_rng(0)
    levels, (first, second) = rng.integers(4, size=300), rng.normal(size=(2, 300))
    first[0] = second[0] = 1e3
    columns = {
        "town": np.array(list("pqrs"))[levels],
        "code": np.array(list("zxwy"))[levels],
        "other": rng.choice(list("pqrs"), 300),
        "first": first,
        "second": second,
        "flat": np.ones(300),
    }
    assert near_copies(features_of(columns), list(columns)) == {
        "town": ("code",),
        "code": ("town",),
    }


def test_the_verdict_names_a_model_that_would_do_far_better():
    frame = table(400).with_columns(y=pl.col("b") * pl.col("c") > 0)
    verdict = secim.run(
        spec_of(data={"ignore": ["id"]}, checks={"other_models": True}), frame, jobs=1
    ).verdict
    assert verdict.better_model == "boosting"
    assert 'try model = "auto"' in verdict.text


def test_a_search_that_ran_out_of_budget_is_in_the_verdict():
    result = secim.run(spec_of({"s": {"use": "forward", "budget": 3}}), mixed_frame(), jobs=1)
    assert "s ran out of budget" in result.verdict.text


def test_one_command_leaves_its_spec_and_apply_takes_the_recommendation(cli, tmp_path):
    table().write_csv(tmp_path / "t.csv", separator="|")
    done = cli("run", "t.csv", "--target", "y", "--separator", "|", "--json")
    assert tomli.loads((tmp_path / "t.toml").read_text())["data"]["separator"] == "|"
    assert "Reusing" in cli("run", "t.toml", "--no-report").stderr
    kept = json.loads(done.stdout)["results"][1]["columns"]
    cli("apply", "runs/t", "t.csv", "--out", "few.csv")
    assert pl.read_csv(tmp_path / "few.csv").columns == [*kept, "y"]
    cli("apply", "runs/t", "t.csv", "--selector", "auto@5", "--out", "five.csv")
    assert pl.read_csv(tmp_path / "five.csv").width == 6

    (tmp_path / "t.toml").write_text("# mine")
    assert "left as it is" in cli("run", "t.csv", "--target", "y", "--separator", "|").stderr
    assert (tmp_path / "t.toml").read_text() == "# mine"
