"""A table with the model and metric by which selections on it are judged."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from secim.api.component import AUTO, Component, Learner, Model, Selector
from secim.api.metric import Metric
from secim.api.registry import Registry
from secim.api.training import TrainingData, Usage
from secim.arrays import IntArray
from secim.data.diagnostics.copies import find_copies
from secim.data.encoder import Encoder
from secim.data.metadata import Rows
from secim.data.table import Table


@dataclass(frozen=True, eq=False)
class Study:
    """Hands out training data. It holds every row, so no component ever gets to see it."""

    table: Table
    model: Model
    metric: Metric
    inner_folds: int

    @classmethod
    def of(
        cls,
        table: Table,
        model: Model | None = None,
        metric: Metric | None = None,
        inner_folds: int = 5,
        registry: Registry | None = None,
        selectors: Iterable[Selector] = (),
    ) -> Study:
        """Fill in the default model and metric, and check that both suit the target."""
        names = {each.name for selector in selectors for each in selector.with_inner()}
        linear = "logistic" if table.classes else "ridge"
        model = model or Model.named(AUTO if AUTO in names else linear, registry)
        metric = metric or Metric.named("accuracy" if table.classes else "r2", registry)
        study = cls(table, model, metric, inner_folds)
        study.check(model)
        return study

    @property
    def rows(self) -> Rows:
        return self.table.rows

    def with_rows(self, **roles: Any) -> Study:
        """The same study, with other values in some fields of its `rows`."""
        return replace(self, table=replace(self.table, rows=replace(self.rows, **roles)))

    def with_copies(self) -> Study:
        """The same study, ready to be split: it knows which rows are copies."""
        return self.with_rows(copies=find_copies(self.table))

    def check(self, component: Component) -> None:
        """Raise `InputError` if a component, or one inside it, cannot work in this study."""
        for each in component.with_inner():
            if isinstance(each, Learner):
                each.check(self.rows.target.task, self.table.features.columns)
                each.check_classes(self.table.classes)
            if isinstance(each, Model):
                self.metric.check(self.rows.target.task, each)
        if isinstance(component, Selector):
            component.check_width(len(self.table.features.columns))

    def training_data(
        self,
        seed: int,
        rows: IntArray | None = None,
        held_out: IntArray | None = None,
        columns: Sequence[str] | None = None,
    ) -> TrainingData:
        """Some rows and columns, by default all, with an encoder fitted on those rows alone.

        The `held_out` rows are encoded in the same way, and become its `validation`.
        """
        rows = self.rows.positions if rows is None else rows
        encoder = Encoder.fit(self.table.features, rows, columns)
        usage = Usage()

        def encoded(rows: IntArray, validation: TrainingData | None = None) -> TrainingData:
            X, missing = encoder.transform(self.table.features, rows)
            return TrainingData(
                X=X,
                missing=missing,
                row_info=self.rows.take(rows),
                column_info=encoder.columns,
                _model=self.model,
                metric=self.metric,
                seed=seed,
                inner_folds=self.inner_folds,
                validation=validation,
                usage=usage,
            )

        return encoded(rows, encoded(held_out) if held_out is not None and len(held_out) else None)
