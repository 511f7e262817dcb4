"""Linear discriminant analysis."""

from __future__ import annotations

import numpy as np
from pydantic import Field

import secim
from secim_plugins.models.classic.batch_model import BatchModel, BatchPredictor
from secim_plugins.models.classic.linear import LinearPredictor
from secim_plugins.models.classic.normal_equations import NormalEquations, quicker_in_batches, solve
from secim_plugins.models.classic.outputs import from_logits, log_shares, target_matrix
from secim_plugins.models.classic.scaling import Scaling


class Lda(BatchModel):
    """Linear discriminant analysis: Gaussian classes that share one covariance.

    The default shrinkage is too small to matter on ordinary tables. It is there for copies of a
    column, more columns than rows, and a column that does not vary within the classes.
    """

    name = "lda"
    tasks = secim.Task.classification()

    shrinkage: float = Field(
        1e-8,
        ge=1e-10,
        le=1,
        description="How far to move the covariance towards the columns' own variances.",
    )

    def fit(self, data: secim.TrainingData) -> LinearPredictor:
        scaling, equations = self._equations(data)
        residuals, means = equations.columns, equations.moments
        if len(residuals) <= len(data.y):
            weights = solve(residuals @ residuals.T, self.shrinkage, means)
        else:  # The Woodbury identity.
            within = solve(residuals.T @ residuals, self.shrinkage, residuals.T @ means)
            weights = (means - residuals @ within) / self.shrinkage
        intercepts = equations.offsets - equations.pull * (weights * means).sum(axis=0)
        return LinearPredictor(scaling, weights.T, intercepts, data.metric.needs)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        scaling, equations = self._equations(train)
        queries, needs = scaling.apply(X), train.metric.needs
        return lambda batch: from_logits(equations.scores(queries, batch), needs, lazily=True)

    def gains_from_batches(self, n_rows: int, size: int) -> bool:
        return quicker_in_batches(n_rows, size)

    def _equations(self, data: secim.TrainingData) -> tuple[Scaling, NormalEquations]:
        scaling, columns = Scaling.learn(data.X)
        counts = np.bincount(data.y, minlength=data.n_classes)
        means = columns @ target_matrix(data) / np.maximum(counts, 1)
        columns -= means.take(data.y, axis=1)
        columns *= np.sqrt((1 - self.shrinkage) / len(data.y))
        return scaling, NormalEquations(columns, means, log_shares(counts), self.shrinkage, 0.5)
