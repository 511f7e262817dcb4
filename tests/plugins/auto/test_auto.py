import numpy as np
import polars as pl
import pytest

import secim
from secim.testing import check_selector, training_data
from secim_plugins.selectors.auto.ridge import RidgeProblem
from tests.studies import mixed_frame


def chosen(X, y, **options):
    return {int(name[1:]) for name in secim.Select(**options).fit(X, y).selection_.columns}


def normal(n_rows, n_columns):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, n_columns)), rng.normal(size=n_rows)


def test_it_finds_the_size_of_a_linear_signal():
    X, noise = normal(500, 40)
    assert chosen(X, X[:, :11].sum(axis=1) + noise) == set(range(11))


def test_it_finds_columns_that_matter_only_together():
    X, noise = normal(800, 12)
    kept = chosen(X, X[:, 3] * X[:, 7] + 0.1 * noise > 0)
    assert {3, 7} <= kept
    assert len(kept) <= 3


def test_it_suits_far_more_columns_than_rows():
    X, _ = normal(60, 3000)
    y = np.arange(60) % 2
    X[:, :30] += 1.5 * y[:, np.newaxis]
    kept = chosen(X, y)
    assert 2 <= len(kept) <= 30
    assert len(kept - set(range(30))) <= 1


def test_a_tall_table_with_a_rare_class_keeps_that_class_in_its_sample():
    X, _ = normal(100_000, 4)
    y = np.arange(100_000) % 1000 == 0
    X[:, 2] += 2 * y
    sample = training_data(X, y).sample(2000)
    assert sample.y.sum() == 100
    assert 1900 < len(sample.y) < 2300
    assert chosen(X, y) == {2}


def test_one_of_two_copies_is_kept():
    X, noise = normal(400, 30)
    X[:, 20] = X[:, 0]
    kept = chosen(X, X[:, 0] + X[:, 1] + 0.3 * noise)
    assert kept in ({0, 1}, {1, 20})


def test_tolerance_k_and_max_columns_steer_it():
    X, noise = normal(600, 15)
    y = X[:, :8] @ 0.6 ** np.arange(8) + 0.05 * noise
    sizes = [len(chosen(X, y, tolerance=each)) for each in (0.2, 0.03, 0)]
    assert sizes[0] == 2 < sizes[1] < sizes[2]
    assert chosen(X, y, max_columns=3) == {0, 1, 2}
    assert len(chosen(X, y, k=11)) == 11
    with pytest.raises(secim.InputError, match="not both"):
        chosen(X, y, k=2, max_columns=3)


def test_a_named_model_judges_the_sizes():
    X, noise = normal(600, 8)
    y = 2 * X[:, 0] ** 2 + X[:, 1] + 0.3 * noise
    assert chosen(X, y) == {0, 1}
    assert 1 in chosen(X, y, model="ridge", max_columns=1)


def test_a_selection_is_the_start_of_its_ranking():
    frame = mixed_frame(200)
    selection = secim.Select().fit(frame.drop("y"), frame["y"]).selection_
    assert set(selection.ranking[: len(selection.columns)]) == set(selection.columns)
    assert sorted(selection.ranking) == sorted(frame.columns[:-1])
    assert sum(selection.scores) == pytest.approx(1)


def test_it_keeps_the_contract_under_its_own_model():
    check_selector({"use": "auto", "k": 2}, model="auto")


@pytest.mark.parametrize("seed", range(5))
def test_the_elimination_is_that_of_refitting_without_each_column(seed):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame(rng.normal(size=(80, 4))).with_columns(c=rng.choice(list("pqr"), 80))
    y = frame.to_numpy()[:, :4].astype(float) @ rng.normal(size=4) + (frame["c"] == "p").to_numpy()
    problem = RidgeProblem.of(training_data(frame, y + rng.normal(size=80)), np.ones(5)).take(
        np.arange(80)
    )

    def fit(columns):
        terms = problem.terms[used := np.isin(problem.sources, columns)]
        inverse = np.linalg.inv(terms @ terms.T + 3 * np.eye(len(terms)))
        moments = terms @ problem.targets
        loss = (problem.targets**2).sum() - (moments.T @ inverse @ moments).item()
        return loss, np.bincount(problem.sources[used], 1 - 3 * inverse.diagonal(), minlength=5)

    left, dropped, variance = list(range(5)), [], fit(range(5))[0] / 79
    while left:
        degrees = fit(left)[1]
        costs = [fit([c for c in left if c != at])[0] - 2 * variance * degrees[at] for at in left]
        dropped.append(left.pop(int(np.argmin(costs))))
    assert problem.ranking(3, 5).tolist() == dropped[::-1]
