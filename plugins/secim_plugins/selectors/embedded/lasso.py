"""The lasso: L1-penalised linear models at falling penalties, on scikit-learn's solver."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, PositiveInt

import secim

_PATIENCE = 5
"""How many weaker penalties are tried after the best so far."""
_PENALTY_RATIO = 0.8
_STEPS_IF_TALL, _STEPS_IF_WIDE = 32, 22
"""The last penalty is about a thousandth, or a hundredth, of the first."""

_MAX_NEWTON_STEPS = 25
_KKT_TOLERANCE = 0.005
"""A logistic fit is done when its gradient is within this share of the penalty of optimal."""

_MIN_CURVATURE = 1e-5


class Lasso(secim.Selector):
    """Keep the columns to which a linear model with an L1 penalty gives any weight.

    The model is least squares, or logistic for each class against the rest, on standardised
    columns. A column's score is its largest absolute weight; of copies, in any unit, the first gets
    it all. With neither `alpha` nor `k`, each model takes the strongest penalty whose loss on the
    inner folds is within one standard error of the best. Kept columns have no penalty.

    Tibshirani, Regression Shrinkage and Selection via the Lasso, JRSS B 58, 1996.
    """

    name = "lasso"
    takes_weights = True

    alpha: PositiveFloat | None = Field(
        None,
        description="The penalty on the sum of absolute weights, added to the mean log loss or to "
        "half the mean squared error.",
    )
    k: PositiveInt | None = Field(
        None,
        description="Keep at most this many columns. Without `alpha`, the penalty is weakened "
        "until that many have weight.",
    )

    def select(self, data: secim.TrainingData) -> secim.Selection:
        problems, rows = LassoProblem.one_vs_rest(data.as_numbers()), np.arange(len(data.y))

        def scores_of(fits: Iterable[Coefficients]) -> secim.FloatArray:
            return data.indicators.fold_back(np.abs([fit.weights for fit in fits]).max(axis=0))

        if self.k and not self.alpha:
            alphas = penalties(problems)
            for fits in zip(*(problem.path(rows, alphas) for problem in problems), strict=True):
                scores = scores_of(fits)
                if len(data.constraints.heads_of(np.flatnonzero(scores))) >= self.k:
                    break
            passing = None if self.k > len(data.constraints.heads) else scores > 0
            selection = secim.Selection.ranked(self.k, data, scores, passing)
            return selection.if_empty("no penalty gives any a weight")
        folds, last_fits = [] if self.alpha else data.folds(), []
        for problem in problems:
            alphas = penalties([problem], last=self.alpha or _cross_validated_alpha(problem, folds))
            last_fits.append(list(problem.path(rows, alphas))[-1])
        scores = scores_of(last_fits)
        penalty = f"alpha = {self.alpha:g}" if self.alpha else "the cross-validated penalty"
        return secim.Selection.ranked(self.k, data, scores, scores > 0).if_empty(
            f"{penalty} sets every weight to zero. Set k, or a lower alpha"
        )


def _cross_validated_alpha(problem: LassoProblem, folds: list[secim.Fold]) -> float:
    """The penalty that the one-standard-error rule picks."""
    alphas, means, errors = penalties([problem]), [], []
    weights = problem.weights[np.concatenate(list(map(problem.validation_rows, folds)))]
    shares = weights / weights.sum()
    for fits in zip(*(problem.path(fold.train_rows, alphas) for fold in folds), strict=True):
        losses = np.concatenate(list(map(problem.losses, folds, fits)))
        means.append(shares @ losses)
        errors.append(np.linalg.norm(shares * (losses - means[-1])))
        if len(means) > np.argmin(means) + _PATIENCE:
            break
    best = np.argmin(means)
    return float(alphas[np.argmax(means <= means[best] + errors[best])])


class Coefficients(NamedTuple):
    weights: secim.FloatArray
    intercept: float


@dataclass(frozen=True, eq=False)
class LassoProblem:
    """Standardised columns and one target, for the training rows and then any validation rows."""

    data: secim.TrainingData
    X: secim.FloatArray
    target: secim.FloatArray
    weights: secim.FloatArray

    @classmethod
    def one_vs_rest(cls, data: secim.TrainingData) -> list[LassoProblem]:
        """One for a number or for two classes; for more, one for each class against the rest."""
        scaler, columns = secim.Scaler.fit_transform(data.X, weights=data.weights)
        parts, copies = [data], _is_copy(columns.T) & ~data.constraints.kept
        if data.validation is not None:
            columns = np.hstack([columns, scaler.transform(data.validation.X)])
            parts.append(data.validation)
        X, y = columns.T, np.concatenate([each.y for each in parts])
        X[:, copies] = 0
        weights = np.concatenate(
            [np.ones(len(e.y)) if e.weights is None else e.weights for e in parts]
        )
        targets = [y] if data.n_classes <= 2 else [y == each for each in range(data.n_classes)]
        return [cls(data, X, target.astype(np.float64), weights) for target in targets]

    @property
    def strongest_penalty(self) -> float:
        """The weakest one at which only the kept columns have weight."""
        row_weights, kept = (
            self._row_weights(np.arange(len(self.data.y))),
            self.data.constraints.kept,
        )
        residuals = self.target - self.target[0]
        if kept.any():
            [fit] = self._least_squares(kept, self.target, row_weights, [0.0], np.zeros(len(kept)))
            residuals = self.target - self.X @ fit.weights - fit.intercept
        return float(np.abs((row_weights * residuals) @ self.X).max())

    def validation_rows(self, fold: secim.Fold) -> secim.IntArray:
        """Where a fold's validation rows are in `X`."""
        return fold.validation_rows + (len(self.data.y) if self.data.validation else 0)

    def path(self, rows: secim.IntArray, alphas: secim.FloatArray) -> Iterator[Coefficients]:
        """The model of some rows at each penalty. Each fit is the next one's warm start."""
        row_weights = self._row_weights(rows)
        if self.data.n_classes:
            return self._logistic(row_weights, alphas)
        every = np.ones(self.X.shape[1], bool)
        return iter(
            self._least_squares(every, self.target, row_weights, alphas, np.zeros(len(every)))
        )

    def losses(self, fold: secim.Fold, fit: Coefficients) -> secim.FloatArray:
        """The squared error, or the log loss, of each of a fold's validation rows."""
        rows = self.validation_rows(fold)
        margins, target = (self.X @ fit.weights)[rows] + fit.intercept, self.target[rows]
        if self.data.n_classes:
            return np.asarray(np.logaddexp(0, margins) - target * margins)
        return np.asarray((target - margins) ** 2)

    def _row_weights(self, rows: secim.IntArray) -> secim.FloatArray:
        weights = np.bincount(rows, self.weights[rows], len(self.target))
        return np.asarray(weights / weights.sum())

    def _logistic(
        self, row_weights: secim.FloatArray, alphas: secim.FloatArray
    ) -> Iterator[Coefficients]:
        """Newton steps, each a weighted lasso on the columns whose gradient is near the penalty.

        Friedman, Hastie and Tibshirani, J. Stat. Software 33, 2010.
        """
        from scipy.special import expit, logit

        fit = Coefficients(
            np.zeros(self.X.shape[1]), logit(np.clip(row_weights @ self.target, 1e-9, 1 - 1e-9))
        )
        margins = np.full(len(row_weights), fit.intercept)
        probabilities = expit(margins)
        gradient = (row_weights * (self.target - probabilities)) @ self.X
        kept = self.data.constraints.kept
        for alpha in alphas:
            for _ in range(_MAX_NEWTON_STEPS):
                if _is_optimal(fit.weights, gradient / alpha, kept):
                    break
                active = kept | (fit.weights != 0) | (np.abs(gradient) > alpha * _PENALTY_RATIO)
                curvatures = np.maximum(probabilities * (1 - probabilities), _MIN_CURVATURE)
                response = margins + (self.target - probabilities) / curvatures
                weighted = row_weights * curvatures
                [fit] = self._least_squares(active, response, weighted, [alpha], fit.weights)
                margins = self.X @ fit.weights + fit.intercept
                probabilities = expit(margins)
                gradient = (row_weights * (self.target - probabilities)) @ self.X
            yield fit

    def _least_squares(
        self,
        columns: secim.BoolArray,
        target: secim.FloatArray,
        row_weights: secim.FloatArray,
        alphas: ArrayLike,
        start: secim.FloatArray,
    ) -> list[Coefficients]:
        """Minimise half the sum of squared errors, each times its row's weight, plus a penalty."""
        X, roots = self.X.T[columns].T, np.sqrt(row_weights * len(row_weights))
        means, mean = row_weights @ X / row_weights.sum(), row_weights @ target / row_weights.sum()
        X -= means
        X *= roots[:, np.newaxis]
        y, kept = (target - mean) * roots, self.data.constraints.kept[columns]
        if kept.any():
            found = _partly_penalised_path(X, y, alphas, start[columns], kept)
        else:
            found = _lasso_path(X, y, alphas, start[columns])
        weights = np.zeros((len(found.T), len(columns)))
        weights[:, columns] = found.T
        return list(map(Coefficients, weights, mean - means @ found))


def _lasso_path(
    X: secim.FloatArray, y: secim.FloatArray, alphas: ArrayLike, start: secim.FloatArray
) -> secim.FloatArray:
    """The weights at each penalty, of shape (columns, penalties)."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lasso_path

    gram = {"precompute": X.T @ X, "Xy": y @ X} if len(X) > len(X.T) else {"precompute": False}
    # At the weak end of a path a fit may not have converged, which does no harm.
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(skip_parameter_validation=True),
    ):
        path = lasso_path(X, y, alphas=alphas, coef_init=start, tol=1e-5, check_input=False, **gram)
    return np.asarray(path[1])


def _partly_penalised_path(
    X: secim.FloatArray,
    y: secim.FloatArray,
    alphas: ArrayLike,
    start: secim.FloatArray,
    kept: secim.BoolArray,
) -> secim.FloatArray:
    """The others are fitted to what the `kept` columns leave (Frisch, Waugh and Lovell)."""
    found = np.zeros((len(kept), np.size(alphas)))
    unpenalised, others, inverse = X[:, kept], X[:, ~kept], np.linalg.pinv(X[:, kept], 1e-8)
    if not kept.all():
        left = np.asfortranarray(others - unpenalised @ (inverse @ others))
        found[~kept] = _lasso_path(left, y - unpenalised @ (inverse @ y), alphas, start[~kept])
    found[kept] = inverse @ (y[:, np.newaxis] - others @ found[~kept])
    return found


def penalties(problems: list[LassoProblem], last: float | None = None) -> secim.FloatArray:
    """Falling penalties, from one just strong enough to keep every weight at zero."""
    n_rows, n_columns = problems[0].data.X.shape
    alpha_max = max(each.strongest_penalty for each in problems)
    steps = _STEPS_IF_TALL if n_rows > n_columns else _STEPS_IF_WIDE
    alphas = (alpha_max * (1 + 1e-9) or 1) * _PENALTY_RATIO ** np.arange(steps)
    return np.asarray(alphas if last is None else [*alphas[alphas > last], last])


def _is_optimal(
    weights: secim.FloatArray, gradient: secim.FloatArray, kept: secim.BoolArray
) -> bool:
    """In units of the penalty, the gradient is each nonzero weight's sign, and never above 1."""
    violations = np.where(weights, np.abs(gradient - np.sign(weights)), np.abs(gradient) - 1)
    return bool(np.where(kept, np.abs(gradient), violations).max() <= _KKT_TOLERANCE)


def _is_copy(X: secim.FloatArray) -> secim.BoolArray:
    """Which standardised columns repeat an earlier one, whose weight they could share at will."""
    projections = np.abs(np.random.default_rng(0).normal(size=(3, len(X))) @ X)
    order = secim.ranking(projections[0])
    is_copy = np.zeros(len(order), dtype=np.bool_)
    earlier, later = projections[:, order[:-1]], projections[:, order[1:]]
    is_copy[order[1:]] = np.isclose(earlier, later, rtol=1e-8, atol=0).all(axis=0)
    return is_copy
