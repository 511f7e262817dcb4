"""Ridge regression, and classification by it."""

from __future__ import annotations

from pydantic import Field, NonNegativeFloat

import secim
from secim_plugins.models.linear.normal_equations import LeastSquaresModel, NormalEquations, solve
from secim_plugins.models.linear.predictor import LinearPredictor
from secim_plugins.models.outputs import target_matrix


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
