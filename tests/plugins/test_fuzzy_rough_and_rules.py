"""The selector `fuzzy-rough` and the model `rules`, against their definitions."""

import numpy as np
import polars as pl
import pytest

import secim
from secim.testing import training_data

EXAMPLE = pl.DataFrame(
    {
        "a": [-0.4, -0.4, -0.3, 0.3, 0.2, 0.2],
        "b": [-0.3, 0.2, -0.4, -0.3, -0.3, 0],
        "c": [-0.5, -0.1, -0.3, 0, 0, 0],
    }
)


def selection(X, y, name="fuzzy-rough", **options):
    return secim.Select(name, **options).fit(X, y).selection_


@pytest.mark.parametrize(
    ("columns", "degree"),
    [("a", 0.1002), ("b", 0.3597), ("c", 0.4078), ("ac", 0.5501), ("ab", 1), ("bc", 1)],
)
def test_the_degrees_of_jensen_and_shen(columns, degree):
    data = training_data(EXAMPLE.select(*columns), ["no", "yes", "no", "yes", "yes", "no"])
    assert secim.Selector.named("fuzzy-rough").dependency(data) == pytest.approx(degree, abs=5e-5)


def unlikeness(values):
    return np.minimum(abs(values[:, None] - values) / values.std(axis=0, ddof=1), 1)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_it_adds_the_best_column_while_the_degree_rises(task):
    for rng in map(np.random.default_rng, range(10)):
        X = rng.normal(size=(25, 6))
        y = rng.normal(size=25) if task == "regression" else rng.integers(3, size=25)
        alike = 1 - unlikeness(y) if task == "regression" else y[:, None] == y
        chosen, degrees = [], [0]
        while True:
            totals = alike[..., None] + unlikeness(X)[..., chosen].sum(axis=2, keepdims=True)
            options = np.minimum(totals + unlikeness(X), 1).min(axis=1).mean(axis=0)
            options[chosen] = 0
            if options.max() <= degrees[-1] + 1e-12:
                break
            chosen.append(options.round(12).argmax())
            degrees.append(options.max())
        found = selection(X, y, task=task)
        assert found.columns == tuple(f"x{each}" for each in chosen)


def test_it_goes_on_where_no_single_column_helps():
    X = pl.DataFrame({"same": list("kkkk"), "p": list("aabb"), "q": [1.0, None, 1.0, None]})
    assert set(selection(X, [0, 1, 1, 0]).columns) == {"p", "q"}


@pytest.mark.parametrize("cover", [False, True])
def test_matching_rules_vote_by_support(cover):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(230, 5)) * 1.0
    X[rng.random(X.shape) < 0.05] = np.nan
    y = np.unique(np.nan_to_num(X[:80], nan=9), axis=0, return_inverse=True)[1] % 3  # No conflict.
    X[:80], y = X[y.argsort()], np.sort(y)  # A cover depends on the order, and the model sorts.
    votes = np.tile(np.bincount(y) / len(y), (len(X), 1))
    for rule in secim.Discernibility(X[:80], y).rules(cover=cover):
        cells = X[:, [int(each.column[1:]) for each in rule.conditions]]
        wanted = np.array([each.value for each in rule.conditions], float)
        matches = ((cells == wanted) | (np.isnan(cells) & np.isnan(wanted))).all(axis=1)
        votes[matches, rule.label] += rule.support
    model = secim.Classifier(None, model={"use": "rules", "cover": cover}).fit(X[:80], y)
    np.testing.assert_allclose(model.predict_proba(X), votes / votes.sum(axis=1, keepdims=True))


def test_rows_in_conflict_get_their_majority_class_over_whole_intervals():
    X, y = np.arange(8.0)[:, None], [0, 0, 1, 0, 1, 1, 0, 1]
    model = secim.Classifier(None, model={"use": "rules", "discretise": "quantile", "bins": 2})
    assert model.fit(X, y).predict([[-9], [3.5], [3.6], [99]]).tolist() == [0, 0, 1, 1]


def test_a_neighbourhood_reduct_is_that_of_the_command():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 7)), rng.integers(2, size=40)
    found = selection(X, y, "reducts", pick="shortest", neighbourhood=0.15)
    assert found.columns == min(secim.find_reducts(X, y, neighbourhood=0.15, shortest=True))
