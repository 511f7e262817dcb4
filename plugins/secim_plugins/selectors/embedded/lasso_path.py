"""L1-penalised linear models at falling penalties, fitted by scikit-learn."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import secim

_WEAKENING = 0.8
_STEPS_IF_TALL, _STEPS_IF_WIDE = 32, 22
"""The last penalty is about a thousandth, or a hundredth, of the first."""

_INTERCEPT_SCALING = 100
"""liblinear penalises the intercept too. This makes that penalty negligible."""


class Fit(NamedTuple):
    weights: secim.FloatArray
    intercept: float


@dataclass(frozen=True, eq=False)
class Problem:
    """Standardised columns and one target, for the training rows and then any validation rows."""

    data: secim.TrainingData
    X: secim.FloatArray
    target: secim.FloatArray

    @classmethod
    def each_of(cls, data: secim.TrainingData) -> list[Problem]:
        """One for a number or for two classes; for more, one for each class against the rest."""
        parts = [data] if data.validation is None else [data, data.validation]
        X = np.concatenate([part.X for part in parts])
        y = np.concatenate([part.y for part in parts])
        X -= data.X.mean(axis=0)
        training = X[: len(data.y)]
        spread = np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))
        X /= np.where(data.constant | _is_copy(data.X) | (spread == 0), np.inf, spread)
        if data.n_classes <= 2:
            return [cls(data, X, y.astype(np.float64))]
        return [cls(data, X, (y == label).astype(np.float64)) for label in range(data.n_classes)]

    def path(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        """The model of some rows at each penalty."""
        return (self._logistic if self.data.n_classes else self._least_squares)(rows, alphas)

    def losses(self, fold: secim.Fold, fit: Fit) -> secim.FloatArray:
        """The squared error, or the log loss, of each of a fold's validation rows."""
        rows = fold.validation_rows + (len(self.data.y) if self.data.validation else 0)
        margins, target = self._margins(fit, rows), self.target[rows]
        if self.data.n_classes:
            return np.asarray(np.logaddexp(0, margins) - target * margins)
        return (target - margins) ** 2

    def slopes(self, rows: secim.IntArray, predictions: secim.FloatArray) -> secim.FloatArray:
        """How steeply each column's weight changes the loss. Below the penalty, it stays zero."""
        residuals = np.zeros(len(self.target))
        residuals[rows] = self.target[rows] - predictions
        return np.asarray(np.abs(residuals @ self.X) / len(rows))

    def _margins(self, fit: Fit, rows: secim.IntArray) -> secim.FloatArray:
        return np.asarray((self.X @ fit.weights)[rows] + fit.intercept)

    def _least_squares(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        from sklearn.linear_model import lasso_path

        X, y = np.asfortranarray(self.X[rows]), self.target[rows]
        means = X.mean(axis=0)
        X -= means
        with _unchecked():
            _, weights, _ = lasso_path(X, y - y.mean(), alphas=alphas, copy_X=False)
        return iter([Fit(each, y.mean() - means @ each) for each in weights.T])

    def _logistic(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        """Fit only on the columns whose slope is near the penalty, then check the others.

        This, the strong rule of Tibshirani and others (2012), changes the time and not the answer.
        """
        from scipy.special import expit, logit

        share = self.target[rows].mean()
        fit = Fit(np.zeros(self.X.shape[1]), logit(np.clip(share, 1e-9, 1 - 1e-9)))
        slopes = self.slopes(rows, share)
        for alpha in alphas:
            fitted = np.zeros(len(slopes), bool)
            while (slopes[~fitted] > alpha).any():
                fitted |= slopes > alpha * (2 - 1 / _WEAKENING)
                fit = self._liblinear(rows, fitted, alpha)
                slopes = self.slopes(rows, expit(self._margins(fit, rows)))
            yield fit

    def _liblinear(self, rows: secim.IntArray, columns: secim.BoolArray, alpha: float) -> Fit:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(
            C=1 / (alpha * len(rows)),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=_INTERCEPT_SCALING,
            random_state=0,
        )
        with _unchecked():
            model.fit(self.X[:, columns][rows], self.target[rows])
        weights = np.zeros(len(columns))
        weights[columns] = model.coef_[0]
        return Fit(weights, model.intercept_[0])


def penalties(problems: list[Problem]) -> secim.FloatArray:
    """Falling penalties, from one just strong enough to keep every weight at zero."""
    n_rows, n_columns = problems[0].data.X.shape
    rows = np.arange(n_rows)
    steepest = max(each.slopes(rows, each.target[rows].mean()).max() for each in problems)
    if not steepest or np.ptp(problems[0].data.y) == 0:
        return np.ones(1)
    steps = _STEPS_IF_TALL if n_rows > n_columns else _STEPS_IF_WIDE
    return np.asarray(steepest * (1 + 1e-9) * _WEAKENING ** np.arange(steps))


def _is_copy(X: secim.FloatArray) -> secim.BoolArray:
    """Which columns repeat an earlier one. The lasso could divide their weight in any way."""
    first: dict[int, int] = {}
    marks = (hash(column.tobytes()) for column in X.T)
    return np.array([first.setdefault(mark, place) != place for place, mark in enumerate(marks)])


@contextmanager
def _unchecked() -> Iterator[None]:
    """Skip checks already made, and accept a fit that still creeps, as at a path's weak end."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        yield
