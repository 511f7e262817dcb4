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
    """Shape (columns, targets)."""
    intercepts: secim.FloatArray

    def margins(self, X: secim.FloatArray) -> secim.FloatArray:
        return X @ self.weights + self.intercepts


@dataclass(frozen=True, eq=False)
class Problem:
    """Standardised columns and their targets: the training rows, then any validation rows."""

    data: secim.TrainingData
    X: secim.FloatArray
    targets: secim.FloatArray
    """Shape (rows, targets): the number, or 0/1 for the second of two classes or for each of more."""

    @classmethod
    def of(cls, data: secim.TrainingData) -> Problem:
        parts = [data] if data.validation is None else [data, data.validation]
        X, y = (
            np.concatenate([part.X for part in parts]),
            np.concatenate([part.y for part in parts]),
        )
        X -= data.X.mean(axis=0)
        training = X[: len(data.y)]
        spread = np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))
        X /= np.where(data.constant | _is_copy(data.X) | (spread == 0), np.inf, spread)
        if not data.n_classes:
            return cls(data, X, y[:, np.newaxis])
        classes = [1] if data.n_classes == 2 else np.arange(data.n_classes)
        return cls(data, X, (y[:, np.newaxis] == classes).astype(np.float64))

    def alphas(self) -> secim.FloatArray:
        """Falling penalties, from the weakest that leaves all weights zero; none if any does."""
        n_rows, n_columns = self.data.X.shape
        targets = self.targets[:n_rows] - self.targets[0]
        first = np.abs(self.X[:n_rows].T @ (targets - targets.mean(axis=0))).max() / n_rows
        steps = _STEPS_IF_TALL if n_rows > n_columns else _STEPS_IF_WIDE
        return np.asarray(first * _WEAKENING ** np.arange(steps if first else 0))

    def path(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        """The model of some rows at each penalty."""
        if not len(alphas):
            return iter(())
        if not self.data.n_classes:
            return iter(self._least_squares(rows, alphas))
        paths = [self._logistic(target, rows, alphas) for target in self.targets.T]
        return (Fit(*map(np.hstack, zip(*fits, strict=True))) for fits in zip(*paths, strict=True))

    def losses(self, fold: secim.Fold, fit: Fit) -> secim.FloatArray:
        """The squared error, or the log loss, of each of a fold's validation rows."""
        rows = fold.validation_rows + (len(self.data.y) if self.data.validation else 0)
        margins, targets = fit.margins(self.X)[rows], self.targets[rows]
        if self.data.n_classes:
            return np.asarray((np.logaddexp(0, margins) - targets * margins).sum(axis=1))
        return np.asarray(((targets - margins) ** 2).sum(axis=1))

    def _least_squares(self, rows: secim.IntArray, alphas: secim.FloatArray) -> list[Fit]:
        from sklearn.linear_model import lasso_path

        X, y = np.asfortranarray(self.X[rows]), self.targets[rows, 0]
        means = X.mean(axis=0)
        X -= means
        with _roughly():
            _, weights, _ = lasso_path(X, y - y.mean(), alphas=alphas, copy_X=False)
        return [Fit(each, y.mean() - means @ each) for each in weights.T[:, :, np.newaxis]]

    def _logistic(
        self, target: secim.FloatArray, rows: secim.IntArray, alphas: secim.FloatArray
    ) -> Iterator[Fit]:
        """Fit only on the columns whose gradient is near the penalty, then check the others.

        That is the strong rule of Tibshirani and others (2012). It changes the time, not the answer.
        """
        from scipy.special import expit, logit

        share = target[rows].mean()
        fit = Fit(np.zeros((self.X.shape[1], 1)), logit([np.clip(share, 1e-9, 1 - 1e-9)]))

        def gradients() -> secim.FloatArray:
            residuals = np.zeros(len(target))
            residuals[rows] = target[rows] - expit(fit.margins(self.X)[rows, 0])
            return np.asarray(np.abs(residuals @ self.X) / len(rows))

        slopes = gradients()
        for alpha in alphas:
            fitted = np.zeros(len(slopes), bool)
            while 0 < share < 1 and (slopes[~fitted] > alpha * (1 + 1e-9)).any():
                fitted |= slopes > alpha * (2 - 1 / _WEAKENING)
                fit = self._liblinear(target, rows, fitted, alpha)
                slopes = gradients()
            yield fit

    def _liblinear(
        self, target: secim.FloatArray, rows: secim.IntArray, columns: secim.BoolArray, alpha: float
    ) -> Fit:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(
            C=1 / (alpha * len(rows)),
            l1_ratio=1,
            solver="liblinear",
            intercept_scaling=_INTERCEPT_SCALING,
            random_state=0,
        )
        with _roughly():
            model.fit(self.X[:, columns][rows], target[rows])
        weights = np.zeros((len(columns), 1))
        weights[columns] = model.coef_.T
        return Fit(weights, model.intercept_)


def _is_copy(X: secim.FloatArray) -> secim.BoolArray:
    """Which columns repeat an earlier one. The lasso could divide their weight in any way."""
    first: dict[int, int] = {}
    marks = (hash(column.tobytes()) for column in X.T)
    return np.array([first.setdefault(mark, place) != place for place, mark in enumerate(marks)])


@contextmanager
def _roughly() -> Iterator[None]:
    """Fit unchecked, and accept a fit that is still creeping, as at the weak end of a path."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        yield
