import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import secim
from secim.testing import training_data
from tests.studies import mixed_frame, spec_of


@pytest.mark.parametrize(
    ("classes", "metric", "estimator"),
    [
        (2, "accuracy", SVC(C=2)),
        (2, "roc_auc", SVC(C=2)),
        (3, "neg_log_loss", LogisticRegression(C=2)),
        (3, "f1_macro", LogisticRegression(C=2)),
        (0, "neg_mean_absolute_error", Ridge(alpha=2)),
    ],
)
def test_scores_equal_cross_validate_with_the_same_pipeline(classes, metric, estimator):
    frame = mixed_frame(classes=classes).drop("day", "flag")
    params = {"alpha" if classes == 0 else "C": 2}
    model = {"use": "sklearn", "estimator": type(estimator).__name__, "params": params}
    spec = spec_of(split={}, metric=metric, model={**model, "scale": True}, seed=4)
    ours = secim.run(spec, frame)["all"].splits

    X = pd.DataFrame(frame.to_dict(as_series=False))
    prepare = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["colour"]),
        remainder=SimpleImputer(strategy="median", add_indicator=True),
    )
    folds = (RepeatedStratifiedKFold if classes else RepeatedKFold)(n_repeats=3, random_state=4)
    pipeline, y = make_pipeline(prepare, StandardScaler(), estimator), X.pop("y")
    theirs = cross_validate(pipeline, X, y, cv=folds, scoring=metric, return_train_score=True)
    assert [split.test for split in ours] == pytest.approx(theirs["test_score"])
    assert [split.train for split in ours] == pytest.approx(theirs["train_score"])


@pytest.mark.parametrize(
    ("theirs", "params"),
    [
        (SelectKBest(k=3), {"k": 3, "score_func": "f_classif"}),
        (
            RFE(LogisticRegression(C=0.1), n_features_to_select=2),
            {
                "estimator": {"estimator": "LogisticRegression", "params": {"C": 0.1}},
                "n_features_to_select": 2,
            },
        ),
    ],
)
def test_a_selector_keeps_what_it_keeps_in_scikit_learn(theirs, params):
    X, y = np.random.default_rng(0).normal(size=(60, 12)), np.arange(60) % 2
    name = f"sklearn.feature_selection.{type(theirs).__name__}"
    ours = secim.Select("sklearn", estimator=name, params=params).fit(X, y)
    assert ours.get_support().tolist() == theirs.fit(X, y).get_support().tolist()


def test_an_estimator_is_seeded_and_its_own_folds_keep_groups():
    frame, groups = mixed_frame(), np.arange(90) // 3
    data = training_data(frame.select("noise", "signal"), frame["y"], groups=groups, seed=5)
    options = {"estimator": "RFECV", "params": {"estimator": "DecisionTreeClassifier", "cv": 3}}
    fitted, _ = secim.Selector.named({"use": "sklearn", **options}).fitted(data)
    assert fitted.estimator.random_state == 5
    assert [set(groups[train]) & set(groups[held]) for train, held in fitted.cv] == [set()] * 3


def test_an_inner_estimators_folds_keep_groups_or_are_refused():
    frame, groups = mixed_frame(classes=0), np.arange(90) // 3
    data = training_data(frame.select("noise", "signal"), frame["y"], groups=groups)
    table = {"use": "sklearn", "params": {"estimator": "LassoCV"}}
    outer = secim.Selector.named({**table, "estimator": "SelectFromModel"})
    folds = outer.fitted(data)[0].estimator_.cv
    assert [set(groups[train]) & set(groups[held]) for train, held in folds] == [set()] * 5
    with pytest.raises(secim.InputError, match="cannot be made to respect group"):
        data.select(secim.Selector.named({**table, "estimator": "RFECV"}))


def test_a_random_score_function_is_seeded():
    X, y = np.random.default_rng(0).integers(2, size=(60, 8)), np.arange(60) % 2
    params = {"k": 2, "score_func": "mutual_info_classif"}
    select = secim.Select("sklearn", estimator="SelectKBest", params=params)
    assert select.fit(X, y).selection_ == select.fit(X, y).selection_


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "os.getcwd"}, "not an estimator class"),
        ({"estimator": "this.Zen"}, "not an estimator class"),
        ({"estimator": "pytest.__main__.X"}, "not an estimator class"),
        ({"estimator": "sklearn.datasets.load_iris"}, "not an estimator class"),
        ({"estimator": "numpy.ndarray"}, "not an estimator class"),
        ({"estimator": "sklearn.preprocessing.StandardScaler"}, "not an estimator class"),
        ({"estimator": "nowhere.Model"}, "cannot import nowhere"),
        ({"estimator": "LogisticRegresion"}, "Did you mean 'LogisticRegression'"),
        ({"estimator": "SVC", "params": {"kernal": "rbf"}}, "Did you mean 'kernel'"),
        ({"estimator": "BaggingClassifier", "params": {"estimator": "os.getcwd"}}, "not an estim"),
        ({"estimator": "BaggingClassifier", "params": {"estimator": SVC()}}, "cannot hold"),
        ({"estimator": "Ridge"}, "Ridge is a regressor"),
        ({"estimator": "KMeans"}, "KMeans is a clusterer"),
        ({"estimator": "IsolationForest"}, "is an outlier detector"),
        ({"estimator": "GaussianMixture"}, "is a density estimator"),
        ({"estimator": "SVC", "params": {"class_weight": {"2": 5}}}, "unknown class '2'"),
        ({"estimator": "GaussianNB", "params": {"priors": [1.0]}}, "1 values for 2 classes"),
    ],
)
def test_what_is_no_suitable_estimator_is_refused(options, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(model={"use": "sklearn", **options}), mixed_frame())
    assert "this" not in sys.modules


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("labels", [(1, 2), (2, 10), ("ill", "well"), (False, True), (-1.0, 1.0)])
@pytest.mark.parametrize(
    ("estimator", "params"),
    [
        ("LogisticRegression", lambda first: {"class_weight": {str(first): 1000}}),
        ("LogisticRegression", lambda first: {"class_weight": {first: 1000}}),
        (
            "BaggingClassifier",
            lambda first: {
                "estimator": {
                    "estimator": "RidgeClassifier",
                    "params": {"class_weight": {first: 99}},
                }
            },
        ),
        ("DummyClassifier", lambda first: {"strategy": "constant", "constant": first}),
        ("GaussianNB", lambda first: {"priors": [0.999, 0.001]}),
    ],
)
def test_parameters_speak_of_the_users_labels(estimator, params, labels, positive):
    """Each setting makes the model predict the first label for every row."""
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=60), "y": labels * 30})
    model = {"use": "sklearn", "estimator": estimator, "params": params(labels[0])}
    spec = spec_of(data={"positive": labels[positive]}, model=model, metric="recall")
    assert secim.run(spec, frame, jobs=1)["all"].test == 1 - positive


def test_the_score_function_suits_the_target():
    X = np.random.default_rng(0).normal(size=(80, 12))
    best = secim.Select("sklearn", estimator="SelectKBest", params={"k": 1})
    assert best.fit(X, X[:, 7] + X[:, 0] / 3).selection_.columns == ("x7",)
    for function, y in [("chi2", X[:, 7]), ("f_regression", np.arange(80) % 3)]:
        with pytest.raises(secim.InputError, match=f"{function} cannot score"):
            best.set_params(params={"score_func": function}).fit(X, y)


@pytest.mark.parametrize(("params", "threads"), [({}, 1), ({"n_jobs": 2}, 2)])
def test_lightgbm_gets_one_thread_unless_told_otherwise(params, threads):
    model = {"use": "sklearn", "estimator": "lightgbm.LGBMClassifier", "params": params}
    assert secim.Model.named(model).built().n_jobs == threads


def test_an_estimators_own_folds_keep_copies_together():
    frame, rows = mixed_frame(), np.arange(270) % 90
    data = training_data(frame.select("noise", "signal")[rows], frame["y"][rows])
    fitted, _ = secim.Model.named({"use": "sklearn", "estimator": "RidgeClassifierCV"}).fitted(data)
    assert [set(rows[train]) & set(rows[held]) for train, held in fitted.cv] == [set()] * 5
