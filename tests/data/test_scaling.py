import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

import secim

X = np.random.default_rng(0).normal(size=(50, 3)) * [1, 100, 0] + 7


@pytest.mark.parametrize("scale", [True, False])
def test_it_agrees_with_scikit_learn(scale):
    scaler, columns = secim.Scaler.fit_transform(X[:40], scale)
    peer = StandardScaler(with_std=scale).fit(X[:40])
    assert pytest.approx(peer.transform(X[:40])) == columns.T
    assert pytest.approx(peer.transform(X[40:])) == scaler.transform(X[40:]).T


@pytest.mark.parametrize("unit", [2.0**1014, 2.0**-900])
def test_extreme_units_change_nothing(unit):
    plain, scaled = (secim.Scaler.fit_transform(each)[1] for each in (X, X * unit))
    assert scaled == pytest.approx(plain)


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="2 columns for a model fitted on 3"):
        secim.Scaler.fit_transform(X)[0].transform(X[:, :2])
