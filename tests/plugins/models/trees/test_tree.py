import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from secim_plugins.models import Tree
from secim_plugins.selectors.embedded import Importance
from secim_plugins.selectors.filters.gini_gain import GiniGain
from tests.plugins.models.trees import twin
from tests.plugins.models.trees.tables import TASKS, data_of, full_of_ties, signal

OPTIONS = [{}, {"max_depth": 2}, {"min_leaf": 4}, {"cuts": 3}, {"cuts": 10, "min_leaf": 2}]


@pytest.mark.parametrize("n_classes", TASKS)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_it_equals_a_tree_in_exact_fractions_where_gains_tie(n_classes, options):
    for seed in range(3):
        X, y = full_of_ties(n_classes, seed)
        queries = np.vstack([X, X + 0.5, X[::-1] - 1])
        predictions, importances = twin.tree(X, y, queries, n_classes, **options)
        fitted = data_of(X, y, n_classes).fit(Tree(**options))
        np.testing.assert_allclose(fitted.predict(queries), predictions, rtol=1e-14)
        np.testing.assert_allclose(
            fitted.importances(), importances / importances.sum(), atol=1e-12
        )


@pytest.mark.parametrize("n_classes", TASKS)
def test_it_agrees_with_scikit_learn_where_no_gains_tie(n_classes):
    X, y = signal(n_classes, n_rows=5000)
    X = X.astype(np.float32).astype(np.float64)
    peer = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(
        max_depth=4, min_samples_leaf=60
    ).fit(X[:4000], y[:4000])
    fitted = data_of(X[:4000], y[:4000], n_classes).fit(Tree(max_depth=4, min_leaf=60))
    expected = peer.predict_proba(X) if n_classes else peer.predict(X)[:, np.newaxis]
    np.testing.assert_allclose(fitted.predict(X), expected, atol=1e-9)
    np.testing.assert_allclose(fitted.importances(), peer.feature_importances_, atol=1e-9)


@pytest.mark.parametrize("n_classes", TASKS)
def test_a_full_tree_of_many_nodes_repeats_its_training_rows(n_classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20_000, 2)), rng.integers(n_classes or 1000, size=20_000)
    predictions = data_of(X, y, n_classes).fit(Tree()).predict(X)
    assert np.array_equal(predictions.argmax(axis=1) if n_classes else predictions[:, 0], y)


def test_a_tree_can_be_as_deep_as_it_has_rows():
    X, y = np.arange(400.0)[:, np.newaxis], np.arange(400) % 2
    assert np.array_equal(data_of(X, y, 2).fit(Tree()).predict(X)[:, 1], y)


@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1e12, 1e200])
def test_the_unit_of_a_target_changes_nothing(unit):
    X, y = signal(0)
    plain, scaled = (data_of(X, y * each, 0).fit(Tree(min_leaf=5)) for each in (1, unit))
    np.testing.assert_allclose(scaled.predict(X) / unit, plain.predict(X), atol=1e-12)


@pytest.mark.parametrize("cuts", [None, 10])
@pytest.mark.parametrize("pair", [(1, np.nextafter(1, 2)), (0, 5e-324), (-1.7e308, 1.7e308)])
def test_any_two_different_values_are_told_apart(pair, cuts):
    X = np.array(pair)[:, np.newaxis]
    assert data_of(X, [0, 1], 2).fit(Tree(cuts=cuts)).predict(X).tolist() == [[1, 0], [0, 1]]


def test_limits_far_above_the_rows_are_harmless():
    X, y = signal(2)
    data, huge = data_of(X, y, 2), 10**30
    assert np.array_equal(data.fit(Tree(max_depth=huge, cuts=huge)).predict(X)[:, 1], y)
    assert not data.fit(Tree(min_leaf=huge)).importances().any()


@pytest.mark.parametrize("n_classes", TASKS)
@pytest.mark.parametrize("options", [{}, {"min_leaf": 12, "cuts": 4}], ids=str)
def test_gini_gain_is_each_columns_best_cut(n_classes, options):
    X, y = full_of_ties(n_classes, seed=1)
    unit = 1 if n_classes else twin.impurity(y, 0)
    gains = [twin.best_split(X[:, [each]], y, n_classes, **options)[0] / unit for each in range(7)]
    data = data_of(X, y, n_classes)
    selection = data.select(GiniGain(k=7, **options))
    ranking = sorted(range(7), key=lambda each: (data.constant[each], -gains[each]))
    assert selection.columns == data.names(ranking)
    assert selection.scores == pytest.approx([float(gains[each]) for each in ranking], abs=1e-11)


def test_the_lessons_filter_and_embedded_selector(root):
    table = pl.read_csv(root / "specs/data/ders.csv", infer_schema_length=None)
    train = table.filter(kume="egitim")
    data = data_of(train.drop("no", "kume", "supheli"), train["supheli"], 2)
    assert len(data.select(GiniGain(min_score=0.004, min_leaf=20, cuts=10)).columns) == 10
    embedded = data.select(Importance(model=Tree(max_depth=8, min_leaf=2, cuts=10), min_share=0.01))
    assert len(embedded.columns) == 14
    assert embedded.columns[:3] == ("oynaklik", "a_muhur", "ort_tuketim")
    assert np.round(embedded.scores[:5], 3).tolist() == [0.216, 0.204, 0.145, 0.076, 0.056]
