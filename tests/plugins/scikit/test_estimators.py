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
        remainder=SimpleImputer(strategy="median"),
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
    fitted, _ = secim.Selector.named({"use": "sklearn", **options}).fitted(data, data.y)
    assert fitted.estimator.random_state == 5
    assert [set(groups[train]) & set(groups[held]) for train, held in fitted.cv] == [set()] * 3


def test_an_inner_estimators_folds_keep_groups_or_are_refused():
    frame, groups = mixed_frame(classes=0), np.arange(90) // 3
    data = training_data(frame.select("noise", "signal"), frame["y"], groups=groups)
    table = {"use": "sklearn", "params": {"estimator": "LassoCV"}}
    outer = secim.Selector.named({**table, "estimator": "SelectFromModel"})
    folds = outer.fitted(data, data.y)[0].estimator_.cv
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
    ],
)
def test_what_is_no_suitable_estimator_is_refused(options, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(model={"use": "sklearn", **options}), mixed_frame())
    assert "this" not in sys.modules
