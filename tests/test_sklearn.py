import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import secim
from secim.data.frames import as_frame
from tests.studies import mixed_frame, spec_of

SEEN_GROUPS = []


class Spy(secim.Selector):
    name = "spy"

    def select(self, data):
        SEEN_GROUPS.extend(
            (fold.train.row_info.groups, fold.validation.row_info.groups) for fold in data.folds()
        )
        return secim.Selection(data.columns[:1])


def as_pandas(frame):
    return pd.DataFrame(frame.to_dict(as_series=False)).astype({"colour": "category"})


@estimator_checks.parametrize_with_checks(
    [
        secim.Select(),
        secim.Select("forward", k=1, inner_folds=2),
        secim.Select("f-test", k=2),
        secim.Classifier("f-test", k=5),
        secim.Classifier("mrmr", k=5, model="ridge"),
        secim.Regressor("f-test", k=5),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_its_checks_of_weights_and_sparse_input_are_among_them():
    for estimator in (secim.Select(), secim.Classifier(), secim.Regressor()):
        checks = estimator_checks.estimator_checks_generator(estimator)
        names = {getattr(check, "func", check).__name__ for _, check in checks}
        assert {
            "check_sample_weight_equivalence_on_sparse_data",
            "check_estimator_sparse_tag",
        } <= names


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_its_checks_of_column_names(check):
    check("Select", secim.Select())


@pytest.mark.parametrize("convert", [as_pandas, pl.DataFrame])
def test_a_frame_keeps_its_names_types_and_gaps(convert):
    frame = mixed_frame()
    X = convert(frame.drop("y"))
    select = secim.Select("f-test", k=2).fit(X, frame["y"])
    assert select.get_feature_names_out().tolist() == ["signal", "colour"]
    assert pickle.loads(pickle.dumps(select)).transform(X).equals(X[["signal", "colour"]])


def test_rows_match_by_position_whatever_their_index():
    X = as_pandas(mixed_frame())
    y = X.pop("y").set_axis(X.index[::-1])
    assert secim.Select("f-test", k=1).fit(X, y).selection_.columns == ("signal",)


def test_it_selects_what_a_run_recommends():
    frame, genetic = mixed_frame(), {"use": "genetic"}
    select = secim.Select(genetic, inner_folds=2, seed=3).fit(frame.drop("y"), frame["y"])
    assert (
        select.selection_.columns == secim.run(spec_of({"g": genetic}, seed=3), frame)["g"].columns
    )


def test_a_grid_search_sets_the_selectors_options():
    frame = mixed_frame().select("noise", "signal", "y")
    pipeline = make_pipeline(secim.Select("forward", model="tree"), LogisticRegression())
    grid = {"select__k": [1, 2], "select__model__max_depth": [2]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(
        frame.drop("y"), frame["y"]
    )
    best = search.best_estimator_[0]
    assert best.support_.sum() == search.best_params_["select__k"]
    assert clone(best).get_params()["model"] == {"use": "tree", "max_depth": 2}


@pytest.mark.parametrize("way", ["routing", "prefix", "column"])
def test_groups_reach_the_inner_folds_of_a_grid_search(way):
    SEEN_GROUPS.clear()
    frame, groups = mixed_frame(), np.arange(90) // 3
    X = frame.select("signal", "noise", **({"g": groups} if way == "column" else {}))
    select = secim.Select(Spy(), group="g" if way == "column" else None)
    search = GridSearchCV(make_pipeline(select, LogisticRegression()), {}, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=way == "routing"):
        extra = {"select__groups": groups} if way == "prefix" else {}
        search.fit(X, frame["y"], groups=groups, **extra)
    assert len(SEEN_GROUPS) == 3 * 5
    assert not any(set(train) & set(held) for train, held in SEEN_GROUPS)


def test_a_wrong_option_is_named_at_fit():
    with pytest.raises(secim.InputError, match=r"unknown key 'kk'\. Did you mean 'k'"):
        secim.Select("f-test", kk=1).fit(np.eye(4), [0, 1, 0, 1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "Regresion"}, "task: unknown value 'Regresion'. Did you mean 'regression'"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"metric": 3}, "metric: should be a name"),
        ({"metric": len}, "metric: len cannot score this target"),
        ({"output": "codes"}, "output: unknown value"),
        ({"cv": [([0, 1], [900])]}, "cv: these splits cannot be used"),
        ({"inner_folds": 1}, "inner_folds: should be greater than or equal to 2"),
        ({"inner_folds": 2.5}, "inner_folds: should be a valid integer"),
        ({"seed": -1}, "seed: should be greater"),
        ({"seed": None}, "seed: should be a valid integer"),
        ({"group": ["day"]}, "group: should be a valid string"),
        ({"time": ""}, "time: unknown column ''"),
        ({"positive": 7}, "positive: unknown class '7'"),
        ({"model": LogisticRegression}, "should be a name, or an object"),
        ({"selector": 3}, "selector: should be a name, a dict"),
        ({"kk": 3}, "Did you mean 'k'"),
    ],
)
def test_every_parameter_is_validated(options, message):
    frame = mixed_frame()
    with pytest.raises(secim.InputError, match=message):
        secim.Select(**options).fit(frame.drop("y"), frame["y"])


@pytest.mark.parametrize(("positive", "scored"), [(None, 1), (1, 1), (2, 2)])
def test_the_positive_class_is_scikit_learns_unless_given(positive, scored):
    frame = mixed_frame(classes=3)
    X, y = frame.select("signal").to_numpy(), frame["y"].clip(0, 1).to_numpy() + 1
    model = {"use": "sklearn", "estimator": "LogisticRegression"}
    select = secim.Select("forward", model=model, metric="f1", positive=positive, seed=np.int64(0))
    theirs = cross_val_score(
        LogisticRegression(),
        X,
        y,
        cv=StratifiedKFold(shuffle=True, random_state=0),
        scoring=make_scorer(f1_score, pos_label=scored),
    )
    assert clone(select).fit(X, y).selection_.claimed == pytest.approx(theirs.mean())


@pytest.mark.parametrize("convert", [pl.DataFrame.lazy, pl.DataFrame.to_arrow])
def test_a_lazy_frame_or_an_arrow_table_comes_out_as_it_went_in(convert):
    frame = mixed_frame()
    X, y = convert(frame.drop("y")), convert(frame.select(name="y"))
    select = secim.Select("f-test", k=2).fit(X, y)
    slim = select.transform(X)
    assert type(slim) is type(X)
    assert as_frame(slim).equals(frame.select("signal", "colour"))
    with pytest.raises(ValueError, match="same order"):
        select.transform(convert(frame.drop("y")[:, ::-1]))


@pytest.mark.parametrize("library", [pd, pl])
def test_a_target_may_be_a_frame_whose_column_is_called_name(library):
    frame = mixed_frame()
    y = library.DataFrame({"name": frame["y"].to_list()})
    assert secim.Select("f-test", k=1).fit(frame.drop("y"), y).selection_.columns == ("signal",)
