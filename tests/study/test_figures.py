"""The figures of a result mean what the manual says."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

import secim
from secim.testing import training_data
from tests.studies import METRICS, MODELS, SELECTORS, mixed_frame, quick, spec_of


def linear_frame(n_rows=200, n_columns=8, noise=1.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_columns))
    return pl.DataFrame(X).with_columns(y=X[:, :3] @ [3, 2, 1] + rng.normal(0, noise, n_rows))


def as_model(estimator):
    return {"use": "sklearn", "estimator": type(estimator).__name__}


def test_a_row_of_a_large_group_counts_as_much_as_one_of_a_small_group():
    frame, groups = linear_frame(), np.searchsorted([4, 10, 40], np.arange(200))
    X, y = frame.drop("y").to_numpy(), frame["y"].to_numpy() + 5 * (groups == 0)
    predicted = cross_val_predict(Ridge(), X, y, groups=groups, cv=LeaveOneGroupOut())
    expected = pytest.approx(np.abs(predicted - y).mean())
    tables = {"model": as_model(Ridge()), "metric": "mean_absolute_error"}
    spec = spec_of(data={"group": "g"}, split={"folds": 4}, **tables)
    assert secim.run(spec, frame.with_columns(y=y, g=groups))["all"].test == expected
    scorer = training_data(X, y, groups=groups, inner_folds=4, **tables).scorer()
    assert -scorer.score([range(8)])[0] == expected


@pytest.mark.parametrize(
    ("metric", "score", "baseline"),
    [
        ("accuracy", lambda y, p: metrics.accuracy_score(y, p > 0.5), 0.5),
        ("f1_macro", lambda y, p: metrics.f1_score(y, p > 0.5, average="macro"), 1 / 3),
        ("roc_auc", metrics.roc_auc_score, 0.5),
        ("r2", metrics.r2_score, 0),
        ("root_mean_squared_error", metrics.root_mean_squared_error, None),
    ],
)
def test_leave_one_out_scores_all_predictions_together(metric, score, baseline, tmp_path):
    frame = linear_frame(30, 4)
    X, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
    if METRICS[metric].needs == "values":
        estimator, predicted = Ridge(), cross_val_predict(Ridge(), X, y, cv=LeaveOneOut())
    else:
        estimator, y = LogisticRegression(), y > np.median(y)
        predicted = cross_val_predict(estimator, X, y, cv=LeaveOneOut(), method="predict_proba")
        predicted = predicted[:, 1]
    tables = {"model": as_model(estimator), "metric": metric}
    spec = spec_of(split={"folds": 30}, checks={"leak": True}, **tables)
    result = secim.run(spec, frame.with_columns(y=y), out=tmp_path, report=metric == "r2", jobs=1)
    everything = secim.Result.load(tmp_path)["all"]
    assert everything.test == pytest.approx(score(y, predicted))
    assert everything.interval[0] < everything.test < everything.interval[1]
    assert result.baseline == pytest.approx(y.std() if baseline is None else baseline)
    assert [split.test for split in everything.splits] == [None] * 30
    assert not result.notes
    data = training_data(X, y, inner_folds=30, **tables)
    assert data.metric.sign * data.scorer().score([range(4)])[0] == pytest.approx(everything.test)


def test_groups_of_one_class_each_can_be_left_out_in_turn():
    groups = np.arange(80) // 8
    frame = mixed_frame(80).with_columns(
        y=groups % 2, g=groups, signal=pl.col("noise") + groups % 2
    )
    spec = spec_of(data={"group": "g"}, split={"folds": 10}, metric="roc_auc")
    result = secim.run(spec, frame, jobs=1)
    assert result.design.endswith("8 test rows, grouped by 'g', scored together")
    assert (result.baseline, result["all"].test > 0.9) == (0.5, True)


@pytest.mark.parametrize("metric", ["mean_squared_error", "neg_mean_absolute_error", "r2"])
def test_the_default_tolerance_has_no_unit(metric):
    frame = linear_frame(3000)
    spec = spec_of({"f": {"use": "f-test", "grid": {"k": [1, 2, 3, 6]}}}, metric=metric)
    for unit in (1e-6, 1, 1e6):
        verdict = secim.run(spec, frame.with_columns(pl.col("y") * unit), jobs=1).verdict
        assert verdict.recommended == "f[k=3]"


def test_a_tolerance_that_is_set_is_in_the_metrics_units():
    spec = spec_of({"f": {"use": "f-test", "grid": {"k": [1, 2, 3]}}}, metric="mean_squared_error")
    assert secim.run({**spec, "tolerance": 2}, linear_frame(3000)).verdict.recommended == "f[k=2]"


@pytest.mark.parametrize("name", SELECTORS)
def test_no_selection_depends_on_the_unit_of_the_target(name):
    frame, selector = mixed_frame(classes=0), secim.Selector.named(quick(name))
    if secim.Task.REGRESSION not in selector.tasks:
        return
    X, y = frame.drop("y"), frame["y"]
    chosen = [
        training_data(X, y * unit, metric="mean_squared_error").select(selector).columns
        for unit in (1, 2**-30, 2**30)
    ]
    assert chosen[0] == chosen[1] == chosen[2]


@pytest.mark.parametrize("name", [name for name in MODELS if name != "sklearn"])
def test_no_model_depends_on_the_unit_of_the_target(name):
    if secim.Task.REGRESSION in secim.Model.named(name).tasks:
        frames = [linear_frame().with_columns(pl.col("y") * unit) for unit in (1, 2**-30, 2**30)]
        scores = [secim.run(spec_of(model=name), frame, jobs=1)["all"].test for frame in frames]
        assert scores == pytest.approx([scores[0]] * 3)


@pytest.mark.parametrize(
    "selector",
    [
        {"use": "backward", "k": 2, "model": "knn"},
        {"use": "rfe", "model": "knn"},
        {"use": "chain", "steps": [{"use": "exhaustive", "model": "knn"}]},
    ],
)
def test_inflation_compares_a_model_with_itself(selector):
    frame = linear_frame(400, 3).with_columns(y=pl.col("column_0") * pl.col("column_1") > 0)
    row = secim.run(spec_of({"it": selector}), frame, jobs=1)["it"]
    with_knn = secim.run(spec_of({"it": selector}, model="knn"), frame, jobs=1)["it"]
    assert row.test < 0.7 < with_knn.test
    assert (row.inflation, row.test_of_claim) == pytest.approx((with_knn.inflation, with_knn.test))
    assert "its own model (knn)" in " ".join(row.notes)


@pytest.mark.parametrize(
    "names", [("recall_macro", "balanced_accuracy"), ("f1_micro", "recall_weighted", "accuracy")]
)
def test_one_metric_under_several_names_has_one_rule(names):
    keys = ("needs", "bounds", "averages_over", "rewards_guessing", "of")
    traits = [[getattr(type(METRICS[name]), key) for key in keys] for name in names]
    assert all(each == traits[0] for each in traits)


@pytest.mark.parametrize("metric", [each for each in METRICS.values() if each.needs == "labels"])
def test_a_metric_rewards_guessing_if_guesses_beat_the_majority_class(metric):
    y = (np.arange(20_000) % 5 > 2).astype(np.int64)
    guesses = np.eye(2)[np.random.default_rng(0).integers(2, size=len(y))]
    gain = metric.score(y, guesses) - metric.score(y, np.eye(2)[0 * y])
    assert metric.rewards_guessing == (metric.sign * gain > 0.02)


@pytest.mark.parametrize("split", [{"folds": 3}, {"use": "holdout", "test": 0.9}, {"folds": 60}])
def test_one_huge_cell_is_scored_and_named(split, tmp_path):
    frame = linear_frame(60, 3)
    frame[7, "column_1"] = 1e308
    result = secim.run(spec_of(split=split), frame, out=tmp_path, jobs=1)
    assert result["all"].test < -1e6
    assert "'column_1': a cell is over" in result.notes[0]
    frame[7, "y"] = 1e308
    with pytest.raises(secim.InputError, match=r"'y' holds 1e\+308"):
        secim.run(spec_of(split=split), frame)


@pytest.mark.parametrize(("folds", "data"), [(20, {"group": "g"}), (25, {"ignore": ["g"]})])
def test_r2_is_not_taken_on_a_few_alike_rows(folds, data):
    frame = linear_frame(60, 3).sort("y").with_columns(g=np.arange(60) // 3)
    spec = spec_of({"it": "forward"}, data, split={"folds": folds, "inner_folds": folds})
    result = secim.run(spec, frame, jobs=1)
    assert result.baseline == pytest.approx(0)
    assert 0.85 < result["it"].test < 1
    assert abs(result["it"].inflation) < 0.02


def test_the_default_tolerance_of_a_relative_error_is_a_share_of_the_baselines():
    spec = spec_of({"f": {"use": "f-test", "grid": {"k": [1, 3]}}})
    frame = linear_frame(3000).with_columns(pl.col("y") + 500)
    verdict = secim.run({**spec, "metric": "mean_absolute_percentage_error"}, frame).verdict
    assert verdict.recommended == "f[k=3]"


def test_a_row_says_which_selector_and_options_it_comes_from(tmp_path):
    spec = spec_of({"f": {"use": "f-test", "grid": {"k": [1, 3]}}})
    secim.run(spec, linear_frame(), out=tmp_path)
    keys = [
        (row.selector, row.options.get("use"), row.options.get("k"))
        for row in secim.Result.load(tmp_path).results
    ]
    assert keys == [("all", None, None), ("f", "f-test", 1), ("f", "f-test", 3)]
