"""Any secim selector as a scikit-learn transformer."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from secim.api.component import AUTO, Model, Selector
from secim.api.filter import Filter
from secim.api.metric import Metric
from secim.api.splitter import MAX_SPLITS
from secim.arrays import BoolArray
from secim.data.build import assemble
from secim.data.frames import as_frame, holds_numbers, is_arrow, is_frame
from secim.data.kinds import TaskName
from secim.data.positions import positions_of
from secim.errors import InputError, require_columns
from secim.notes import note
from secim.options import Options, validation_errors
from secim.parallel.forking import require_working_polars
from secim.study.study import Study

_ANY_CELLS = {"dtype": None, "ensure_all_finite": False}


class _Settings(Options):
    """The parameters of `Select` other than the selector and the model."""

    metric: Metric | None
    task: TaskName | None
    positive: Any
    group: str | None
    time: str | None
    inner_folds: int = Field(ge=2, le=MAX_SPLITS)
    seed: int = Field(ge=0, lt=2**32)


class Select(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the columns that a secim selector chooses. It takes text, dates and missing cells.

    Args:
        selector: A selector's name, a dict with ``use`` and its options, or the component. By
            default it is `auto`, which finds the number of columns by itself.
        model: The model that the selector judges columns by, given in the same ways.
        metric: The score that a wrapper seeks; by default accuracy, or R² for regression.
        task: "classification" or "regression"; by default it follows from `y`.
        positive: The class that a metric such as F1 scores. By default it is 1, as in
            scikit-learn; if no class is, the last in sorted order.
        group: The name of a column of `X` whose rows stay together in inner folds. It is never
            selected. `fit` also takes the groups as an array.
        time: The same for a column that puts the rows in order.
        inner_folds: How many folds a wrapper scores on.
        seed: Fixes the inner folds and every random choice.
        **options: The selector's options. They are parameters too, so a grid search can set them.

    Attributes:
        selection_: The `Selection`, with its columns best first.
        support_: Which columns are kept. `transform` leaves them in the table's order.

    >>> X = np.array([[0, 5, 1], [1, 5, 0], [0, 5, 8], [1, 5, 9]])
    >>> Select("f-test", k=1).fit(X, [0, 0, 1, 1]).get_feature_names_out().tolist()
    ['x2']
    """

    __metadata_request__fit = {"groups": True, "times": True}  # noqa: RUF012

    def __init__(
        self,
        selector: str | Mapping[str, Any] | Selector = AUTO,
        *,
        model: str | Mapping[str, Any] | Model | None = None,
        metric: str | Mapping[str, Any] | Metric | None = None,
        task: TaskName | None = None,
        positive: object = None,
        group: str | None = None,
        time: str | None = None,
        inner_folds: int = 5,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self.selector = selector
        self.model = model
        self.metric = metric
        self.task = task
        self.positive = positive
        self.group = group
        self.time = time
        self.inner_folds = inner_folds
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
            elif option and owner in ("selector", "model"):
                setattr(self, owner, {**_table_of(owner, getattr(self, owner)), option: value})
            else:
                self._options = {**self._options, key: value}
        return self

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Select on these rows. `X`, `y`, `groups` and `times` match by position."""
        if not all(isinstance(each, np.ndarray) and holds_numbers(each.dtype) for each in (X, y)):
            require_working_polars()
        with validation_errors():
            settings = _Settings(**{key: getattr(self, key) for key in _Settings.model_fields})
        model = self._model()
        selector = self._selector(model)
        X = self._validated(X, reset=True, ensure_min_samples=2)
        if y is None:
            raise InputError("Select requires y to be passed, but the target y is None")
        if getattr(y, "ndim", None) != 1 and not (is_frame(y) or hasattr(y, "name")):
            y = column_or_1d(y, warn=True)
        roles = settings.model_dump(include={"group", "time"}, exclude_none=True)
        columns = None
        if roles:
            frame = as_frame(X)
            for key, name in roles.items():
                require_columns(key, [name], frame.columns)
            groups = frame[self.group] if self.group else groups
            times = frame[self.time] if self.time else times
            X, columns = frame.drop(*roles.values()), frame.columns

        metric = settings.metric
        implied = metric.implied_task if metric else None
        labelled = partial(
            assemble, X, y, task=settings.task, if_ambiguous=implied, groups=groups, times=times
        )
        table = labelled(positive=self.positive)
        scores_one_class = metric and metric.averages_over == "positives"
        if scores_one_class and self.positive is None and table.classes[:-1] == ("1",):
            table = labelled(positive=1)
        study = Study.of(table, model, metric, settings.inner_folds, selectors=[selector])
        study.check(selector)
        # A filter makes no folds, and finding the copies could take longer than it does.
        study = study if isinstance(selector, Filter) else study.with_copies()
        self.selection_ = study.training_data(settings.seed).select(selector)
        if not self.selection_.columns:
            note(f"no column was chosen: {self.selection_.reason}")
        names = columns or table.features.columns
        self.support_ = np.zeros(len(names), dtype=np.bool_)
        self.support_[list(positions_of(self.selection_.columns, names))] = True
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns, untouched: a frame stays a frame, with its names and types."""
        check_is_fitted(self)
        kept = np.flatnonzero(self.support_)
        if is_arrow(X):
            self._validated(X, reset=False)
            return X.select(kept.tolist())
        if isinstance(X, pl.LazyFrame):
            self._validated(X.head(0), reset=False)
            return X.select(pl.nth(kept.tolist()))
        X = self._validated(X, reset=False)
        return X.iloc[:, kept] if hasattr(X, "iloc") else X[:, kept]

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def _validated(self, X: Any, **checks: Any) -> Any:
        if is_arrow(X) or isinstance(X, pl.LazyFrame):
            X = as_frame(X)
        if isinstance(X, list):
            X = np.array(X, dtype=object) if np.asarray(X).dtype.kind == "U" else X
        is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == float and min(X.shape) > 1
        ready = is_matrix or hasattr(X, "columns")
        return validate_data(self, X, skip_check_array=ready, **_ANY_CELLS, **checks)

    def _model(self) -> Model | None:
        if self.model is None or isinstance(self.model, Model):
            return self.model
        return Model.named(_table_of("model", self.model))

    def _selector(self, model: Model | None) -> Selector:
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
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _table_of(key: str, component: Any) -> dict[str, Any]:
    if isinstance(component, Selector | Model):
        return {"use": component.name, **dict(component)}
    if isinstance(component, str):
        return {"use": component}
    if component is None or isinstance(component, Mapping):
        return dict(component or {})
    raise InputError(
        f"{key}: should be a name, or a dict with 'use' and options, not {component!r}. "
        "For an estimator, give {'use': 'sklearn', 'estimator': its class name}"
    )
