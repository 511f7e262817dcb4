"""New rows mean what the training rows did, however they are typed."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import secim
from tests.studies import mixed_frame, spec_of


def fitted(columns, y):
    return secim.Regressor(None, model={"use": "ridge", "alpha": 0}).fit(pl.DataFrame(columns), y)


@pytest.mark.parametrize("labels", [["yes", "no"], [True, False], [10, 9], [2.0, -1.0], ["+", "-"]])
@pytest.mark.parametrize("flipped", [False, True])
def test_labels_are_the_users_own_and_probabilities_are_in_their_order(labels, flipped, tmp_path):
    frame = mixed_frame().select("signal", "noise", "y")
    y = np.array(labels)[frame["y"]]
    data = {"positive": str(labels[flipped]).lower()}
    secim.run(spec_of(data=data), frame.with_columns(y=y), jobs=1).fit("all").save(tmp_path / "m")
    ours, X = secim.load(tmp_path / "m"), frame.drop("y")
    theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(X, y)
    assert ours.classes_.tolist() == theirs.classes_.tolist()
    assert ours.predict(X).dtype.kind == y.dtype.kind
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    ("levels", "new"),
    [
        (["007", "7A", "12"], [7, None, 12]),
        (["None", "Brick", "Stone"], ["None"]),
        (["NA", "EU", "AS"], ["NA"]),
        (["True", "False", "maybe"], [True, False]),
        (["1.0", "2.5", "x"], ["1", "2.50"]),
    ],
)
def test_a_level_is_known_whatever_type_the_new_rows_give_it(levels, new):
    model = fitted({"code": levels * 4}, [0.0, 1.0, 2.0] * 4)
    known = [place for place, cell in enumerate(new) if cell is not None]
    assert_allclose(model.predict(pl.DataFrame({"code": new}))[known], known, atol=1e-6)


def test_huge_integers_and_dates_keep_their_scale():
    steps = np.arange(20)
    model = fitted({"id": 2**60 + steps}, steps + 0.5)
    assert_allclose(model.predict(pl.DataFrame({"id": [2**60 + 7]})), [7.5])
    model = fitted({"day": np.datetime64("2024-01-01") + steps}, steps + 0.5)
    assert_allclose(model.predict(pd.DataFrame({"day": ["2024-01-08", None]})), [7.5, 10])


def test_an_ordinal_column_keeps_its_order_and_an_empty_one_gets_the_median():
    sizes = pl.Series(["S", "M", "L"] * 4, dtype=pl.Enum(["S", "M", "L"]))
    model = fitted({"size": sizes}, [0.0, 1.0, 2.0] * 4)
    assert_allclose(model.predict({"size": ["L", "S", "XL", None]}), [2, 0, 1, 1], atol=1e-9)
    assert_allclose(fitted({"x": [0.0, 1, 5]}, [0.0, 1, 5]).predict({"x": [None]}), [1])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"Age": [1], "income": [2]}, "lacks 1 of the 2 columns that are needed: 'age'\n.*'Age'"),
        ({"age": ["1", "old"], "income": [2, 3]}, "'age' was numeric .* holds 'old'"),
        ({"age": ["2024-01-01"], "income": [2]}, "'age' was numeric .* is date"),
        ({"age": [np.inf], "income": [2]}, "'age' holds inf"),
    ],
)
def test_rows_that_cannot_be_read_so_are_refused(rows, message):
    with pytest.raises(secim.InputError, match=message):
        fitted({"age": [1, 2, 4], "income": [3, 1, 5]}, [1.5, 2, 3]).predict(rows)


def test_a_run_on_a_matrix_predicts_for_a_matrix():
    frame = mixed_frame()
    X, y = frame.select("noise", "signal", "gappy").to_numpy(), frame["y"].to_numpy()
    model = secim.run(X, target=y, model="lda", jobs=1).fit()
    assert (model.columns_, model.n_features_in_) == (("x1",), 3)
    assert model.score(X, y) > 0.75
