"""The model that chooses between a linear model and boosting."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

import secim
from secim_plugins.models.boosting import Boosting
from secim_plugins.models.linear.least_squares import Ridge
from secim_plugins.models.linear.logistic import Logistic
from secim_plugins.models.outputs import target_matrix

_FOLDS = 3
_MAX_ROWS = 10_000


class Auto(secim.Model):
    """A linear model or boosting, whichever predicts three inner folds better.

    The linear one is logistic or ridge, with a weak or a strong penalty. The least squared error,
    of the class probabilities or of the values, decides; on a tie the linear model wins. A search
    chooses once, on all its columns. Of a tall table, 10,000 rows take part in the choice.
    """

    name = "auto"
    needs_numbers = False

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        Boosting().check(task, columns)

    def code_modules(self) -> list[str]:
        return Boosting().code_modules()

    def tuned(self, data: secim.TrainingData) -> secim.Model:
        data = data.sample(_MAX_ROWS)
        linear = _linear_models(data)
        metric = secim.Metric.named("accuracy" if data.n_classes else "mean_squared_error")
        try:
            folds = replace(data, metric=metric, inner_folds=_FOLDS, validation=None).folds()
        except secim.InputError:  # There are too few rows to compare models on.
            return linear[0]
        errors, quick_boosting = np.zeros(len(linear) + 1), Boosting(trees=30, rate=0.22, bins=31)
        for train, held_out in ((fold.train, fold.validation) for fold in folds):
            for place, model in enumerate([*linear, quick_boosting]):
                predictions = train.fit(model).predict(held_out.X, held_out.missing)
                errors[place] += np.square(predictions - target_matrix(held_out)).sum()
        return [*linear, Boosting()][int(secim.ranking(-errors, 1)[0])]

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        return data.fit(self.tuned(data))


def _linear_models(data: secim.TrainingData) -> list[secim.Model]:
    if data.n_classes:
        return [Logistic(), Logistic(C=0.03)]
    return [Ridge(), Ridge(alpha=0.1), Ridge(alpha=round(len(data.y) / 4))]
