"""From a class name and parameters to a scikit-learn estimator, calling nothing else."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

from pydantic import BaseModel, Field, field_validator, model_validator

import secim

_SCORE_FUNCTIONS = (
    *("chi2", "f_classif", "f_regression", "r_regression"),
    *("mutual_info_classif", "mutual_info_regression"),
)


class NamesEstimator(BaseModel, defer_build=True):
    """The options of a component that stands for an estimator."""

    method: ClassVar[str]
    """What the estimator must offer, besides ``fit``."""

    estimator: str = Field(
        description="A scikit-learn class, such as SVC, or a dotted name from another package."
    )
    params: dict[str, Any] = Field(
        {}, description="Its parameters. An inner estimator is a table with these same two keys."
    )
    scale: bool = Field(False, description="Standardise each column first, on the training rows.")

    @field_validator("estimator")
    @classmethod
    def _check_class(cls, name: str) -> str:
        _class_named(name, cls.method)
        return name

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

    def built(self) -> Any:
        """A new, unfitted estimator."""
        return _built(self.estimator, self.params)

    def fitted(self, data: secim.TrainingData, y: Any) -> tuple[Any, Any]:
        """The fitted estimator, and what prepares rows for it. It is seeded, and keeps groups."""
        from sklearn.preprocessing import FunctionTransformer, StandardScaler

        estimator = self.built()
        params = estimator.get_params(deep=True)
        estimator.set_params(**_seeds(params, data.seed), **_folds(estimator, params, data))
        scaler = StandardScaler() if self.scale else FunctionTransformer(lambda X: X.copy())
        estimator.fit(scaler.fit_transform(data.X), y.copy())
        return estimator, scaler

    def check(self, task: secim.Task, columns: tuple[str, ...]) -> None:
        built = self.built()
        inner = getattr(built, "estimator", None)
        for estimator in [built] if inner is None else [built, inner]:
            tags = getattr(estimator, "__sklearn_tags__", None)
            role = tags().estimator_type if tags else None
            if role == ("classifier" if task is secim.Task.REGRESSION else "regressor"):
                name = type(estimator).__name__
                raise secim.InputError(
                    f"{name} is a {role}, but there is {task.described} to predict"
                )

    def code_modules(self) -> list[str]:
        return [__name__, type(self.built()).__module__]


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


def _folds(estimator: Any, params: Mapping[str, Any], data: secim.TrainingData) -> dict[str, Any]:
    """The parameters that make an estimator's own folds respect groups and time."""
    if data.groups is None and data.times is None:
        return {}
    passes_rows_on = type(estimator).__name__ in ("SelectFromModel", "RFE")
    chosen = {}
    for key in (key for key in params if key.rpartition("__")[2] == "cv"):
        if key != "cv" and not (key == "estimator__cv" and passes_rows_on):
            raise secim.InputError(f"{key}: these folds cannot be made to respect group or time")
        count = params[key] if isinstance(params[key], int) else data.inner_folds
        folds = replace(data, validation=None, inner_folds=count).folds()
        chosen[key] = [(fold.train_rows, fold.validation_rows) for fold in folds]
    return chosen


def _built(name: str, params: Mapping[str, Any]) -> Any:
    cls = _class_named(name, "fit")
    known = inspect.signature(cls).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in known.values()):
        for key in params.keys() - known:
            raise secim.InputError(f"params: {secim.unknown('parameter', key, known)}")
    try:
        return cls(**{key: _argument(key, value) for key, value in params.items()})
    except TypeError as error:
        raise secim.InputError(f"params: {error}") from None


def _argument(key: str, value: Any) -> Any:
    if key == "estimator" and isinstance(value, str):
        return _built(value, {})
    if isinstance(value, Mapping) and "estimator" in value:
        if strangers := value.keys() - {"estimator", "params"}:
            raise secim.InputError(secim.unknown("key", min(strangers), ["estimator", "params"]))
        return _built(str(value["estimator"]), dict(value.get("params", {})))
    if key == "score_func" and isinstance(value, str):
        if value not in _SCORE_FUNCTIONS:
            raise secim.InputError(secim.unknown("score function", value, _SCORE_FUNCTIONS))
        return getattr(importlib.import_module("sklearn.feature_selection"), value)
    return value


def _class_named(name: str, method: str) -> type:
    module, _, attribute = name.rpartition(".")
    refusal = f"{name!r} is not an estimator class with get_params, fit and {method}"
    if not module:
        from sklearn.utils import all_estimators

        classes = {key: cls for key, cls in all_estimators() if hasattr(cls, method)}
        if name not in classes:
            raise secim.InputError(secim.unknown("estimator", name, classes))
        return classes[name]  # type: ignore[no-any-return]
    # Importing some modules runs a program; none of those holds an estimator.
    parts = module.split(".")
    if parts[0] in sys.stdlib_module_names or "__main__" in parts or not all(parts):
        raise secim.InputError(refusal)
    try:
        found = getattr(importlib.import_module(module), attribute, None)
    except ImportError as error:
        raise secim.InputError(f"cannot import {module}: {error}") from None
    if not (
        inspect.isclass(found) and all(hasattr(found, m) for m in ("get_params", "fit", method))
    ):
        raise secim.InputError(refusal)
    return found
