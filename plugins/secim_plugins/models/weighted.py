"""The base of the built-in models, which all take weights."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

import secim


class WeightedModel(secim.Model):
    """A model that uses the rows' weights, and can also balance the classes."""

    takes_weights = True

    class_weight: Literal["balanced"] | None = Field(
        None, description="Fit as if all classes had the same total weight."
    )

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        super().check(task, columns)
        if self.class_weight and task is secim.Task.REGRESSION:
            raise secim.InputError("class_weight: a numeric target has no classes")

    def balanced(self, data: secim.TrainingData) -> secim.TrainingData:
        """The rows with the weights to fit them by. Their total stays the same."""
        if self.class_weight is None:
            return data
        sizes = data.class_sizes
        factors = sizes[sizes > 0].mean() / sizes[data.y]
        return data.with_weights(factors if data.weights is None else factors * data.weights)
