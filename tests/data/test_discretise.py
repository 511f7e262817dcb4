import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.preprocessing import KBinsDiscretizer

import secim

METHODS = ["mdl", "quantile", "width"]


def entropy(y):
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return -(shares * np.log2(shares)).sum()


def mdl_cuts(x, y):
    """Fayyad and Irani's rule, as the paper states it."""

    def gain(cut):
        sides = y[x < cut], y[x >= cut]
        return entropy(y) - sum(len(side) / len(y) * entropy(side) for side in sides)

    if len(set(x)) < 2:
        return []
    cut = max(np.unique(x)[1:], key=lambda cut: round(gain(cut), 10))
    low = x < cut
    spread = [len(set(part)) * entropy(part) for part in (y, y[low], y[~low])]
    delta = math.log2(3 ** len(set(y)) - 2) - (spread[0] - spread[1] - spread[2])
    if gain(cut) <= (math.log2(len(y) - 1) + delta) / len(y) + 1e-12:
        return []
    return [*mdl_cuts(x[low], y[low]), cut, *mdl_cuts(x[~low], y[~low])]


@given(st.integers(0, 10**6), st.integers(1, 80), st.integers(1, 5))
def test_mdl_follows_the_paper(seed, n_rows, n_classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)
    X = (y[:, None] + rng.normal(size=(n_rows, 3)) * [0.1, 0.4, 3]).round(1)
    expected = [np.searchsorted(mdl_cuts(x, y), x, side="right") for x in X.T]
    np.testing.assert_array_equal(secim.discretise(X, y, "mdl").T, expected)


def test_mdl_cuts_each_iris_column_in_three():
    X, y = load_iris(return_X_y=True)
    assert secim.discretise(X, y, "mdl").max(axis=0).tolist() == [2, 2, 2, 2]


def test_mdl_parts_a_thousand_classes():
    y = np.repeat(np.arange(1000), 30)
    np.testing.assert_array_equal(secim.discretise(y[:, None] * 1.0, y, "mdl")[:, 0], y)


@pytest.mark.parametrize("bins", [2, 10, 100])
@pytest.mark.parametrize(("method", "strategy"), [("quantile", "quantile"), ("width", "uniform")])
def test_agrees_with_scikit_learn(method, strategy, bins):
    X = np.random.default_rng(0).normal(size=(1000, 150))
    peer = KBinsDiscretizer(bins, encode="ordinal", strategy=strategy, quantile_method="linear")
    np.testing.assert_array_equal(secim.discretise(X, None, method, bins), peer.fit_transform(X))


@pytest.mark.parametrize("sign", [1, -1])
def test_quantiles_part_a_commonest_value_from_the_rest_at_either_end(sign):
    x = sign * np.r_[np.zeros(95), np.arange(1, 6)]
    codes = secim.discretise(x[:, None], None, "quantile", bins=3)[:, 0]
    assert set(codes) == {0, 1}
    assert codes[0] not in codes[95:]


def test_widths_span_the_largest_floats():
    X = np.array([[-1.7e308], [0], [1.7e308]])
    assert secim.discretise(X, None, "width", 5)[:, 0].tolist() == [0, 2, 4]


def test_quantiles_keep_a_few_values_apart():
    x = np.r_[np.zeros(98), 1, 2]
    np.testing.assert_array_equal(secim.discretise(x[:, None], None, "quantile", 3)[:, 0], x)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("order", "CF")
def test_codes_pass_through_and_a_constant_is_zero(method, order):
    y = np.repeat([0, 1], 20)
    X = np.array(np.c_[np.arange(40)[::-1], np.full(40, 0.1), 1e9 + y], order=order)
    X.flags.writeable = False
    codes = secim.discretise(X, y, method, 2, categorical=np.array([True, False, False]))
    assert codes.dtype == np.int32
    np.testing.assert_array_equal(codes, np.c_[X[:, 0], np.zeros(40), y])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(0, 2), (1, 2), (3, 0)])
def test_tiny_tables(method, shape):
    codes = secim.discretise(np.ones(shape), np.zeros(shape[0], dtype=int), method)
    np.testing.assert_array_equal(codes, np.zeros(shape))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, "quantiles"), "Did you mean 'quantile'"),
        ((None, "width", 1), "bins should be from 2"),
        ((None, "mdl"), "needs a class"),
        ((np.array([0.5, 1.5]), "mdl"), "needs a class"),
        ((np.array([0]), "mdl"), "needs a class"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(secim.InputError, match=message):
        secim.discretise(np.ones((2, 1)), *arguments)
