"""Whole runs, through `secim.run`."""

import json
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest
import tomli_w

import secim
from secim.api.registry import installed
from secim.study.plan import make_plan
from tests.studies import mixed_frame, spec_of, timeless


def figures(result):
    saved = timeless(json.loads(result.to_json()))
    return saved | {"results": [row | {"dataset": None} for row in saved["results"]]}


def noise_frame(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return pl.DataFrame(rng.normal(size=(n_rows, n_columns))).with_columns(y=np.arange(n_rows) % 2)


def test_rows_are_keyed_by_table_selector_options_and_model(tmp_path):
    mixed_frame().write_parquet(tmp_path / "loans.parquet")
    selectors = {"top": {"use": "f-test", "grid": {"k": [2]}}}
    spec = spec_of(data={"path": tmp_path / "loans.parquet"}, selectors=selectors, model="lda")
    row = secim.run(spec)["top[k=2]"]
    assert (row.dataset, row.selector, row.options["k"], row.model) == ("loans", "top", 2, "lda")
    assert row.metrics == {"accuracy": tuple(split.test for split in row.splits)}


def test_a_file_a_dict_and_either_kind_of_frame_give_one_result(tmp_path):
    frame = mixed_frame()
    frame.write_parquet(tmp_path / "t.parquet")
    (tmp_path / "s.toml").write_text(tomli_w.dumps(spec_of(data={"path": "t.parquet"})))
    expected = figures(secim.run(tmp_path / "s.toml"))
    assert figures(secim.run(spec_of(), frame)) == expected
    theirs = pd.DataFrame(frame.to_dict(as_series=False), index=np.arange(len(frame))[::-1])
    assert figures(secim.run(spec_of(data={"path": theirs}))) == expected


@pytest.mark.parametrize(
    ("classes", "task", "model", "metric"),
    [
        (2, "binary", "logistic", "accuracy"),
        (3, "multiclass", "logistic", "accuracy"),
        (0, "regression", "ridge", "r2"),
    ],
)
def test_the_defaults_follow_from_the_target(classes, task, model, metric):
    result = secim.run(
        {"data": {"target": "y"}, "selectors": {"f": "forward"}}, mixed_frame(150, 0, classes)
    )
    assert (result.task, result.model, result.metric) == (task, model, metric)
    row = result["f"]
    assert len(row.splits) == 15
    assert row.test == pytest.approx(np.mean([split.test for split in row.splits]))
    assert row.interval[0] < row.test < row.interval[1]
    assert row.gain_interval[0] < row.gain == row.test - result["all"].test < row.gain_interval[1]
    assert row.inflation == row.claimed - row.test
    assert row.frequency["signal"] == 1
    assert row.rows == ((0, 150),)
    assert [len(step.columns) for step in row.optimistic_best_by_size if step.columns][:2] == [1, 2]
    assert result.verdict.beats_baseline


def test_on_noise_the_honest_score_is_chance_and_the_leaky_one_is_not():
    spec = spec_of({"top": {"use": "f-test", "k": 20}}, split={}, checks={"leak": True})
    result = secim.run(spec, noise_frame(100, 5000))
    assert result["top"].test == pytest.approx(0.5, abs=0.1)
    assert result["top"].leak > 0.25
    assert result.verdict.recommended is None
    honest_table = str(result).split("Leak check")[0]
    assert f"{result['top'].leaky_test:.4f}" not in honest_table


def test_permutations_tell_signal_from_noise():
    spec = spec_of(checks={"permutations": 19})
    assert secim.run(spec, mixed_frame())["top"].p_value == 1 / 20
    assert secim.run(spec, noise_frame(60, 30))["top"].p_value > 0.1


@pytest.mark.parametrize("uniform", [True, False])
def test_permutations_respect_groups(uniform):
    groups = np.random.default_rng(0).permutation(90) // 3
    frame = mixed_frame().with_columns(g=groups, **({"y": groups % 2} if uniform else {}))
    plan = make_plan(spec_of(data={"group": "g"}), frame, installed())
    before, after = plan.study.rows.y, plan.permuted(0).study.rows.y
    assert (before != after).any()
    sums = [np.bincount(groups, weights=y).tolist() for y in (before, after)]
    assert sorted(sums[0]) == sorted(sums[1])
    assert sums[0] != sums[1]


def test_selector_order_and_level_names_change_nothing():
    selectors = {"g": {"use": "genetic"}, "c": {"use": "chi2", "k": 2}}
    first = secim.run(spec_of(selectors), mixed_frame())
    renamed = mixed_frame().with_columns(pl.col("colour").replace({"a": "z", "red": "0"}))
    second = secim.run(spec_of(dict(reversed(selectors.items()))), renamed)
    assert all(first[name].splits == second[name].splits for name in ["all", *selectors])


def test_rows_with_no_target_are_left_out_and_counted():
    frame = mixed_frame().with_columns(pl.when(pl.int_range(90) >= 4).then("y").alias("y"))
    result = secim.run(spec_of(), frame)
    assert (result.n_rows, result["top"].rows) == (86, ((4, 90),))
    assert result["top"].splits == secim.run(spec_of(), frame[4:])["top"].splits
    assert "4 of 90 rows have no 'y'" in result.notes[0]


def test_a_level_seen_only_in_test_rows_is_scored():
    parts = np.where(np.arange(90) < 60, "train", "test")
    frame = mixed_frame().with_columns(part=parts, site=parts)
    result = secim.run(spec_of(split={"use": "column", "column": "part"}), frame)
    assert result["all"].test > 0.7


def test_nothing_everything_and_too_much_are_valid_selections():
    cuts = {"none": {"min_score": 1e9}, "every": {"min_score": 0}, "more": {"k": 99}}
    selectors = {name: {"use": "f-test", **cut} for name, cut in cuts.items()}
    result = secim.run(spec_of(selectors), mixed_frame())
    assert (result["none"].columns, result["none"].test) == ((), result.baseline)
    assert set(result["every"].columns) == set(result["more"].columns) == set(result["all"].columns)
    assert "k = 99 is more than the 6 columns" in result["more"].notes[0]


def test_a_loss_picks_what_its_score_picks():
    spec = spec_of({"f": "forward"})
    score, loss = (
        secim.run({**spec, "metric": name}, mixed_frame()) for name in ("accuracy", "zero_one_loss")
    )
    assert [each.columns for each in score["f"].splits] == [e.columns for e in loss["f"].splits]
    assert (loss["f"].test, loss["f"].claimed) == pytest.approx(
        (1 - score["f"].test, 1 - score["f"].claimed)
    )


@pytest.mark.parametrize(
    ("changes", "classes", "message"),
    [
        ({"metric": "roc_auc"}, 3, "metric: roc_auc cannot score three or more classes"),
        ({"metric": "r2"}, 2, "metric: r2 cannot score two classes"),
        ({"metric": "neg_log_loss", "model": "ridge"}, 2, "needs probabilities"),
        ({"model": "naive-bayes"}, 0, "model 'naive-bayes' needs .* not a numeric target"),
        ({"selectors": {"t": {"use": "chain", "steps": ["t-test"]}}}, 3, "selectors.t: .*'t-test'"),
        ({"selectors": {"f": {"use": "fixed", "columns": ["y"]}}}, 2, "unknown column 'y'"),
        ({"data": {"target": "signl"}}, 2, "data.target: .*Did you mean 'signal'"),
        ({"data": {"group": "y"}}, 2, "data.group: 'y' is the target"),
        ({"data": {"time": "day"}, "checks": {"permutations": 5}}, 2, "cannot be shuffled"),
        ({"split": {"folds": 100, "repeats": 101}}, 2, "above the limit"),
        ({"split": {"use": "column", "column": "colour"}}, 2, "split.train: unknown value"),
        ({}, 1, "every row has the same 'y'"),
    ],
)
def test_what_cannot_work_is_refused_before_any_fit(changes, classes, message):
    with pytest.raises(secim.InputError, match=message):
        make_plan(spec_of(**changes), mixed_frame(classes=classes), installed())


@pytest.mark.parametrize(
    ("role", "message"), [("group", "share a group"), ("time", "out of order")]
)
def test_a_split_column_may_not_break_groups_or_time(role, message):
    split = {"use": "column", "column": "flag", "train": True, "test": False}
    frame = mixed_frame().with_columns(role=np.arange(90) // 9)
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(data={role: "role"}, split=split), frame)


def test_the_result_as_a_frame_and_in_a_notebook():
    frame = mixed_frame().rename({"signal": "<script>"})
    result = secim.run(spec_of(), frame)
    for library in ("polars", "pandas"):
        assert list(result.to_frame(library)["test"]) == [row.test for row in result.results]
    html = result._repr_html_()
    assert f"<td>{result['top'].test:.4f}</td>" in html
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


@pytest.mark.parametrize("metric", ["f1", "f1_macro", "precision", "recall", "average_precision"])
def test_blind_guesses_do_not_beat_the_baseline(metric):
    y = np.arange(300) % 5 < 2
    tables = np.random.default_rng(0).normal(size=(4, 300, 20))
    frames = [pl.DataFrame(X).with_columns(y=y) for X in tables]
    frames.append(frames[0].with_columns(signal=pl.col("column_0") + 2 * pl.col("y")))
    verdicts = [secim.run(spec_of(split={}, metric=metric), each).verdict for each in frames]
    assert [verdict.beats_baseline for verdict in verdicts] == [False] * 4 + [True]


@pytest.mark.parametrize("n_years", [3, 6])
def test_a_wrapper_works_when_time_is_a_few_years(n_years):
    frame = mixed_frame().with_columns(year=2020 + np.arange(90) % n_years)
    row = secim.run(spec_of({"f": "forward"}, {"time": "year"}, split={}), frame)["f"]
    assert (row.error, len(row.splits)) == (None, n_years - 2)


def test_a_target_listed_as_categorical_is_classes():
    frame = mixed_frame(classes=12)
    with pytest.raises(secim.InputError, match="could be classes or a quantity"):
        secim.run(spec_of(), frame)
    assert secim.run(spec_of(metric="r2"), frame).task == "regression"
    assert secim.run(spec_of(metric="accuracy"), frame).task == "multiclass"
    assert secim.run(spec_of(data={"categorical": ["y"]}), frame).task == "multiclass"


def test_pandas_bins_periods_and_uuids_are_columns_like_any_other():
    frame = pd.DataFrame(mixed_frame().to_dict(as_series=False))
    frame["signal"] = pd.qcut(frame["signal"], 3)
    frame["month"] = pd.period_range("2020-01", periods=90, freq="M")
    frame["who"] = [uuid.UUID(int=row // 3) for row in range(90)]
    result = secim.run(spec_of(data={"group": "who", "time": "month"}), frame)
    assert "signal" in result["top"].columns
    assert secim.Select(k=2, group="who").fit(frame.drop(columns="y"), frame["y"]).support_[1]
