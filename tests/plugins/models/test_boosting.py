import builtins
import sys

import numpy as np
import pytest

import secim
from secim.testing import training_data
from tests.studies import mixed_frame, spec_of

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(400, 4)), RNG.normal(size=400)


def test_it_learns_from_forty_rows_and_from_a_small_category():
    levels = np.tile(list("abcdefgh"), 5)
    y = np.isin(levels, list("adeh"))
    data = training_data({"level": levels, "noise": NOISE[:40]}, y, model="boosting")
    assert (data.fit().predict(data.X).argmax(axis=1) == y).all()


def test_a_missing_cell_reaches_it_as_missing():
    data = training_data({"x": np.where(NOISE > 0, np.nan, X[:, 0])}, NOISE > 0, model="boosting")
    assert (data.fit().predict(data.X, data.missing).argmax(axis=1) == data.y).all()


def test_a_target_with_a_large_offset_loses_no_precision():
    data = training_data(X, 1e12 + X[:, 0], model="boosting")
    assert np.corrcoef(data.fit().predict(data.X)[:, 0] - 1e12, X[:, 0])[0, 1] > 0.99


def test_shap_values_add_up_to_the_predictions():
    data = training_data(X, 50 * X[:, 0] * X[:, 1] + NOISE, model="boosting")
    fitted = data.fit()
    rest = fitted.predict(data.X) - fitted.shap_values(data.X).sum(axis=2)
    assert rest == pytest.approx(rest[0, 0])


@pytest.mark.parametrize("by", ["shap", "permutation"])
@pytest.mark.parametrize("selector", ["importance", "rfe"])
def test_columns_are_ranked_by_shap_values_or_by_permutation(selector, by):
    y = np.digitize(X[:, 1] * X[:, 3], [-0.3, 0.3])
    model = "boosting" if by == "permutation" else None
    assert secim.Select(selector, k=2, by=by, model=model).fit(X, y).support_.tolist() == [0, 1] * 2


def test_shap_values_of_another_model_are_refused_before_any_fit():
    with pytest.raises(secim.InputError, match="'lda' gives no SHAP values"):
        secim.Select("importance", by="shap", model="lda").fit(X, NOISE > 0)


@pytest.mark.parametrize(
    ("y", "name"),
    [
        (X @ [1, 2, 3, 4] + NOISE, "ridge"),
        (X @ [1, 2, 3, 4] + NOISE > 0, "logistic"),
        (X[:, 0] ** 2 + NOISE / 2, "boosting"),
        (X[:, 0] * X[:, 1] > 0, "boosting"),
    ],
)
def test_auto_chooses_the_kind_that_suits_the_rows(y, name):
    assert training_data(X, y, model="auto").fit().model.name == name


@pytest.mark.parametrize(
    ("error", "platform", "command"),
    [
        (OSError("libomp.dylib: no such file"), "darwin", "brew install libomp"),
        (OSError("libgomp.so.1: no such file"), "linux", "libgomp"),
        (ImportError("No module named 'lightgbm'"), "linux", "pip install lightgbm"),
    ],
)
def test_without_lightgbm_the_error_gives_the_command_and_the_rest_runs(
    error, platform, command, monkeypatch
):
    def failing(name, *others, real=builtins.__import__, **keywords):
        if name == "lightgbm":
            raise error
        return real(name, *others, **keywords)

    monkeypatch.setattr(builtins, "__import__", failing)
    spec = spec_of(checks={"other_models": True})
    assert secim.run(spec, mixed_frame(), jobs=1).verdict.beats_baseline
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(secim.SecimError, match=f"To mend that, run: .*{command}"):
        secim.Select().fit(X, NOISE)
