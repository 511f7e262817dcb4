"""The model that chooses between a linear model and boosting."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

import secim
from secim_plugins.models.boosting import Boosting
from secim_plugins.models.linear.least_squares import Ridge
from secim_plugins.models.linear.logistic import Logistic
from secim_plugins.models.outputs import target_matrix
from secim_plugins.models.weighted import WeightedModel

_FOLDS = 3
_MIN_ROWS_FOR_TREES, _MAX_ROWS = 35, 10_000
_QUICK = {"trees": 30, "rate": 0.22, "bins": 31}


class Auto(WeightedModel):
    """A linear model or boosting, whichever predicts three inner folds better.

    The linear one is logistic or ridge, with a weak or a strong penalty. The least squared error,
    of the class probabilities or of the values, decides; on a tie, or under 35 rows, the linear
    model wins. A search chooses once, on all its columns. At most 10,000 rows take part.
    """

    name = "auto"
    needs_numbers = False

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        Boosting(class_weight=self.class_weight).check(task, columns)

    def code_modules(self) -> list[str]:
        return Boosting().code_modules()

    def chosen(self, data: secim.TrainingData) -> secim.Model:
        data = data.sample(_MAX_ROWS)
        linear, boosting = self._linear_models(data), Boosting(class_weight=self.class_weight)
        metric = secim.Metric.named("accuracy" if data.n_classes else "mean_squared_error")
        try:
            folds = replace(data, metric=metric, inner_folds=_FOLDS, validation=None).folds()
        except secim.InputError:  # There are too few rows to compare models on.
            return linear[0]
        errors, quick_boosting = np.zeros(len(linear) + 1), boosting.model_copy(update=_QUICK)
        for train, held_out in ((fold.train, self.balanced(fold.validation)) for fold in folds):
            weights = 1 if held_out.weights is None else held_out.weights
            for place, model in enumerate([*linear, quick_boosting]):
                predictions = train.fit(model).predict(held_out.X, held_out.missing)
                errors[place] += (
                    np.square(predictions - target_matrix(held_out)).T * weights
                ).sum()
        if len(data.y) < _MIN_ROWS_FOR_TREES:  # Some column splits so few rows cleanly, by luck.
            errors[-1] = np.inf
        return [*linear, boosting][int(secim.ranking(-errors, 1)[0])]

    def fit(self, data: secim.TrainingData) -> secim.Predictor:
        return data.fit(self.chosen(data))

    def _linear_models(self, data: secim.TrainingData) -> list[secim.Model]:
        # A penalty is weighed against the sum of the rows' losses, and so against their weights.
        unit = data.row_info.total_weight / len(data.y)
        if data.n_classes:
            return [Logistic(C=C / unit, class_weight=self.class_weight) for C in (1, 0.03)]
        return [Ridge(alpha=alpha * unit) for alpha in (1, 0.1, round(len(data.y) / 4))]
