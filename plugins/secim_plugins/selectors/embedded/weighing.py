"""How much a model relies on each column: by its own account, or by permutation."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import secim


class Weigher(secim.Selector):
    """A selector that ranks columns by their importance to a model."""

    model: secim.Model | None = Field(None, description="The model to ask; left out, the study's.")
    by: Literal["model", "permutation"] = Field(
        "model",
        description="`model` takes the model's own importances, if it has any. `permutation` takes "
        "the loss of score on held-out inner folds when a column is shuffled.",
    )
    repeats: PositiveInt = Field(5, description="Shuffles of each column in each inner fold.")

    def importances(self, data: secim.TrainingData) -> secim.FloatArray:
        """One for each column. By permutation, a column that misleads has a negative one."""
        model = self.model or data.model
        if self.by == "model" and (own := data.fit(model).importances()) is not None:
            return own
        data.metric.check(data.task, model)
        rng = data.rng()
        return np.asarray(
            np.mean([self._losses(model, fold, rng) for fold in data.folds()], axis=0)
        )

    def _losses(
        self, model: secim.Model, fold: secim.Fold, rng: np.random.Generator
    ) -> secim.FloatArray:
        predictor, metric = fold.train.fit(model), fold.data.metric
        X, truth = fold.validation.X, fold.truth
        intact = metric.score(truth, predictor.predict(X))
        shuffles = np.concatenate([rng.permutation(len(X)) for _ in range(self.repeats)])
        copies, losses = np.tile(X, (self.repeats, 1)), np.zeros(X.shape[1])
        for position in np.flatnonzero(~fold.data.constant):
            copies[:, position] = X[shuffles, position]
            predictions = predictor.predict(copies).reshape(self.repeats, len(X), -1)
            losses[position] = (intact - metric.scores(truth, predictions)).mean()
            copies[:, position] = np.tile(X[:, position], self.repeats)
        return metric.sign * losses
