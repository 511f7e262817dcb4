"""Forward and backward selection, against the lesson, scikit-learn and a slow twin."""

from dataclasses import replace
from functools import cache
from operator import attrgetter

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_regression
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score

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


def floating_twin(X, y, forward, k):
    """Pudil, Novovičová and Kittler (1994), step by step: the best subset met of each size."""
    every, records = frozenset(range(X.shape[1])), {}

    @cache
    def score(subset):
        return cross_val_score(Ridge(1e-4), X[:, sorted(subset)], y, cv=FOLDS).mean()

    def step(subset, adding):
        return max((subset ^ {each} for each in (every - subset if adding else subset)), key=score)

    origin = current = frozenset() if forward else every
    while len(current) != k:
        current = step(current, forward)
        records[len(current)] = max(records.get(len(current), current), current, key=score)
        while len(current ^ origin) > 2:
            back = step(current, not forward)
            if score(back) <= score(records[len(back)]):
                break
            current = records[len(back)] = back
    return {size: (sorted(subset), score(subset)) for size, subset in records.items()}


@pytest.mark.parametrize(("direction", "k"), [("forward", 7), ("backward", 2)])
def test_it_floats_as_pudil_does(direction, k):
    stepped_back = False
    for seed in (2, 27, 5):
        X, y, data = entangled(seed)
        records = floating_twin(X, y, direction == "forward", k)
        ours = select(data, direction, k=k, floating=True)
        assert sorted(data.positions(ours.columns)) == records[k][0]
        best = {
            len(step.columns): step.score for step in sorted(ours.path, key=attrgetter("score"))
        }
        assert [best[size] for size in records] == pytest.approx([r[1] for r in records.values()])
        stepped_back |= len(ours.path) > len(best)
    assert stepped_back


def test_a_step_back_need_only_beat_its_own_size():
    first, second, third, error = np.random.default_rng(1).normal(size=(4, 2000))
    y = first + second + third / 2
    data = training_data(np.c_[y + error, first, second, third], y)
    assert "x0" in select(data, "forward", k=3).columns
    assert set(select(data, "forward", k=3, floating=True).columns) == {"x1", "x2", "x3"}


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
