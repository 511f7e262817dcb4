"""Forward and backward selection, against the lesson, scikit-learn and mlxtend."""

from dataclasses import replace
from operator import attrgetter

import numpy as np
import polars as pl
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from sklearn.datasets import make_regression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import secim
from secim.notes import collecting_notes
from secim.testing import training_data

FOLDS = KFold(3, shuffle=True, random_state=0)


def select(data, use, **options):
    return data.select(secim.Selector.named({"use": use, **options}))


def entangled(seed):
    """Correlated columns, on which greedy steps go astray and floating takes some back."""
    X, y = make_regression(60, 9, n_informative=6, effective_rank=3, noise=1, random_state=seed)
    model = {"use": "ridge", "alpha": 1e-4, "scale": False}
    return X, y, training_data(X, y, model=model, inner_folds=3)


def test_the_lesson_claims_its_figure(root):
    table = pl.read_csv(root / "specs/data/ders.csv")
    model = {"use": "tree", "max_depth": 6, "min_leaf": 2, "cuts": 10}
    rows = training_data(table.drop("no", "kume", "supheli"), table["supheli"], model=model)
    train, validation = (
        rows.take(np.flatnonzero(table["kume"] == part)) for part in ("egitim", "dogrulama")
    )
    chosen = select(replace(train, validation=validation), "forward", max_columns=8, ties="last")
    assert chosen.columns == ("not_uzunluk", "hane_memnuniyet", "memnuniyet", "not_sozcuk")
    assert round(chosen.claimed, 4) == 0.8413


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_it_chooses_as_scikit_learn_does(direction):
    X, y, data = entangled(0)
    theirs = SequentialFeatureSelector(
        Ridge(1e-4), n_features_to_select=4, direction=direction, cv=FOLDS
    ).fit(X, y)
    assert set(select(data, direction, k=4).columns) == set(theirs.get_feature_names_out())


@pytest.mark.parametrize(("direction", "k"), [("forward", 7), ("backward", 2)])
def test_it_floats_as_mlxtend_does(direction, k):
    stepped_back, by_score = False, attrgetter("score")
    for seed in (2, 27):
        X, y, data = entangled(seed)
        theirs = MlxtendSelector(
            Ridge(1e-4), k, forward=direction == "forward", floating=True, scoring="r2", cv=FOLDS
        ).fit(X, y)
        ours = select(data, direction, k=k, floating=True)
        assert sorted(data.positions(ours.columns)) == list(theirs.k_feature_idx_)
        best = {len(step.columns): step.score for step in sorted(ours.path, key=by_score)}
        assert best == pytest.approx({n: each["avg_score"] for n, each in theirs.subsets_.items()})
        stepped_back |= len(ours.path) > len(best)
    assert stepped_back


@pytest.mark.parametrize("use", ["forward", "backward"])
@pytest.mark.parametrize("floating", [False, True])
@pytest.mark.parametrize(("ties", "winner"), [("first", "x1"), ("last", "x3")])
def test_it_stops_at_the_one_useful_column_and_breaks_ties_as_told(use, floating, ties, winner):
    y = np.arange(40) % 2
    data = training_data(np.column_stack([y * 0, y, y * 0, y]), y, model="lda")
    assert select(data, use, ties=ties, floating=floating).columns == (winner,)


def test_forward_lists_columns_in_the_order_of_its_path():
    chosen = select(entangled(0)[2], "forward", k=5)
    assert [step.columns for step in chosen.path] == [chosen.columns[:n] for n in range(1, 6)]


def test_forward_presses_on_while_no_column_beats_the_majority_class():
    X = np.random.default_rng(0).uniform(size=(600, 4))
    y = X.sum(axis=1) > 2.9
    data = training_data(X, y, model="logistic")
    assert data.scorer().score([[0], [1], [2], [3]]).max() <= data.scorer().score([[]])[0]
    assert len(select(data, "forward").columns) == 4


def test_forward_says_when_nothing_beats_the_baseline():
    X = np.tile(np.arange(40)[:, None] % 2, 3)
    data = training_data(X, np.arange(40) < 10, model="logistic")
    with collecting_notes() as notes:
        assert select(data, "forward").columns == ("x0",)
    assert "no columns that beat the baseline" in notes[0]


def test_forward_says_when_its_default_limit_cut_it_short():
    X = np.random.default_rng(0).normal(size=(300, 25))
    with collecting_notes() as notes:
        assert len(select(training_data(X, X.sum(axis=1), model="ridge"), "forward").columns) == 20
    assert "still gaining" in notes[0]


@pytest.mark.parametrize("use", ["forward", "backward"])
def test_constant_columns_are_not_searched(use):
    data = training_data(np.ones((40, 3)), np.arange(40) < 10, model="logistic")
    assert select(data, use).columns == ()
    assert select(data, use, k=2).columns == ("x0", "x1")
    assert select(data, use, k=2, keep=["x2"]).columns == ("x2", "x0")
    assert select(data, use, k=1, start=["x1"]).columns == ("x1",)
