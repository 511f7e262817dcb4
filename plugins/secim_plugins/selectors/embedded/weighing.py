"""How much a model relies on each column: by its own account, or by permutation."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

import secim


class ImportanceSelector(secim.Selector):
    """A selector that ranks columns by their importance to a model."""

    model: secim.Model | None = Field(None, description="The model to ask; left out, the study's.")
    by: Literal["model", "permutation"] = Field(
        "model",
        description="`permutation` takes the score lost on held-out inner folds when a column is "
        "shuffled. `model` takes the model's own importances, or permutes if it has none.",
    )
    repeats: PositiveInt = Field(5, description="Shuffles of each column in each inner fold.")

    def importances(
        self, data: secim.TrainingData, model: secim.Model, fitted: secim.Predictor | None = None
    ) -> secim.FloatArray:
        """One for each column. By permutation, a column that misleads has a negative one.

        `fitted` is the model fitted on `data`, if the caller has it already.
        """
        if self.by == "model" and (own := (fitted or data.fit(model)).importances()) is not None:
            return own
        data.metric.check(data.task, model)
        rng, folds = data.rng(), data.folds()
        losses = [self._losses(model, fold, rng) for fold in folds]
        sizes = [len(fold.validation_rows) for fold in folds]
        return np.asarray(np.average(losses, axis=0, weights=sizes))

    def _losses(
        self, model: secim.Model, fold: secim.Fold, rng: np.random.Generator
    ) -> secim.FloatArray:
        predictor, metric = fold.train.fit(model), fold.data.metric
        X, y_true = fold.validation.X, fold.y_true
        # All columns get the same shuffles, so that luck favours none of them.
        shuffles = np.concatenate([rng.permutation(len(X)) for _ in range(self.repeats)])
        copies = np.tile(X, (self.repeats, 1))

        def scores() -> secim.FloatArray:
            predictions = predictor.predict_for(copies, metric.needs)
            return metric.sign * metric.scores(
                y_true, predictions.reshape(self.repeats, len(X), -1)
            )

        intact, losses = scores(), np.zeros(X.shape[1])
        for position in np.flatnonzero(~fold.data.constant):
            copies[:, position] = X[shuffles, position]
            losses[position] = (intact - scores()).mean()
            copies[:, position] = np.tile(X[:, position], self.repeats)
        return losses
