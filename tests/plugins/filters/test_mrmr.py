import mrmr
import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association, crosstab

from tests.plugins.filters.helpers import (
    as_columns,
    as_data,
    as_text,
    p_values,
    picks,
    scores,
    table,
)


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_the_quotient_agrees_with_mrmr_selection(n_classes):
    X, y = table(n_classes, 200, 25, order="CF"[n_classes == 2])
    peer = mrmr.mrmr_classif if n_classes else mrmr.mrmr_regression
    expected = peer(pd.DataFrame(X), pd.Series(y), K=8, n_jobs=1, show_progress=False)
    assert picks("mrmr", X, y, k=8, form="quotient") == expected


def correlation(data, first, second):
    first, second = sorted([first, second], key=lambda position: data.categorical[position])
    numbers, levels = data.X[:, first], data.X[:, second]
    if data.categorical[first]:
        return association(crosstab(numbers, levels).count)
    if data.categorical[second]:
        levels = pd.Series(numbers).groupby(levels).transform("mean")
    return max(abs(np.corrcoef(numbers, levels)[0, 1]), 0.001)


@pytest.mark.parametrize("form", ["product", "quotient"])
@pytest.mark.parametrize("n_classes", [0, 3])
def test_agrees_with_a_slow_twin_on_mixed_columns(n_classes, form):
    X, y = table(n_classes, 200, 14)
    columns = as_columns(X)
    columns |= {name: as_text(columns[name].round() + 0) for name in ("x1", "x2", "x5", "x9")}
    data, relevance = as_data(columns, y), scores("f-test", columns, y)
    significant = p_values("f-test", columns, y) <= 0.05 / 14
    chosen = [relevance.argmax()]

    def merit(column):
        correlations = [correlation(data, column, other) for other in chosen]
        if form == "quotient":
            return relevance[column] / np.mean(correlations)
        return significant[column], relevance[column] * (1 - max(correlations))

    while len(chosen) < 14:
        chosen.append(max(set(range(14)).difference(chosen), key=merit))
    assert picks("mrmr", columns, y, k=14, form=form) == chosen


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spread", [1.0, 0.02], ids=["related", "near copies"])
def test_clear_signal_goes_before_noise(seed, spread):
    rng, y = np.random.default_rng(seed), np.arange(400) % 2
    X = rng.normal(size=(400, 300))
    X[:, :4] = (2 * y + X[:, 0])[:, None] + spread * rng.normal(size=(400, 4))
    assert sorted(picks("mrmr", X, y, k=4)) == [0, 1, 2, 3]


def test_new_signal_goes_before_a_near_copy():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    strong, weak = 2 * y + rng.normal(size=400), y + rng.normal(size=400)
    assert 2 in picks("mrmr", np.c_[strong, strong + rng.normal(0, 0.1, 400), weak], y, k=2)


@pytest.mark.parametrize("spelt", [np.array, as_text])
def test_a_copy_of_a_chosen_column_goes_last(spelt):
    X, y = table(2, n_columns=6)
    strong = spelt(X[:, 0].round() + 0)
    assert picks("mrmr", {"a": strong, "b": strong} | as_columns(X[:, 1:]), y)[-1] == 1


def test_constant_columns_change_nothing():
    X, y = table(2)
    assert picks("mrmr", np.c_[X, np.ones(300)], y, k=13) == [*picks("mrmr", X, y, k=12), 12]


def test_only_significant_columns_are_ordered():
    X, y = table(2, 60, 40)
    assert sorted(picks("mrmr", X, y, fdr=0.05)) == sorted(picks("f-test", X, y, fdr=0.05))
