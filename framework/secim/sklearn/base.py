"""The parameters that the estimators share, and selecting by them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import Field, NonNegativeFloat
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import column_or_1d, validate_data

from secim.api.component import AUTO, Component, Model, Selector
from secim.api.filter import Filter
from secim.api.given_splits import parts_of
from secim.api.metric import Metric
from secim.api.selection import Selection
from secim.api.splitter import MAX_SPLITS
from secim.data.build import assemble
from secim.data.constraints import Constraints
from secim.data.frames import as_frame, dense, holds_numbers, is_arrow, is_frame
from secim.data.kinds import TaskName, Transform
from secim.data.positions import matching_columns
from secim.data.table import Table
from secim.errors import InputError, require_columns
from secim.fitting.study import Study
from secim.notes import note
from secim.options import Options, validation_errors
from secim.parallel.forking import require_working_polars

_ANY_CELLS = {"dtype": None, "ensure_all_finite": False, "accept_sparse": "csr"}
_COMPONENTS = ("selector", "model")


class _Settings(Options):
    """The parameters other than the selector, the model and the folds."""

    metric: Metric | None
    task: TaskName | None
    positive: Any
    group: str | None
    time: str | None
    ignore: tuple[str, ...]
    keep: tuple[str, ...]
    families: dict[str, tuple[str, ...]] | None
    costs: dict[str, NonNegativeFloat] | None
    target_transform: Transform | None
    inner_folds: int = Field(ge=2, le=MAX_SPLITS)
    seed: int = Field(ge=0, lt=2**32)


class SelectingEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose fit starts with a selection. `secim.Select` describes the parameters."""

    __metadata_request__fit = {"groups": True, "times": True, "sample_weight": True}  # noqa: RUF012

    def __init__(
        self,
        selector: Any = AUTO,
        *,
        model: Any = None,
        metric: Any = None,
        positive: object = None,
        group: str | None = None,
        time: str | None = None,
        ignore: Sequence[str] = (),
        keep: Sequence[str] = (),
        families: Mapping[str, Sequence[str]] | None = None,
        costs: Mapping[str, float] | None = None,
        target_transform: Transform | None = None,
        inner_folds: int = 5,
        cv: Any = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self.selector = selector
        self.model = model
        self.metric = metric
        self.positive = positive
        self.group = group
        self.time = time
        self.ignore = ignore
        self.keep = keep
        self.families = families
        self.costs = costs
        self.target_transform = target_transform
        self.inner_folds = inner_folds
        self.cv = cv
        self.seed = seed
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, the selector's options among them."""
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> Self:
        """Set arguments and options. ``selector__k`` and ``model__max_depth`` work too."""
        own = super().get_params(deep=False)
        for key, value in sorted(params.items(), key=lambda item: "__" in item[0]):
            owner, _, option = key.partition("__")
            if key in own:
                setattr(self, key, value)
            elif not option or owner not in _COMPONENTS:
                self._options = {**self._options, key: value}
            elif hasattr(component := getattr(self, owner), "set_params"):
                component.set_params(**{option: value})
            else:
                setattr(self, owner, {**_table_of(owner, component), option: value})
        return self

    def _select(self, X: Any, y: Any, task: TaskName | None, **roles: Any) -> Study:
        """Set `selection_`, and `_inputs`: the name of each column of `X`."""
        if not all(isinstance(each, np.ndarray) and holds_numbers(each.dtype) for each in (X, y)):
            require_working_polars()
        given = {key: getattr(self, key) for key in _Settings.model_fields if key != "task"}
        if has_count := isinstance(self.cv, Integral):
            given["inner_folds"] = self.cv
        with validation_errors():
            settings = _Settings(**given, task=task)
        model = self._model()
        selector = self._selector(model)
        table, self._inputs = self._table(X, y, settings, **roles)
        if self.cv is not None and not has_count:
            rows = replace(table.rows, given_parts=parts_of(self.cv, table, "cv"))
            table = replace(table, rows=rows)
        selectors = [selector] if selector else []
        study = Study.of(table, model, settings.metric, settings.inner_folds, selectors=selectors)
        if selector:
            study.check(selector)
        # A filter makes no folds, and finding the copies could take longer than it does.
        if self._makes_folds(selector):
            study = study.with_copies()
        self.selection_ = Selection(table.features.columns)
        if selector:
            self.selection_ = study.training_data(settings.seed).select(selector)
        if not self.selection_.columns:
            note(f"no column was chosen: {self.selection_.reason}")
        return study

    def _makes_folds(self, selector: Selector | None) -> bool:
        return not isinstance(selector, Filter)

    def _table(
        self, X: Any, y: Any, settings: _Settings, **roles: Any
    ) -> tuple[Table, tuple[str, ...]]:
        X = dense(self._validated(X, reset=True, ensure_min_samples=2))
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        if getattr(y, "ndim", None) != 1 and not (is_frame(y) or hasattr(y, "name")):
            y = column_or_1d(y, warn=True)
        names: Sequence[str] = ()
        named = settings.model_dump(include={"group", "time"}, exclude_none=True)
        if named or settings.ignore:
            frame = as_frame(X)
            for key, name in named.items():
                require_columns(key, [name], frame.columns)
                if roles[f"{key}s"] is not None:
                    raise InputError(f"give {key} as a column's name or as {key}s, not as both")
                roles[f"{key}s"] = frame[name]
            excluded = {*named.values(), *_ignored(settings, frame.columns)}
            X, names = (
                {each.name: each for each in frame if each.name not in excluded},
                frame.columns,
            )
        metric = settings.metric
        labelled = partial(
            assemble,
            X,
            y,
            task=settings.task,
            if_ambiguous=metric.implied_task if metric else None,
            transform=settings.target_transform,
            **roles,
        )
        table = labelled(positive=self.positive)
        scores_one_class = metric and metric.averages_over == "positives"
        if scores_one_class and self.positive is None and table.classes[:-1] == ("1",):
            table = labelled(positive=1)
        columns, families, costs = table.features.columns, settings.families, settings.costs
        constraints = Constraints.named(columns, settings.keep, families or {}, costs or {})
        return replace(table, constraints=constraints), tuple(names or columns)

    def _validated(self, X: Any, **checks: Any) -> Any:
        if is_arrow(X) or isinstance(X, pl.LazyFrame):
            X = as_frame(X)
        if hasattr(X, "iloc") and not (checks["reset"] or hasattr(self, "feature_names_in_")):
            # scikit-learn disregards names that are not text, such as years.
            places = {str(name): place for place, name in enumerate(X.columns)}
            if places.keys() == set(self._inputs):
                X = X.iloc[:, [places[name] for name in self._inputs]]
        if isinstance(X, list):
            X = np.array(X, dtype=object) if np.asarray(X).dtype.kind == "U" else X
        is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == float and min(X.shape) > 1
        ready = is_matrix or hasattr(X, "columns")
        return validate_data(self, X, skip_check_array=ready, **_ANY_CELLS, **checks)

    def _model(self) -> Model | None:
        if self.model is None or isinstance(self.model, Model):
            return self.model
        return Model.named(_table_of("model", self.model))

    def _selector(self, model: Model | None) -> Selector | None:
        if self.selector is None and not self._options:
            return None
        if isinstance(self.selector, Selector):
            use, table = type(self.selector), dict(self.selector) | self._options
            return use.named(table)
        selector = Selector.named(_table_of("selector", self.selector) | self._options)
        # A selector with a default model of its own still gets the one that was asked for.
        if model and "model" in type(selector).model_fields.keys() - selector.model_fields_set:
            return selector.model_copy(update={"model": model})
        return selector

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def _ignored(settings: _Settings, columns: Sequence[str]) -> list[str]:
    """The user may have dropped an ignored column already, so an absent one is no error."""
    for name in settings.ignore:
        if not matching_columns([name], columns):
            note(f"ignore: there is no column {name!r}")
    return [
        name for name in matching_columns(settings.ignore, columns) if name not in settings.keep
    ]


def _table_of(key: str, component: Any) -> dict[str, Any]:
    if isinstance(component, Component):
        return {"use": component.name, **dict(component)}
    if isinstance(component, str):
        return {"use": component}
    if hasattr(component, "get_params"):
        return {"use": "sklearn", "estimator": component}
    if component is None or isinstance(component, Mapping):
        return dict(component or {})
    raise InputError(
        f"{key}: should be a name, a dict with 'use' and options, or an estimator, "
        f"not {component!r}"
    )
