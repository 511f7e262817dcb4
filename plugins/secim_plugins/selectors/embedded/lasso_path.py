"""L1-penalised linear models at falling penalties, on scikit-learn's coordinate descent."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import secim

_WEAKENING = 0.8
_STEPS_IF_TALL, _STEPS_IF_WIDE = 32, 22
"""The last penalty is about a thousandth, or a hundredth, of the first."""

_MAX_NEWTON_STEPS = 25
_SLACK = 0.005
"""A logistic fit is done when no slope is further than this share of the penalty from optimal."""

_LEAST_CURVATURE = 1e-5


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
        y = np.concatenate([part.y for part in parts])
        X = np.empty((len(y), len(data.columns)), order="F")
        training = np.concatenate([part.X for part in parts], out=X)[: len(data.y)]
        X -= training.mean(axis=0)
        spread = np.sqrt(np.einsum("ij,ij->j", training, training) / len(training))
        X /= np.where(data.constant | (spread == 0), np.inf, spread)
        X[:, _is_copy(training)] = 0
        if data.n_classes <= 2:
            return [cls(data, X, y.astype(np.float64))]
        return [cls(data, X, (y == label).astype(np.float64)) for label in range(data.n_classes)]

    def path(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        """The model of some rows at each penalty. Each fit starts from the last, so go gently."""
        shares = np.bincount(rows, minlength=len(self.target)) / len(rows)
        if self.data.n_classes:
            return self._logistic(shares, alphas)
        every = np.ones(self.X.shape[1], bool)
        return iter(self._least_squares(every, self.target, shares, alphas, np.zeros(len(every))))

    def losses(self, fold: secim.Fold, fit: Fit) -> secim.FloatArray:
        """The squared error, or the log loss, of each of a fold's validation rows."""
        rows = fold.validation_rows + (len(self.data.y) if self.data.validation else 0)
        margins, target = (self.X @ fit.weights)[rows] + fit.intercept, self.target[rows]
        if self.data.n_classes:
            return np.asarray(np.logaddexp(0, margins) - target * margins)
        return np.asarray((target - margins) ** 2)

    def _logistic(self, shares: secim.FloatArray, alphas: secim.FloatArray) -> Iterator[Fit]:
        """Newton steps, each a weighted lasso on the columns whose slope is near the penalty.

        Friedman, Hastie and Tibshirani, J. Stat. Software 33, 2010.
        """
        from scipy.special import expit, logit

        fit = Fit(np.zeros(self.X.shape[1]), logit(np.clip(shares @ self.target, 1e-9, 1 - 1e-9)))
        margins = np.full(len(shares), fit.intercept)
        chances = expit(margins)
        slopes = (shares * (self.target - chances)) @ self.X
        for alpha in alphas:
            for _ in range(_MAX_NEWTON_STEPS):
                if _is_optimal(fit.weights, slopes / alpha):
                    break
                near = (fit.weights != 0) | (np.abs(slopes) > alpha * _WEAKENING)
                curvatures = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
                aims = margins + (self.target - chances) / curvatures
                [fit] = self._least_squares(near, aims, shares * curvatures, [alpha], fit.weights)
                margins = self.X @ fit.weights + fit.intercept
                chances = expit(margins)
                slopes = (shares * (self.target - chances)) @ self.X
            yield fit

    def _least_squares(
        self,
        columns: secim.BoolArray,
        target: secim.FloatArray,
        shares: secim.FloatArray,
        alphas: ArrayLike,
        start: secim.FloatArray,
    ) -> list[Fit]:
        """Minimise half the sum of squared errors, each times its row's share, plus a penalty."""
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import lasso_path

        X, roots = self.X.T[columns].T, np.sqrt(shares * len(shares))
        means, mean = shares @ X / shares.sum(), shares @ target / shares.sum()
        X -= means
        X *= roots[:, np.newaxis]
        y = (target - mean) * roots
        gram = {"precompute": X.T @ X, "Xy": y @ X} if len(X) > len(X.T) else {"precompute": False}
        # At the weak end of a path a fit may still be creeping, which does no harm.
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            config_context(skip_parameter_validation=True),
        ):
            _, found, _ = lasso_path(
                X, y, alphas=alphas, coef_init=start[columns], tol=1e-5, check_input=False, **gram
            )
        weights = np.zeros((len(found.T), len(columns)))
        weights[:, columns] = found.T
        return list(map(Fit, weights, mean - means @ found))


def penalties(problems: list[Problem], last: float | None = None) -> secim.FloatArray:
    """Falling penalties, from one just strong enough to keep every weight at zero."""
    n_rows, n_columns = problems[0].data.X.shape
    shifted = [each.target[:n_rows] - each.target[0] for each in problems]
    steepest = np.abs(np.array(shifted) @ problems[0].X[:n_rows]).max() / n_rows
    steps = _STEPS_IF_TALL if n_rows > n_columns else _STEPS_IF_WIDE
    alphas = (steepest * (1 + 1e-9) or 1) * _WEAKENING ** np.arange(steps)
    return np.asarray(alphas if last is None else [*alphas[alphas > last], last])


def _is_optimal(weights: secim.FloatArray, slopes: secim.FloatArray) -> bool:
    """In units of the penalty, a used column's slope must be its sign, and no slope above 1."""
    misses = np.where(weights, np.abs(slopes - np.sign(weights)), np.abs(slopes) - 1)
    return bool(misses.max() <= _SLACK)


def _is_copy(X: secim.FloatArray) -> secim.BoolArray:
    """Which standardised columns repeat an earlier one, whose weight they could share at will."""
    projections = np.abs(np.random.default_rng(0).normal(size=(3, len(X))) @ X)
    order = secim.ranking(projections[0])
    is_copy = np.zeros(len(order), dtype=np.bool_)
    earlier, later = projections[:, order[:-1]], projections[:, order[1:]]
    is_copy[order[1:]] = np.isclose(earlier, later, rtol=1e-8, atol=0).all(axis=0)
    return is_copy
