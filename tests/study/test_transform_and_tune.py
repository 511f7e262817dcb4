"""The transform of the target, and tuning, beside scikit-learn's."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import secim
from secim.testing import check_model
from tests.studies import mixed_frame, spec_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 12))
PRICES = np.exp(10 + X[:, 0] + 0.3 * RNG.normal(size=120))
FRAME = pl.DataFrame(X).with_columns(y=PRICES)
FOLDS = KFold(4, shuffle=True, random_state=0)
RIDGE = make_pipeline(StandardScaler(), Ridge())


@pytest.mark.parametrize(
    ("name", "there", "back"), [("log", np.log, np.exp), ("log1p", np.log1p, np.expm1)]
)
def test_scores_claims_and_predictions_stay_in_the_targets_units(name, there, back):
    spec = spec_of(
        {"it": {"use": "forward", "k": 1}}, {"transform": name}, metric="mean_absolute_error"
    )
    result = secim.run(spec, FRAME, cv=FOLDS, jobs=1)
    theirs = TransformedTargetRegressor(RIDGE, func=there, inverse_func=back)
    errors = -cross_val_score(theirs, X, PRICES, cv=FOLDS, scoring="neg_mean_absolute_error")
    assert result["all"].test == pytest.approx(errors.mean())
    assert result["it"].claimed == pytest.approx(result["it"].test, rel=0.2)
    assert_allclose(result.fit("all").predict(FRAME), theirs.fit(X, PRICES).predict(X))


@pytest.mark.parametrize(
    ("y", "message"),
    [(np.arange(120), 'holds 0. With zeros, use "log1p"'), (["a", "b"] * 60, "holds 'a'")],
)
def test_a_target_with_no_logarithm_is_refused(y, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(data={"transform": "log"}), FRAME.with_columns(y=pl.Series(y)))


@pytest.mark.parametrize(
    "model",
    [
        {"use": "ridge", "tune": {"alpha": [0.1, 30, 3000]}},
        {
            "use": "sklearn",
            "estimator": "Ridge",
            "scale": True,
            "tune": {"params": {"alpha": [0.1, 30, 3000]}},
        },
        {
            "use": "sklearn",
            "estimator": RIDGE,
            "tune": {"params": {"ridge__alpha": [0.1, 30, 3000]}},
        },
    ],
)
def test_tuning_chooses_as_a_grid_search_does(model):
    ours = secim.Regressor(None, model=model, cv=FOLDS).fit(X, PRICES)
    theirs = GridSearchCV(RIDGE, {"ridge__alpha": [0.1, 30, 3000]}, cv=FOLDS).fit(X, PRICES)
    assert ours.model_name_.endswith(f"alpha={theirs.best_params_['ridge__alpha']}]")
    assert_allclose(ours.predict(X), theirs.predict(X))


def test_each_split_records_its_choice_and_the_saved_spec_runs_again(tmp_path):
    mixed_frame().write_parquet(tmp_path / "t.parquet")
    spec = spec_of(
        data={"path": tmp_path / "t.parquet"}, model={"use": "knn", "tune": {"k": [1, 15]}}
    )
    result = secim.run(spec, out=tmp_path / "run", report=False, jobs=1)
    assert {split.model for split in result["top"].splits} <= {"knn[k=1]", "knn[k=15]"}
    assert secim.run(tmp_path / "run/spec.toml", jobs=1)["top"].splits == result["top"].splits


def test_a_tuned_model_keeps_the_contract():
    check_model({"use": "ridge", "tune": {"alpha": [1, 100]}})


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ({"c": [1]}, "model.tune.c: unknown key 'c'. Did you mean 'C'"),
        ({"C": [1, -1]}, "model.tune.C: should be greater than 0"),
        ({"C": 1}, "model.tune.C: give options lists of values"),
    ],
)
def test_a_slip_in_tune_is_found_before_any_fit(tune, message):
    with pytest.raises(secim.InputError, match=message):
        secim.run(spec_of(model={"use": "logistic", "tune": tune}), mixed_frame())
