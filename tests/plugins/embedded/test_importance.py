import numpy as np
import pytest
from sklearn.feature_selection import RFE, RFECV
from sklearn.tree import DecisionTreeRegressor

import secim
from secim.notes import collecting_notes
from secim_plugins.models import Tree
from secim_plugins.selectors.embedded import Importance, Rfe
from tests.plugins.models.trees.tables import data_of, signal

TREE = Tree(max_depth=4, min_leaf=20)


class Mute(secim.Model):
    """A tree that gives no importances."""

    name = "mute"

    def fit(self, data):
        class Fitted(secim.Predictor):
            predict = TREE.fit(data).predict

        return Fitted()


def test_by_default_a_wide_table_keeps_twenty_columns():
    X = np.random.default_rng(0).normal(size=(40, 200))
    assert secim.Select("importance").fit(X, np.arange(40) % 2).support_.sum() == 20


def test_cuts():
    data = data_of(*signal(0), 0, model=TREE)
    assert data.select(Importance(k=3)).columns == data.names([1, 4, 0])
    assert data.select(Importance(min_share=0.5)).columns == data.names([1])
    assert data.select(Importance(k=5, min_share=0.1)).columns == data.names([1, 4])
    assert data.select(Importance(min_share=1)).columns == ()
    assert sum(data.select(Importance(min_share=0)).scores) == pytest.approx(1)


@pytest.mark.parametrize("selector", [Importance(k=9), Rfe(k=9)], ids=repr)
def test_k_above_the_columns_keeps_all_with_a_note(selector):
    with collecting_notes() as notes:
        assert len(data_of(*signal(0), 0, model=TREE).select(selector).columns) == 8
    assert "k = 9" in notes[0]


@pytest.mark.parametrize("metric", ["r2", "mean_squared_error"])
def test_permutation_equals_a_plain_loop(metric):
    data = data_of(*signal(0), 0, metric=metric)
    rng, losses = data.rng(), np.zeros(8)
    for fold in data.folds():
        predict, X = fold.train.fit(TREE).predict, fold.validation.X
        for shuffle in rng.permutation(len(X)), rng.permutation(len(X)):
            for column in range(8):
                shuffled = X.copy()
                shuffled[:, column] = X[shuffle, column]
                before, after = (data.metric.score(fold.y_true, predict(x)) for x in (X, shuffled))
                losses[column] += data.metric.sign * (before - after) / 10
    found = Importance(by="permutation", repeats=2).importances(data, TREE)
    np.testing.assert_allclose(found, losses, atol=1e-12)
    assert found[1] > found[4] > 0


def test_permutation_gives_no_credit_for_memorised_noise():
    X, y = signal(0, n_rows=1000)
    data = data_of(X, y + np.random.default_rng(1).normal(0, 4, 1000), 0, model=Tree())
    assert len(data.select(Importance(min_share=0.04)).columns) == 8
    assert data.select(Importance(min_share=0.1, by="permutation")).columns == data.names([1, 4])


@pytest.mark.parametrize("kind", [Importance, Rfe])
def test_a_model_without_importances_is_permuted(kind):
    data = data_of(*signal(2), 2, model=Mute())
    assert data.select(kind(k=2)) == data.select(kind(k=2, model=TREE, by="permutation"))


def graded():
    """Every column matters, each less than the last, so that no importances tie."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 7)).astype(np.float32).astype(np.float64)
    return X, X @ [0.8, 1, 0.7, 1.2, 0.9, 0.6, 1.1] + rng.normal(size=1500)


@pytest.mark.parametrize("step", [1, 3])
def test_rfe_agrees_with_scikit_learn(step):
    X, y = graded()
    peer = RFE(DecisionTreeRegressor(min_samples_leaf=20), n_features_to_select=3, step=step)
    data = data_of(X, y, 0, model=Tree(min_leaf=20))
    columns = data.select(Rfe(k=3, step=step)).columns
    assert set(data.positions(columns)) == set(peer.fit(X, y).get_support(indices=True))


def test_rfe_without_k_agrees_with_rfecv():
    X, y = graded()
    data = data_of(X, y, 0, model=Tree(min_leaf=20))
    folds = [(fold.train_rows, fold.validation_rows) for fold in data.folds()]
    peer = RFECV(DecisionTreeRegressor(min_samples_leaf=20), cv=folds).fit(X, y)
    selection = data.select(Rfe())
    assert set(data.positions(selection.columns)) == set(peer.get_support(indices=True))
    assert selection.claimed == pytest.approx(peer.cv_results_["mean_test_score"].max())


def test_rfe_keeps_the_fewest_and_earliest_of_equally_good_columns():
    X, _ = signal(2)
    data = data_of(X[:, [0, 1, 1, 2]], X[:, 1] > 0, 2, model=TREE, metric="zero_one_loss")
    assert data.select(Rfe()).columns == data.names([1])
    assert data.select(Rfe(k=2)).columns == data.names([1, 0])
