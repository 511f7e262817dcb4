"""Ridge and linear discriminant analysis: the models that solve normal equations."""

from __future__ import annotations

import numpy as np
from pydantic import Field, NonNegativeFloat

import secim
from secim_plugins.models.linear.normal_equations import LeastSquaresModel, NormalEquations, solve
from secim_plugins.models.linear.predictor import LinearPredictor
from secim_plugins.models.outputs import class_averaging, class_log_priors, target_matrix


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
        scaler, columns, targets, means = self._centred(data)
        if len(columns) <= len(targets):
            weights = solve(columns @ columns.T, self.alpha, columns @ targets)
        else:
            weights = columns @ solve(columns.T @ columns, self.alpha, targets)
        return LinearPredictor(scaler, weights.T, means, self.gives_logits)

    def equations(self, data: secim.TrainingData) -> tuple[secim.Scaler, NormalEquations]:
        scaler, columns, targets, means = self._centred(data)
        return scaler, NormalEquations(columns, columns @ targets, means, self.alpha)

    def _centred(
        self, data: secim.TrainingData
    ) -> tuple[secim.Scaler, secim.FloatArray, secim.FloatArray, secim.FloatArray]:
        """Columns and targets less their means, times the weights' roots; the targets' means."""
        weights, targets = self.balanced(data).weights, target_matrix(data)
        scaler, columns = secim.Scaler.fit_transform(data.X, self.scale, weights)
        means = np.average(targets, axis=0, weights=weights)
        targets -= means
        if weights is not None:
            columns *= (roots := np.sqrt(weights))
            targets *= roots[:, np.newaxis]
        return scaler, columns, targets, means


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
        scaler, columns = secim.Scaler.fit_transform(data.X, weights=data.weights)
        means, weights = (
            columns @ class_averaging(data),
            1 if data.weights is None else data.weights,
        )
        columns -= means.take(data.y, axis=1)
        columns *= np.sqrt((1 - self.shrinkage) * weights / data.row_info.total_weight)
        priors = class_log_priors(self.balanced(data).class_sizes)
        return scaler, NormalEquations(columns, means, priors, self.shrinkage, 0.5)
