"""A table with the model and metric by which selections on it are judged."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secim.api.component import Component, Learner, Model, Selector
from secim.api.metric import Metric, default_metric, metric_named
from secim.api.registry import Registry
from secim.api.training import TrainingData
from secim.arrays import FloatArray, IntArray
from secim.data.diagnostics.copies import find_copies
from secim.data.encoder import Encoder
from secim.data.kinds import Task
from secim.data.table import Table


@dataclass(frozen=True, eq=False)
class Study:
    """Hands out training data. It holds every row, so no component ever gets to see it."""

    table: Table
    model: Model
    metric: Metric
    inner_folds: int
    copies: IntArray | None = None
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""

    @classmethod
    def of(
        cls,
        table: Table,
        model: Model | None = None,
        metric: str | None = None,
        inner_folds: int = 5,
        registry: Registry | None = None,
    ) -> Study:
        """Fill in the default model and metric, and check that both suit the target."""
        task = Task.with_classes(len(table.classes))
        model = model or Model.named("ridge" if task is Task.REGRESSION else "logistic", registry)
        chosen = default_metric(task) if metric is None else metric_named(metric)
        study = cls(table, model, chosen, inner_folds)
        study.check(model)
        return study

    def with_copies(self) -> Study:
        """The same study, ready to be split: it knows which rows are copies."""
        return replace(self, copies=find_copies(self.table))

    def check(self, component: Component) -> None:
        """Raise `InputError` if a component, or one inside it, cannot work in this study."""
        for each in component.with_inner():
            if isinstance(each, Learner):
                each.check(self.task, self.table.features.columns)
                each.check_classes(self.table.classes)
            if isinstance(each, Model):
                self.metric.check(self.task, each)
        if isinstance(component, Selector):
            component.check_width(len(self.table.features.columns))

    @property
    def task(self) -> Task:
        return Task.with_classes(self.n_classes)

    @property
    def n_classes(self) -> int:
        return len(self.table.classes)

    @property
    def y(self) -> NDArray[Any]:
        return self.table.y

    @property
    def groups(self) -> IntArray | None:
        return self.table.groups

    @property
    def times(self) -> FloatArray | None:
        return self.table.times

    def training_data(
        self, seed: int, rows: IntArray | None = None, validation: IntArray | None = None
    ) -> TrainingData:
        """Prepare some rows, by default all, with what is learned from them alone."""
        rows = np.arange(len(self.table)) if rows is None else rows
        encoder = Encoder.learn(self.table.features, rows)
        data = self._prepared(encoder, rows, seed)
        if validation is None or not len(validation):
            return data
        return replace(data, validation=self._prepared(encoder, validation, seed))

    def train_and_test(
        self, seed: int, train: IntArray, test: IntArray, subset: Sequence[int] | None
    ) -> tuple[TrainingData, FloatArray]:
        """Some columns of the training rows, and of the test rows prepared in the same way."""
        encoder = Encoder.learn(self.table.features, train, subset)
        return self._prepared(encoder, train, seed), encoder.apply(test)

    def _prepared(self, encoder: Encoder, rows: IntArray, seed: int) -> TrainingData:
        return TrainingData(
            X=encoder.apply(rows),
            y=self.y[rows],
            columns=encoder.columns,
            kinds=encoder.kinds,
            levels=encoder.levels,
            n_classes=self.n_classes,
            classes=self.table.classes,
            rows=rows,
            model=self.model,
            metric=self.metric,
            seed=seed,
            inner_folds=self.inner_folds,
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            copies=None if self.copies is None else self.copies[rows],
        )
