"""Being missing counts as information, for every selector and model."""

import numpy as np
import polars as pl
import pytest
from lightgbm import LGBMClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

import secim
from secim.testing import training_data
from tests.studies import MODELS, SELECTORS, quick, spec_of

# These do not look at the target.
BLIND = ("fixed", "sklearn", "variance")


def frame(n_rows=300, mean=0.1):
    """Only whether `record` is missing tells the class. Its median is its commonest value."""
    rng = np.random.default_rng(0)
    y = rng.random(n_rows) < 0.5
    missing = rng.random(n_rows) < np.where(y, 0.9, 0.1)
    record = np.where(missing, np.nan, rng.poisson(mean, n_rows))
    weak, noise = rng.normal(size=(2, n_rows))
    return pl.DataFrame({"noise": noise, "weak": weak + 0.4 * y, "record": record, "y": y})


@pytest.mark.parametrize("name", [name for name in SELECTORS if name not in BLIND])
def test_a_selector_finds_a_column_by_where_it_is_missing(name):
    table, selector = frame(), secim.Selector.named(quick(name))
    chosen = training_data(table.drop("y"), table["y"]).select(selector)
    assert "record" in chosen.columns
    assert chosen.scores is None or chosen.columns[0] == "record"


@pytest.mark.parametrize("name", ["f-test", "mrmr", "jmi", "gini-gain"])
def test_an_indicator_takes_none_of_a_filters_places(name):
    table = frame().with_columns(pl.col("record") + 3 * pl.col("y"))
    chosen = secim.Select(name, k=2).fit(table.drop("y"), table["y"]).selection_
    assert chosen.columns == ("record", "weak")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_learns_from_where_a_column_is_missing(name):
    model = {"use": name, **({"estimator": "SVC"} if name == "sklearn" else {})}
    row = secim.run(
        spec_of({"it": {"use": "forward", "k": 1}}, model=model), frame(mean=3), jobs=1
    )["it"]
    assert row.columns == ("record",)
    assert min(row.test, row.train, row.claimed) > 0.8


def test_permutation_importance_shuffles_the_missing_cells_with_the_values():
    select = secim.Select("importance", by="permutation", k=1)
    assert select.fit(frame().drop("y"), frame()["y"]).selection_.columns == ("record",)


def test_a_model_that_handles_missing_values_scores_as_it_does_alone():
    table, params = frame(), {"n_estimators": 10, "verbose": -1}
    model = {"use": "sklearn", "estimator": "lightgbm.LGBMClassifier", "params": params}
    ours = secim.run(spec_of(model=model, metric="roc_auc"), table, jobs=1)["all"].test
    X, folds = table.drop("y").to_numpy(), StratifiedKFold(3, shuffle=True, random_state=0)
    alone = LGBMClassifier(n_jobs=1, **params)
    assert ours == pytest.approx(
        cross_val_score(alone, X, table["y"], cv=folds, scoring="roc_auc").mean()
    )


def test_the_run_counts_missing_cells_and_names_empty_columns():
    table = frame().with_columns(nothing=pl.lit(None, pl.Float64))
    counted, empty = secim.run(spec_of(), table, jobs=1).notes
    assert counted.startswith(f"{300 + table['record'].is_nan().sum()} of 1,200 cells are missing")
    assert empty.startswith("column 'nothing': empty in every row")


def test_a_gap_that_only_new_rows_have_is_filled_for_boosting_too():
    """LightGBM would take it for 0."""
    income = np.arange(100.0, 200.0)
    model = secim.Regressor(None, model="boosting").fit(income[:, None], income)
    gap, median, zero = model.predict(np.array([[np.nan], [149.5], [0]]))
    assert gap == median != zero
