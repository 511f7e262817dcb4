"""The lasso."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import secim
from secim_plugins.selectors.embedded.lasso_path import Coefficients, LassoProblem, penalties

_PATIENCE = 5
"""How many weaker penalties are tried after the best so far."""


class Lasso(secim.Selector):
    """Keep the columns to which a linear model with an L1 penalty gives any weight.

    The model is least squares, or logistic for each class against the rest, on standardised
    columns. A column's score is its largest absolute weight; of copies, in any unit, the first gets
    it all. With neither `alpha` nor `k`, each model takes the strongest penalty whose loss on the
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
        problems, rows = LassoProblem.one_vs_rest(data.as_numbers()), np.arange(len(data.y))

        def scores_of(fits: Iterable[Coefficients]) -> secim.FloatArray:
            return data.indicators.fold_back(np.abs([fit.weights for fit in fits]).max(axis=0))

        if self.k and not self.alpha:
            alphas = penalties(problems)
            for fits in zip(*(problem.path(rows, alphas) for problem in problems), strict=True):
                scores = scores_of(fits)
                if np.count_nonzero(scores) >= self.k:
                    break
            passing = None if self.k > len(scores) else scores > 0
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
    for fits in zip(*(problem.path(fold.train_rows, alphas) for fold in folds), strict=True):
        losses = np.concatenate(list(map(problem.losses, folds, fits)))
        means.append(losses.mean())
        errors.append(losses.std() / np.sqrt(len(losses)))
        if len(means) > np.argmin(means) + _PATIENCE:
            break
    best = np.argmin(means)
    return float(alphas[np.argmax(means <= means[best] + errors[best])])
