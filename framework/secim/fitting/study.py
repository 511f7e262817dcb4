"""A table with the model and metric by which selections on it are judged."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from secim.api.component import AUTO, Component, Learner, Model, Selector
from secim.api.metric import Metric
from secim.api.registry import Registry
from secim.api.training import TrainingData, Usage
from secim.api.weights import require_weights_used
from secim.arrays import IntArray
from secim.data.constraints import Constraints
from secim.data.diagnostics.copies import find_copies
from secim.data.encoder import Encoder
from secim.data.metadata import Rows
from secim.data.table import Table
from secim.errors import InputError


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
        study = cls(table, model, metric.for_rows(table.rows), inner_folds)
        study.check(study.metric)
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
        task, columns = self.rows.target.task, self.table.features.columns
        constraints = self.table.constraints or Constraints.none(len(columns))
        for each in component.with_inner():
            if isinstance(each, Learner | Metric):
                require_weights_used(each, self.rows.weights, len(columns))
            if isinstance(each, Learner):
                each.check(task, columns)
                each.check_classes(self.table.classes)
            if isinstance(each, Model):
                self.metric.check(task, each)
            if isinstance(each, Selector):
                _check_room(each, constraints)
        if isinstance(component, Selector):
            component.check_width(len(constraints.heads), len(constraints.kept_heads))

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
        weights = None if self.rows.weights is None else self.rows.weights[rows]
        encoder = Encoder.fit(self.table.features, rows, columns, weights)
        return self.encoded(encoder, seed, rows, held_out, is_whole=columns is None)

    def encoded(
        self,
        encoder: Encoder,
        seed: int,
        rows: IntArray,
        held_out: IntArray | None = None,
        *,
        is_whole: bool = False,
    ) -> TrainingData:
        """The same with a given encoder. If it has the whole table, the constraints go with it."""
        columns, features = encoder.columns, self.table.features
        if features.categories or self.table.constraints:
            constraints = self.table.constraints if is_whole else None
            columns = replace(columns, constraints=constraints, categories=features.categories)
        usage = Usage()

        def taken(rows: IntArray, validation: TrainingData | None = None) -> TrainingData:
            X, missing = encoder.transform(features, rows)
            return TrainingData(
                X=X,
                missing=missing,
                row_info=self.rows.take(rows),
                column_info=columns,
                _model=self.model,
                metric=self.metric,
                seed=seed,
                inner_folds=self.inner_folds,
                validation=validation,
                usage=usage,
            )

        return taken(rows, taken(held_out) if held_out is not None and len(held_out) else None)


def _check_room(selector: Selector, constraints: Constraints) -> None:
    if (n_kept := len(constraints.kept_heads)) > (selector.size_limit or n_kept):
        raise InputError(
            f"{selector.name} may choose {selector.size_limit:,}, but `keep` alone names "
            f"{n_kept:,} columns or families, and they count"
        )
    if not constraints.affords((), selector.max_cost):
        raise InputError(
            f"max_cost: the columns in `keep` alone cost {constraints.cost_of(()):g}, which is "
            f"more than {selector.max_cost:g}"
        )
