"""The lasso."""

from __future__ import annotations

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import secim

from .lasso_path import Problem, penalties
from .ranking import best_of

_PATIENCE = 5
"""How many weaker penalties are tried after the best so far."""


class Lasso(secim.Selector):
    """Keep the columns to which a linear model with an L1 penalty gives any weight.

    The model is least squares, or logistic for each class against the rest, on standardised
    columns. A column's score is its largest absolute weight; of exact copies, the first gets it
    all. With neither `alpha` nor `k`, each model takes the strongest penalty whose loss on the
    inner folds is within one standard error of the best.

    Tibshirani, Regression Shrinkage and Selection via the Lasso, JRSS B 58, 1996.
    """

    name = "lasso"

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
        problems, rows = Problem.each_of(data.as_numbers()), np.arange(len(data.y))
        if self.alpha or self.k:
            alphas = np.array([self.alpha]) if self.alpha else penalties(problems)
            paths = [problem.path(rows, alphas) for problem in problems]
        else:
            folds = data.folds()
            paths = [problem.path(rows, _validated(problem, folds)) for problem in problems]
        scores = np.zeros(len(data.columns))
        for fits in zip(*paths, strict=True):
            scores = data.indicators.fold_back(np.abs([fit.weights for fit in fits]).max(axis=0))
            if self.k and np.count_nonzero(scores) >= self.k:
                break
        wants_all = self.k and not self.alpha and self.k > len(scores)
        return best_of(data, scores, None if wants_all else scores > 0, self.k)


def _validated(problem: Problem, folds: list[secim.Fold]) -> secim.FloatArray:
    """The one penalty that the one-standard-error rule picks."""
    alphas, means, errors = penalties([problem]), [], []
    for fits in zip(*(problem.path(fold.train_rows, alphas) for fold in folds), strict=True):
        losses = np.concatenate(list(map(problem.losses, folds, fits)))
        means.append(losses.mean())
        errors.append(losses.std() / np.sqrt(len(losses)))
        if len(means) > np.argmin(means) + _PATIENCE:
            break
    best = np.argmin(means)
    return alphas[[np.argmax(means <= means[best] + errors[best])]]
