"""Ridge regression, and classification by it."""

from __future__ import annotations

from functools import partial

from pydantic import Field, NonNegativeFloat

import secim
from secim_plugins.models.classic.batch_model import BatchModel, BatchPredictor
from secim_plugins.models.classic.linear import LinearPredictor
from secim_plugins.models.classic.normal_equations import NormalEquations, quicker_in_batches, solve
from secim_plugins.models.classic.outputs import target_matrix
from secim_plugins.models.classic.scaling import Scaling


class Ridge(BatchModel):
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
        scaling, columns = Scaling.learn(data.X, self.scale)
        targets, means = _centred_targets(data)
        if len(columns) <= len(targets):
            weights = solve(columns @ columns.T, self.alpha, columns @ targets)
        else:
            weights = columns @ solve(columns.T @ columns, self.alpha, targets)
        return LinearPredictor(scaling, weights.T, means)

    def batch_predictor(self, train: secim.TrainingData, X: secim.FloatArray) -> BatchPredictor:
        scaling, columns = Scaling.learn(train.X, self.scale)
        targets, means = _centred_targets(train)
        equations = NormalEquations(columns, columns @ targets, means, self.alpha)
        return partial(equations.scores, scaling.apply(X))

    def gains_from_batches(self, n_rows: int, size: int) -> bool:
        return quicker_in_batches(n_rows, size)


def _centred_targets(data: secim.TrainingData) -> tuple[secim.FloatArray, secim.FloatArray]:
    targets = target_matrix(data)
    means = targets.mean(axis=0)
    return targets - means, means
