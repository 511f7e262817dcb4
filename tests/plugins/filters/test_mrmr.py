import mrmr
import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association, crosstab

from tests.plugins.filters.helpers import as_columns, as_data, as_text, picks, scores, table


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_agrees_with_mrmr_selection(n_classes):
    X, y = table(n_classes, 200, 25, order="CF"[n_classes == 2])
    peer = mrmr.mrmr_classif if n_classes else mrmr.mrmr_regression
    expected = peer(pd.DataFrame(X), pd.Series(y), K=8, n_jobs=1, show_progress=False)
    assert picks("mrmr", X, y, k=8) == expected


def correlation(data, first, second):
    first, second = sorted([first, second], key=lambda position: data.categorical[position])
    numbers, levels = data.X[:, first], data.X[:, second]
    if data.categorical[first]:
        return association(crosstab(numbers, levels).count)
    if data.categorical[second]:
        levels = pd.Series(numbers).groupby(levels).transform("mean")
    return max(abs(np.corrcoef(numbers, levels)[0, 1]), 0.001)


@pytest.mark.parametrize("n_classes", [0, 3])
def test_agrees_with_a_slow_twin_on_mixed_columns(n_classes):
    X, y = table(n_classes, 200, 14)
    columns = as_columns(X)
    columns |= {name: as_text(columns[name].round() + 0) for name in ("x1", "x2", "x5", "x9")}
    data, relevance = as_data(columns, y), scores("f-test", columns, y)
    chosen, redundancy = [], np.zeros(14)
    while len(chosen) < 14:
        merits = relevance / redundancy if chosen else relevance.copy()
        merits[chosen] = -1
        chosen.append(merits.argmax())
        redundancy += [correlation(data, chosen[-1], other) for other in range(14)]
    assert picks("mrmr", columns, y, k=14) == chosen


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
