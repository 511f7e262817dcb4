"""Ridge and linear discriminant analysis: the models that solve normal equations."""

from __future__ import annotations

import numpy as np
from pydantic import Field, NonNegativeFloat

import secim
from secim_plugins.models.linear.normal_equations import LeastSquaresModel, NormalEquations, solve
from secim_plugins.models.linear.predictor import LinearPredictor
from secim_plugins.models.outputs import class_log_priors, target_matrix


class Ridge(LeastSquaresModel):
    """Least squares with a penalty on the squared weights.

    Classes are fitted as one 0/1 target each, and the highest fit wins; these scores are not
    probabilities. It predicts as scikit-learn's Ridge and RidgeClassifier do after StandardScaler.
    """

    name = "ridge"

    alpha: NonNegativeFloat = Field(1.0, description="The strength of the penalty.")
    scale: bool = Field(True, description="Standardise the columns on the rows of each fit.")

    @property
    def gives_probabilities(self) -> bool:
        return False

    def fit(self, data: secim.TrainingData) -> LinearPredictor:
        scaler, columns = secim.Scaler.fit_transform(data.X, self.scale)
        targets, means = _centred_targets(data)
        if len(columns) <= len(targets):
            weights = solve(columns @ columns.T, self.alpha, columns @ targets)
        else:
            weights = columns @ solve(columns.T @ columns, self.alpha, targets)
        return LinearPredictor(scaler, weights.T, means, self.gives_logits)

    def equations(self, data: secim.TrainingData) -> tuple[secim.Scaler, NormalEquations]:
        scaler, columns = secim.Scaler.fit_transform(data.X, self.scale)
        targets, means = _centred_targets(data)
        return scaler, NormalEquations(columns, columns @ targets, means, self.alpha)


def _centred_targets(data: secim.TrainingData) -> tuple[secim.FloatArray, secim.FloatArray]:
    targets = target_matrix(data)
    means = targets.mean(axis=0)
    return targets - means, means


class Lda(LeastSquaresModel):
    """Linear discriminant analysis: Gaussian classes that share one covariance.

    The default shrinkage is too small to matter on ordinary tables. It is there for copies of a
    column, more columns than rows, and a column that does not vary within the classes.
    """

    name = "lda"
    tasks = secim.Task.classification()
    gives_logits = True

    shrinkage: float = Field(
        1e-8,
        ge=1e-10,
        le=1,
        description="How far to move the covariance towards the columns' own variances.",
    )

    def fit(self, data: secim.TrainingData) -> LinearPredictor:
        scaler, equations = self.equations(data)
        residuals, means = equations.columns, equations.moments
        if len(residuals) <= len(data.y):
            weights = solve(residuals @ residuals.T, self.shrinkage, means)
        else:  # The Woodbury identity.
            within = solve(residuals.T @ residuals, self.shrinkage, residuals.T @ means)
            weights = (means - residuals @ within) / self.shrinkage
        intercepts = equations.offsets - equations.quadratic * (weights * means).sum(axis=0)
        return LinearPredictor(scaler, weights.T, intercepts, self.gives_logits)

    def equations(self, data: secim.TrainingData) -> tuple[secim.Scaler, NormalEquations]:
        scaler, columns = secim.Scaler.fit_transform(data.X)
        counts = np.bincount(data.y, minlength=data.n_classes)
        means = columns @ target_matrix(data) / np.maximum(counts, 1)
        columns -= means.take(data.y, axis=1)
        columns *= np.sqrt((1 - self.shrinkage) / len(data.y))
        return scaler, NormalEquations(
            columns, means, class_log_priors(counts), self.shrinkage, 0.5
        )
