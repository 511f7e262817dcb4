"""Estimators, scorers, splitters and sparse matrices, where secim takes names and frames."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import secim
from tests.studies import mixed_frame, spec_of

FRAME = mixed_frame(120).to_pandas()
NUMBERS, LABELS = FRAME[["noise", "signal"]], FRAME["y"].map({0: "well", 1: "ill"})
FOLDS = model_selection.StratifiedKFold(4, shuffle=True, random_state=1)
SEEN = []


def run(X=NUMBERS, y=LABELS, model=None, cv=FOLDS, **arguments):
    model = LogisticRegression() if model is None else model
    return secim.run(spec_of(), X.assign(y=y), model=model, cv=cv, jobs=1, **arguments)


def missed(y_true, y_pred):
    return np.mean((y_true == "ill") & (y_pred != "ill"))


def confidence(estimator, X, y):
    return estimator.predict_proba(X)[np.arange(len(y)), estimator.classes_.searchsorted(y)].mean()


@pytest.mark.parametrize(
    ("metric", "scorer", "name", "greater_is_better"),
    [
        (metrics.get_scorer("roc_auc"), None, "roc_auc_score", True),
        (metrics.get_scorer("neg_log_loss"), None, "neg_log_loss", True),
        (
            metrics.make_scorer(metrics.fbeta_score, beta=0.5, pos_label="ill"),
            None,
            "fbeta_score",
            True,
        ),
        (confidence, None, "confidence", True),
        (missed, metrics.make_scorer(missed), "missed", False),
        (metrics.roc_auc_score, "roc_auc", "roc_auc_score", True),
        (
            metrics.log_loss,
            metrics.make_scorer(metrics.log_loss, response_method="predict_proba"),
            "log_loss",
            False,
        ),
    ],
)
@pytest.mark.parametrize("positive", ["ill", "well"])
def test_a_scorer_or_a_function_scores_as_in_cross_validate(
    metric, scorer, name, greater_is_better, positive
):
    spec = spec_of(
        data={"positive": positive}, model=LogisticRegression(tol=1e-9), metric=metric, split=FOLDS
    )
    result = secim.run(spec, NUMBERS.assign(y=LABELS), jobs=1)
    due = model_selection.cross_val_score(
        LogisticRegression(tol=1e-9), NUMBERS, LABELS, cv=FOLDS, scoring=scorer or metric
    )
    assert [split.test for split in result["all"].splits] == pytest.approx(due, abs=1e-6)
    assert (result.metric, result.greater_is_better) == (name, greater_is_better)
    assert result["all"].interval[0] < result["all"].test < result["all"].interval[1]
    assert result.verdict.beats_baseline


@pytest.mark.parametrize(
    "cv",
    [
        model_selection.TimeSeriesSplit(3),
        model_selection.ShuffleSplit(3, random_state=0),
        model_selection.PredefinedSplit(np.arange(120) % 4 - 1),
        model_selection.GroupKFold(3),
        model_selection.LeaveOneOut(),
        [(np.arange(80), np.arange(80, 120))],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_given_splits_are_the_splits(cv):
    y, groups = NUMBERS["signal"] + FRAME["y"], None
    if isinstance(cv, model_selection.GroupKFold):
        groups = np.arange(120) // 4
    result = run(y=y, model=Ridge(), cv=cv, metric="neg_mean_absolute_error", groups=groups)
    due = model_selection.cross_val_score(
        Ridge(), NUMBERS, y, groups=groups, cv=cv, scoring="neg_mean_absolute_error"
    )
    assert result["all"].test == pytest.approx(due.mean())


def test_positions_count_rows_that_are_left_out():
    y = LABELS.mask(np.arange(120) < 20)
    result = run(y=y, cv=iter([(np.arange(80), np.arange(80, 120))]))
    model = LogisticRegression().fit(NUMBERS[20:80], LABELS[20:80])
    assert result["all"].test == pytest.approx(model.score(NUMBERS[80:], LABELS[80:]))


def test_given_splits_may_not_part_a_group():
    with pytest.raises(secim.InputError, match="share a group"):
        run(cv=[(np.arange(0, 120, 2), np.arange(1, 120, 2))], groups=np.arange(120) // 4)


def test_a_wrapper_claims_what_cross_val_score_gives():
    scorer, model = metrics.make_scorer(missed, greater_is_better=False), LogisticRegression()
    select = secim.Select("forward", k=1, model=model, metric=scorer, cv=FOLDS).fit(NUMBERS, LABELS)
    due = model_selection.cross_val_score(
        model, NUMBERS[["signal"]], LABELS, cv=FOLDS, scoring=scorer
    )
    assert select.selection_.claimed == pytest.approx(due.mean())
    assert clone(select).set_params(model__C=3).get_params()["model__C"] == 3
    assert not hasattr(model, "coef_")


def spy(frame):
    SEEN.append(frame)
    return frame.select_dtypes("number").fillna(0)


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_a_pipeline_sees_the_users_frame(dtype):
    X, pipeline = (
        FRAME.drop(columns="y"),
        make_pipeline(FunctionTransformer(spy), LogisticRegression()),
    )
    X = X.astype({"colour": dtype, "day": "datetime64[us]"})
    SEEN.clear()
    secim.Classifier(None, model=pipeline).fit(X, LABELS)
    pd.testing.assert_frame_equal(SEEN[0], X, check_categorical=False)


def test_a_pipeline_may_name_columns_that_a_selection_drops():
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["colour"]),
        (SimpleImputer(), ["noise", "signal", "gappy"]),
    )
    X, pipeline = (
        FRAME[["noise", "signal", "colour", "gappy"]],
        make_pipeline(columns, LogisticRegression()),
    )
    spec = spec_of({"it": {"use": "forward", "k": 2}}, metric="neg_log_loss")
    result = secim.run(spec, X.assign(y=LABELS), model=pipeline, cv=FOLDS, jobs=2)
    due = model_selection.cross_val_score(pipeline, X, LABELS, cv=FOLDS, scoring="neg_log_loss")
    assert result["all"].test == pytest.approx(due.mean(), rel=1e-3)
    assert set(result["it"].columns) == {"signal", "colour"}


def test_work_with_objects_is_never_reused_and_the_saved_spec_says_why(tmp_path):
    scores = [
        run(model=LogisticRegression(C=C), metric=metrics.log_loss, out=tmp_path)["all"].test
        for C in (1, 1e-4)
    ]
    assert scores[0] < scores[1]
    with pytest.raises(secim.InputError, match="this was a Python object"):
        secim.run(tmp_path / "spec.toml", NUMBERS.assign(y=LABELS))


def test_a_selector_of_scikit_learn_is_a_selector():
    assert secim.Select(SelectKBest(k=1)).fit(NUMBERS, LABELS).selection_.columns == ("signal",)


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_input_gives_the_dense_result(container):
    X = NUMBERS.to_numpy().clip(0)
    slim = secim.Select("f-test", k=1).fit_transform(container(X), LABELS)
    assert sparse.issparse(slim)
    assert np.array_equal(slim.toarray(), X[:, 1:])
    dense, held = (
        secim.run(each, target=LABELS, model="lda", jobs=1) for each in (X, container(X))
    )
    assert dense["auto"].splits == held["auto"].splits
    assert np.array_equal(dense.fit().predict(X), held.fit().predict(container(X)))


def test_a_sparse_matrix_past_the_limit_is_refused_at_once():
    with pytest.raises(secim.InputError, match="cells, and the limit is"):
        secim.Select().fit(sparse.csr_array((10**5, 10**5)), np.arange(10**5) % 2)


@pytest.mark.parametrize(
    ("X", "output"),
    [
        (FRAME.drop(columns=["y", "day"]), "categories"),
        (FRAME.drop(columns=["y", "day"]).astype({"colour": object}), "categories"),
        (FRAME.drop(columns="y"), "numbers"),
        (mixed_frame(120).drop("y"), "numbers"),
    ],
)
def test_lightgbm_can_follow_select(X, output):
    pipeline = make_pipeline(secim.Select("f-test", k=9, output=output), LGBMClassifier(verbose=-1))
    probabilities = pipeline.fit(X, LABELS).predict_proba(X)
    assert metrics.roc_auc_score(LABELS, probabilities[:, 1]) > 0.95
    assert np.array_equal(pipeline.predict_proba(X[7:9]), probabilities[7:9])


def test_text_keeps_its_values_and_on_request_its_type():
    X, new = FRAME[["colour", "noise"]], pd.DataFrame({"colour": ["new", "red"], "noise": 0.0})
    select = secim.Select("f-test", k=1).fit(X, LABELS)
    assert select.transform(new)["colour"].tolist() == ["new", "red"]
    assert select.set_params(output="unchanged").transform(X).equals(X[["colour"]])
    assert select.fit(pl.from_pandas(X), LABELS).transform(pl.from_pandas(X)).dtypes == [pl.String]


@pytest.mark.parametrize("classes", [0, 2])
def test_the_model_of_a_run_passes_scikit_learns_checks(classes):
    spec = spec_of({"top": {"use": "f-test", "k": 5}}, metric="roc_auc" if classes else "r2")
    check_estimator(secim.run(spec, mixed_frame(classes=classes), jobs=1).fit("top"))


def test_class_weights_in_a_grid_name_the_users_labels():
    y = LABELS.map({"ill": 1, "well": 2})
    grid = model_selection.GridSearchCV(LogisticRegression(), {"class_weight": [{1: 30}]}, cv=2)
    model = secim.Classifier(None, model=grid).fit(NUMBERS, y)
    assert (model.predict(NUMBERS) == clone(grid).fit(NUMBERS, y).predict(NUMBERS)).all()
    assert model.model_name_ == "GridSearchCV"


@pytest.mark.parametrize("labels", [(" <=50K", " >50K"), ("007", "010"), ("false", "true")])
def test_text_labels_come_back_as_they_came(labels):
    y = np.array(labels)[FRAME["y"]]
    for model in (secim.Classifier("f-test", k=1).fit(NUMBERS, y), run(y=y).fit("top")):
        assert model.classes_.tolist() == list(labels)
        assert model.score(NUMBERS, y) > 0.7


def test_columns_that_are_named_by_numbers_are_found_by_name():
    X = NUMBERS.set_axis([2010, 2011], axis=1)
    model = secim.Classifier("f-test", k=1).fit(X, LABELS)
    assert (model.predict(X[[2011, 2010]]) == model.predict(X)).all()
    assert list(secim.Select("f-test", k=1).fit(X, LABELS).transform(X[[2011, 2010]])) == [2011]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([0], "Name them"),
        (slice(1), "Name them"),
        ([True, False], "Name them"),
        (["nose"], "noise"),
    ],
)
def test_a_column_transformer_must_name_known_columns(columns, message):
    model = make_pipeline(make_column_transformer(("passthrough", columns)), LogisticRegression())
    with pytest.raises(secim.InputError, match=message):
        run(model=model)


def test_a_supervised_step_may_not_ignore_weights():
    model = make_pipeline(SelectKBest(k=1), LogisticRegression())
    with pytest.raises(secim.InputError, match="'Pipeline' cannot use weights"):
        run(model=model, sample_weight=np.arange(1, 121))


def test_numbers_in_text_come_out_as_numbers():
    X = NUMBERS.assign(signal=NUMBERS["signal"].astype(str).mask(NUMBERS["noise"] > 1, "?"))
    slim = secim.Select("f-test", k=1).fit_transform(X, LABELS)
    np.testing.assert_allclose(slim["signal"], NUMBERS["signal"].mask(NUMBERS["noise"] > 1))


@pytest.mark.parametrize("cv", [3, model_selection.TimeSeriesSplit(3)])
def test_cv_leaves_the_gap_in_time(cv):
    spec = spec_of(data={"time": "t"}, split={"gap": 10})
    result = secim.run(spec, NUMBERS.assign(y=LABELS, t=range(120)), cv=cv, jobs=1)
    assert "3 splits of 51 training" in result.design


def test_given_folds_reach_an_estimator_and_can_be_nested():
    from sklearn.feature_selection import RFECV

    def seen_sizes(y_true, y_pred):
        SEEN.append(len(y_true))
        return 0.0

    SEEN.clear()
    folds = model_selection.TimeSeriesSplit(3)
    rfe = RFECV(LogisticRegression(), scoring=metrics.make_scorer(seen_sizes))
    secim.Select(rfe, cv=folds).fit(NUMBERS, LABELS)
    assert set(SEEN) == {30}
    nested = secim.Select("best-of", selectors=[{"use": "forward", "k": 1}], cv=folds)
    assert nested.fit(NUMBERS, LABELS).selection_.columns == ("signal",)


def test_a_saved_run_with_given_folds_can_be_fitted(tmp_path):
    fresh = run(model="logistic", out=tmp_path / "run", report=False).fit("top")
    loaded = secim.Result.load(tmp_path / "run").fit("top", data=NUMBERS.assign(y=LABELS))
    np.testing.assert_array_equal(loaded.predict_proba(NUMBERS), fresh.predict_proba(NUMBERS))


def test_a_clone_of_a_runs_model_has_the_same_candidates():
    X = NUMBERS.assign(w=1 + FRAME["y"], leak=FRAME["y"])
    spec = spec_of(data={"weight": "w", "ignore": ["leak"]})
    model = secim.run(spec, X.assign(y=LABELS), jobs=1).fit("top")
    assert set(clone(model).fit(X, LABELS).columns_) == {"signal", "noise"}


@pytest.mark.parametrize("name", ["best-of", "chain"])
def test_a_budget_reaches_the_selectors_inside(name):
    X = NUMBERS.assign(proxy=NUMBERS["signal"] + np.random.default_rng(0).normal(size=120))
    dear = {"use": "fixed", "columns": ["noise", "signal"]}
    options = {
        "best-of": {"selectors": [dear, {"use": "fixed", "columns": ["proxy"]}]},
        "chain": {"steps": [{"use": "forward", "k": 1}]},
    }
    select = secim.Select(name, costs={"signal": 5}, max_cost=1, **options[name])
    assert select.fit(X, LABELS).selection_.columns == ("proxy",)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: secim.Select(group="noise").fit(NUMBERS, LABELS, groups=LABELS), "not as both"),
        (lambda: run().fit("top").predict({"signal": 1.0, "noise": 0.0}), "in a list"),
        (
            lambda: secim.Select(
                {"use": "forward", "k": 1, "keep": ["noise"]}, keep=["signal"]
            ).fit(NUMBERS, LABELS),
            "may choose 1",
        ),
    ],
)
def test_arguments_that_clash_are_refused(call, message):
    with pytest.raises(secim.InputError, match=message):
        call()


def test_a_function_of_unclear_form_is_told_what_it_gets():
    notes = run(metric=lambda y, p: np.mean(y == p)).notes
    assert any("gets predicted labels" in each for each in notes)
