"""From a class name, or an object, and parameters to a fitted scikit-learn estimator."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field, WithJsonSchema, field_validator, model_validator

import secim
from secim_plugins.sklearn_adapters.labels import by_position
from secim_plugins.sklearn_adapters.pipelines import (
    Framer,
    drop_absent_columns,
    estimators_in,
    require_named_columns,
    weight_parameters,
)

_FOR_CLASSES = ("chi2", "f_classif", "mutual_info_classif")
_FOR_NUMBERS = ("f_regression", "r_regression", "mutual_info_regression")
_SCORE_FUNCTIONS = _FOR_CLASSES + _FOR_NUMBERS
_THREAD_COUNTS = ("n_jobs", "thread_count")


class NamesEstimator(BaseModel, defer_build=True):
    """The options of a component that stands for an estimator."""

    method: ClassVar[str]
    """What the estimator must offer, besides ``fit``."""

    estimator: Annotated[Any, WithJsonSchema({"type": "string"})] = Field(
        description="A scikit-learn class, such as SVC, or a dotted name from another package. "
        "From Python, also an estimator itself."
    )
    params: dict[str, Any] = Field(
        {}, description="Its parameters. An inner estimator is a table with these same two keys."
    )
    scale: bool = Field(False, description="Standardise each column first, on the training rows.")

    @field_validator("estimator")
    @classmethod
    def _check_class(cls, given: Any) -> Any:
        if isinstance(given, str):
            _class_named(given, cls.method)
        elif inspect.isclass(given) or not _is_estimator(given, cls.method):
            raise ValueError(
                f"should be a name, or an object with get_params, fit and {cls.method}, "
                f"not {given!r}"
            )
        return given

    @field_validator("params")
    @classmethod
    def _check_plain(cls, params: dict[str, Any]) -> dict[str, Any]:
        for key, value in params.items():
            if not _is_plain(value):
                raise ValueError(
                    f"{key} is {value!r}, which a spec cannot hold. Give numbers, text, lists and "
                    'tables; an inner estimator is {estimator = "SVC", params = {C = 2}}'
                )
        return params

    @model_validator(mode="after")
    def _check_params(self) -> Self:
        self.built()
        return self

    @property
    def python_objects(self) -> tuple[str, ...]:
        return () if isinstance(self.estimator, str) else ("estimator",)

    @property
    def title(self) -> str:
        return type(self.built()).__name__

    @property
    def takes_weights(self) -> bool:
        return bool(weight_parameters(self.built()))

    def built(self) -> Any:
        """A new, unfitted estimator."""
        if isinstance(self.estimator, str):
            return _built(self.estimator, self.params)
        from sklearn.base import clone

        for part in estimators_in(estimator := clone(self.estimator)):
            own = part.get_params(deep=False)
            _with_one_thread(part, {key: each for key, each in own.items() if each is not None})
        return estimator.set_params(
            **{key: _argument(key, each) for key, each in self.params.items()}
        )

    def fitted(self, data: secim.TrainingData, framer: Framer | None = None) -> tuple[Any, Any]:
        """The fitted estimator, and any scaler or framer that comes before it. It is seeded.

        Some libraries insist on classes numbered without gaps, so those of these rows are.
        """
        from sklearn import config_context
        from sklearn.preprocessing import StandardScaler

        estimator, y, present = self.built(), data.y.copy(), []
        if data.n_classes:
            classes, y = np.unique(data.y, return_inverse=True)
            present = classes.tolist()
        drop_absent_columns(estimator, data.columns)
        params = estimator.get_params(deep=True)
        estimator.set_params(
            **_seeds(params, data.seed),
            **_folds(estimator, params, data),
            **_score_function(params, data.task),
            **by_position(params, data.classes, present),
        )
        keys = () if data.weights is None else weight_parameters(estimator)
        preprocessor = (
            StandardScaler().fit(data.X, sample_weight=data.weights) if self.scale else framer
        )
        with config_context(enable_metadata_routing=False):
            estimator.fit(
                prepared(data.X, preprocessor), y, **{key: np.array(data.weights) for key in keys}
            )
        return estimator, preprocessor

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        is_regression = task is secim.Task.REGRESSION
        built = self.built()
        require_named_columns(built, columns)
        inner = getattr(built, "estimator", None)
        for estimator in [built] if inner is None else [built, inner]:
            tags = getattr(estimator, "__sklearn_tags__", None)
            role = tags().estimator_type if tags else None
            if role not in (None, "transformer", "regressor" if is_regression else "classifier"):
                kind = f"{'an' if role == 'outlier_detector' else 'a'} {role.replace('_', ' ')}"
                raise secim.InputError(
                    f"{type(estimator).__name__} is {kind}, "
                    f"but there is {task.described} to predict"
                )
        function = self.params.get("score_func")
        # A straight line through two classes is the same test as that of their means.
        unsuited = {secim.Task.REGRESSION: _FOR_CLASSES, secim.Task.MULTICLASS: _FOR_NUMBERS}
        if function in unsuited.get(task, ()):
            suited = ", ".join(_FOR_NUMBERS if is_regression else _FOR_CLASSES)
            raise secim.InputError(
                f"score_func: {function} cannot score {task.described}. Allowed: {suited}"
            )

    def check_classes(self, classes: tuple[str, ...]) -> None:
        by_position(self.built().get_params(deep=True), classes, range(len(classes)))

    def code_modules(self) -> list[str]:
        return [__name__, *(type(each).__module__ for each in estimators_in(self.built()))]


def prepared(X: secim.FloatArray, preprocessor: Any) -> Any:
    """The rows as an estimator is to get them. It may write to them."""
    return X.copy() if preprocessor is None else preprocessor.transform(X)


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return value is None or isinstance(value, str | int | float)


def _seeds(params: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """The parameters that make an estimator repeat itself."""
    unseeded = [key for key in params if key.endswith("random_state") and params[key] is None]
    seeds: dict[str, Any] = dict.fromkeys(unseeded, seed)
    function = params.get("score_func")
    if function and "random_state" in inspect.signature(function).parameters:
        seeds["score_func"] = partial(function, random_state=seed)
    return seeds


def _score_function(params: Mapping[str, Any], task: secim.Task) -> dict[str, Any]:
    """In place of scikit-learn's default, which would take each number for a class."""
    function = getattr(params.get("score_func"), "__name__", None)
    if task is secim.Task.REGRESSION and function == "f_classif":
        return {"score_func": _argument("score_func", "f_regression")}
    return {}


def _folds(estimator: Any, params: Mapping[str, Any], data: secim.TrainingData) -> dict[str, Any]:
    """The parameters that make an estimator's own folds respect groups, copies, time and `cv`.

    A splitter that the user gave it gives way only to groups and time.
    """
    rows = data.row_info
    has_roles = rows.groups is not None or rows.times is not None
    if not has_roles and rows.copies is None and rows.given_parts is None:
        return {}
    passes_rows_on = type(estimator).__name__ in ("SelectFromModel", "RFE")
    chosen = {}
    for key in (key for key in params if key.rpartition("__")[2] == "cv"):
        sees_rows = key == "cv" or (key == "estimator__cv" and passes_rows_on)
        if has_roles and not sees_rows:
            raise secim.InputError(f"{key}: these folds cannot be made to respect group or time")
        if not (has_roles or (sees_rows and isinstance(params[key], int | None))):
            if rows.copies is not None:
                secim.note(f"{key}: these folds cannot be made to keep copied rows together")
            continue
        count = params[key] if isinstance(params[key], int) else data.inner_folds
        folds = replace(data, validation=None, inner_folds=count).folds()
        chosen[key] = [(fold.train_rows, fold.validation_rows) for fold in folds]
    return chosen


def _built(name: str, params: Mapping[str, Any]) -> Any:
    cls = _class_named(name, "fit")
    known = inspect.signature(cls).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in known.values()):
        for key in params.keys() - known:
            raise secim.InputError(f"params: {secim.unknown_name_message('parameter', key, known)}")
    try:
        estimator = cls(**{key: _argument(key, value) for key, value in params.items()})
    except TypeError as error:
        raise secim.InputError(f"params: {error}") from None
    return _with_one_thread(estimator, params)


def _with_one_thread(estimator: Any, given: Mapping[str, Any]) -> Any:
    """Jobs run side by side. Left unset, scikit-learn takes one core, but others all."""
    if not type(estimator).__module__.startswith("sklearn."):
        known = {*inspect.signature(type(estimator)).parameters, *estimator.get_params(deep=False)}
        estimator.set_params(
            **dict.fromkeys(known.difference(given).intersection(_THREAD_COUNTS), 1)
        )
    return estimator


def _is_estimator(given: Any, method: str) -> bool:
    return all(hasattr(given, name) for name in ("get_params", "fit", method))


def _argument(key: str, value: Any) -> Any:
    if key == "estimator" and isinstance(value, str):
        return _built(value, {})
    if isinstance(value, Mapping) and "estimator" in value:
        if strangers := value.keys() - {"estimator", "params"}:
            raise secim.InputError(
                secim.unknown_name_message("key", min(strangers), ["estimator", "params"])
            )
        return _built(str(value["estimator"]), dict(value.get("params", {})))
    if key == "score_func" and isinstance(value, str):
        if value not in _SCORE_FUNCTIONS:
            raise secim.InputError(
                secim.unknown_name_message("score function", value, _SCORE_FUNCTIONS)
            )
        return getattr(importlib.import_module("sklearn.feature_selection"), value)
    return value


def _class_named(name: str, method: str) -> type:
    module, _, attribute = name.rpartition(".")
    refusal = f"{name!r} is not an estimator class with get_params, fit and {method}"
    if not module:
        from sklearn.utils import all_estimators

        classes = {key: cls for key, cls in all_estimators() if hasattr(cls, method)}
        if name not in classes:
            raise secim.InputError(secim.unknown_name_message("estimator", name, classes))
        return classes[name]  # type: ignore[no-any-return]
    # Importing some modules runs a program; none of those holds an estimator.
    parts = module.split(".")
    if parts[0] in sys.stdlib_module_names or "__main__" in parts or not all(parts):
        raise secim.InputError(refusal)
    try:
        found = getattr(importlib.import_module(module), attribute, None)
    except ImportError as error:
        raise secim.InputError(f"cannot import {module}: {error}") from None
    if not (inspect.isclass(found) and _is_estimator(found, method)):
        raise secim.InputError(refusal)
    return found
