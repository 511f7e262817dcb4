"""What all the embedded selectors must do with no options given."""

import numpy as np
import pytest

import secim
from secim_plugins.models import Tree
from tests.plugins.models.trees.tables import TASKS, data_of, signal

MODEL = Tree(max_depth=5, min_leaf=3)
QUICK = {"boruta": {"max_rounds": 20}, "stability": {"halves": 10}}


@pytest.fixture(params=["importance", "rfe", "lasso", "boruta", "stability"])
def selector(request):
    return secim.Selector.named({"use": request.param, **QUICK.get(request.param, {})})


@pytest.mark.parametrize("n_classes", TASKS)
def test_it_finds_the_signal_and_repeats_itself(selector, n_classes):
    data = data_of(*signal(n_classes), n_classes, model=MODEL)
    selection = data.select(selector)
    assert set(selection.columns[:2]) == set(data.names([1, 4]))
    assert len(selection.columns) < 8
    assert selection == data.select(selector)


def test_a_categorical_column_is_kept_whole_and_a_constant_one_is_not(selector):
    X, y = signal(2, n_rows=120)
    colours = np.where(y, "green", np.where(X[:, 0] > 0, "red", "blue"))
    table = {"same": np.ones(120), "noise": X[:, 2], "colour": colours, "word": ["a"] * 120}
    columns = data_of(table, y, 2, model=MODEL).select(selector).columns
    assert columns[0] == "colour"
    assert not {"same", "word"} & set(columns)


@pytest.mark.parametrize("n_classes", [2, 0])
@pytest.mark.parametrize("shape", [(60, 1), (6, 3), (12, 300)], ids=str)
def test_small_and_wide_tables(selector, shape, n_classes):
    X = np.random.default_rng(0).normal(size=shape)
    y = (X[:, 0] > np.median(X[:, 0])) if n_classes else X[:, 0]
    data = data_of(X, y, n_classes, model=Tree())
    selection = data.select(selector)
    assert np.isfinite(selection.scores).all()
    assert shape[0] < 60 or selection.columns == data.columns


@pytest.mark.parametrize("n_classes", [2, 0])
def test_nothing_to_learn(selector, n_classes):
    X, y = signal(n_classes, n_rows=40)
    one_value = data_of(
        X, y, n_classes, model=MODEL, metric=None if n_classes else "neg_mean_squared_error"
    )
    one_value = one_value.take(np.flatnonzero(y == y[0]).repeat(1 if n_classes else 20))
    for data in one_value, data_of(np.ones_like(X), y, n_classes, model=MODEL):
        assert not any(data.select(selector).scores)
